// The stretch of a conversation that the page holds, and how it moves, grows and is put right.
import { asNumber, asObjects, asText, type Fields } from '../../../kit/json.ts';
import { queryOf } from './address.ts';
import { get } from './api.ts';
import { routeOf, timeOf } from './session.ts';

export interface Step {
  /** Its place in the conversation, from 0. */
  number: number;
  /** Changes when it does, or any step before it. */
  mark: string;
  type: string;
  time?: number;
  text: string;
  tool?: string;
  call?: string;
  diff?: string;
  hasFailed: boolean;
  /** How many turns a rewind withdrew. */
  turns: number;
}

export interface Stretch {
  first: number;
  steps: readonly Step[];
  reachesEnd: boolean;
  /** The number of the step that a search found. */
  found?: number;
  stamp: string;
}

/** Where the reader wants to be. `news` asks only for what has changed at the end. */
export type Move = 'start' | 'end' | 'earlier' | 'later' | 'news' | { find: string };

const LAST_MESSAGES = 30;
const STEPS_AT_ONCE = 300;
/** The last steps can still change as a reply streams in, so they are read again. */
const OVERLAP = 4;

function stepOf(fields: Fields, number: number): Step {
  return {
    number,
    mark: asText(fields.mark) ?? '',
    type: asText(fields.type) ?? '',
    time: timeOf(fields.time),
    text: asText(fields.text) ?? '',
    tool: asText(fields.tool),
    call: asText(fields.call),
    diff: asText(fields.diff),
    hasFailed: fields.failed === true,
    turns: asNumber(fields.turns) ?? 0,
  };
}

type Query = { tail?: number; offset?: number; limit?: number; find?: string; unless?: string };
/** Null where the session is unchanged. */
type Read = (query: Query) => Promise<Stretch | null>;

export function readerOf(selector: string, signal: AbortSignal): Read {
  return async (query) => {
    const { body, headers } = await get(
      `${routeOf(selector)}/transcript${queryOf({ annotated: 1, ...query })}`,
      signal,
    );
    if (body === null) return null;
    const [first, found] = [Number(headers.get('Agentps-Offset')), headers.get('Agentps-Found')];
    const steps = asObjects(body).map((fields, at) => stepOf(fields, first + at));
    return {
      first,
      steps,
      reachesEnd: steps.length < (query.limit ?? Infinity),
      found: found === null ? undefined : Number(found),
      stamp: headers.get('Agentps-Stamp') ?? '',
    };
  };
}

/** An agent may rewrite what it has stored, as after an undo. The marks tell, and the stretch is then read afresh. */
async function extended(held: Stretch, read: Read, { limit, unless }: Query): Promise<Stretch | null> {
  const kept = held.steps.slice(0, -OVERLAP);
  const more = await read({ offset: held.first + kept.length, limit, unless });
  if (!more) return null;
  if (more.steps[0]?.mark === held.steps[kept.length]?.mark)
    return { ...more, first: held.first, steps: [...kept, ...more.steps], found: held.found };
  const afresh = await read({ offset: held.first, limit: limit && limit + held.steps.length });
  return afresh?.steps.length ? afresh : read({ tail: LAST_MESSAGES });
}

/** Null where nothing changes. */
export async function moved(held: Stretch | null, move: Move, read: Read): Promise<Stretch | null> {
  if (typeof move === 'object') return read({ ...move, tail: LAST_MESSAGES, limit: STEPS_AT_ONCE });
  if (move === 'start') return held?.first === 0 ? held : read({ limit: STEPS_AT_ONCE });
  if (!held) return read({ tail: LAST_MESSAGES });
  if (move === 'end') return held.reachesEnd ? held : read({ tail: LAST_MESSAGES });
  if (move === 'later') return extended(held, read, { limit: STEPS_AT_ONCE });
  if (move === 'news') return held.reachesEnd ? extended(held, read, { unless: held.stamp }) : null;
  const first = Math.max(0, held.first - STEPS_AT_ONCE);
  const earlier = await read({ offset: first, limit: held.first - first });
  return { ...held, first, steps: [...(earlier?.steps ?? []), ...held.steps] };
}
