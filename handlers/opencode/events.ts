// Streams a session: its steps, what /undo has withdrawn, and its requests.

import type { Event, Fields, SqliteTranscript, Tokens, Usage } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asNumber, asObject, asText, asTime, asTokens } from '../../src/kit/index.ts';
import { allMessages, type OpencodeMessage, stepsOf, tokensOf } from './messages.ts';
import { type OpencodeSource, sessionRow, undoIn } from './store.ts';
import { originOf } from './summary.ts';

const MESSAGE_KINDS = kit.kinds(
  'user assistant compaction idle synthetic system skill shell agent-switched model-switched location-switched',
);
const PART_KINDS = kit.kinds(
  `part/text part/reasoning part/tool part/file part/agent part/subtask part/patch part/snapshot part/retry
   part/compaction part/step-start part/step-finish part/source-url`,
  ({ type }) => `part/${asText(type) ?? 'untyped'}`,
);

/** To tell which requests are copies takes the session's own row. */
export function* events({ source }: SqliteTranscript<OpencodeSource>): Generator<Event> {
  const session = sessionRow(source);
  const began = asTime(session.time_created);
  const [version, permissionMode] = [asText(session.version), asText(session.agent)];
  yield { type: 'facts', facts: { began, version, permissionMode, origin: originOf(source, session) } };

  const undo = new Undo(session);
  const counted = { tokens: kit.noTokens(), costUsd: 0 };
  let answering: Pick<Usage, 'model' | 'provider'> = {};
  for (const item of allMessages(source)) {
    yield* MESSAGE_KINDS({ ...item.data, type: item.role });
    yield* item.parts().flatMap((part) => PART_KINDS(part));
    yield* undo.stepsOf(item);
    if (item.model) answering = { model: item.model, provider: providerOf(item.data) };
    for (const request of requestsOf(item)) {
      // A fork copies messages under new ids, and keeps their times.
      const copy = (request.time ?? 0) < (began ?? 0);
      const { model = answering.model, provider = answering.provider } = request;
      yield { ...request, copy, model, provider };
      if (copy && session.fork_session_id) continue;
      kit.addTokens(counted.tokens, request.tokens);
      counted.costUsd += request.costUsd ?? 0;
    }
  }
  if (undo.prompts > 0) yield { type: 'rewind', time: asTime(session.time_updated), prompts: undo.prompts };

  const tokens = source.generation === 2 ? uncountedTokens(session, counted.tokens) : kit.noTokens();
  const costUsd = asCost((asNumber(session.cost) ?? 0) - counted.costUsd);
  if (kit.countTokens(tokens) > 0)
    yield { type: 'usage', time: began, request: source.id, ...answering, tokens, costUsd };
}

/** Counts the prompts from the cut on. A rewind takes whole turns, so the rest of a turn that was cut is left out. */
class Undo {
  prompts = 0;
  private isPast = false;
  private readonly cut: ReturnType<typeof undoIn>;

  constructor(session: Fields) {
    this.cut = undoIn(session);
  }

  *stepsOf(item: OpencodeMessage): Generator<Event> {
    if (this.cut && item.id === this.cut.message) {
      this.isPast = true;
      const at = item.parts().findIndex(({ id }) => id === this.cut?.part);
      if (this.cut.part) return yield* stepsOf(item, at < 0 ? item.parts() : item.parts().slice(0, at));
    }
    for (const step of item.events()) {
      if (this.isPast && step.type === 'prompt') this.prompts++;
      if (!this.isPast || this.prompts > 0) yield step;
    }
  }
}

const providerOf = ({ providerID, model }: Fields): string | undefined =>
  asText(providerID) ?? asText(asObject(model).providerID);

/** Nothing is what opencode records where it knows no price. Less than a billionth is what rounding leaves. */
function asCost(value: unknown): number | undefined {
  const cost = asNumber(value) ?? 0;
  return cost > 1e-9 ? cost : undefined;
}

/**
 * The ends of a message's steps tell more than the message. It has the tokens of its last step alone, which matters
 * before 1.0. Kilo adds a sub-agent's cost to it, and names the model that a router chose only in the step.
 */
function requestsOf({ data, parts, created: time, model: asked }: OpencodeMessage): (Usage & { tokens: Tokens })[] {
  const steps = parts().filter((part) => part.type === 'step-finish' && part.tokens);
  const hasDelegated = parts().some(({ tool }) => tool === 'task');
  const whole = hasDelegated ? { ...data, cost: undefined } : data;
  return (steps.length > 0 ? steps : [whole]).flatMap((step, at) => {
    const tokens = tokensOf(asObject(step.tokens));
    if (kit.countTokens(tokens) === 0) return [];
    const request = [time, asked, ...Object.values(tokens), ...(at > 0 ? [at] : [])].join(' ');
    const { modelID, id } = asObject(step.model);
    const model = asText(modelID) ?? asText(id);
    return { type: 'usage', time, request, model, provider: providerOf(step), tokens, costUsd: asCost(step.cost) };
  });
}

/** In 2.x the session's columns also count requests that have no row: its title, a migrated compaction, and undone turns. */
function uncountedTokens(session: Fields, counted: Tokens): Tokens {
  return asTokens(
    asCount(session.tokens_input) - counted.input,
    asCount(session.tokens_output) + asCount(session.tokens_reasoning) - counted.output,
    asCount(session.tokens_cache_read) - counted.cacheRead,
    asCount(session.tokens_cache_write) - counted.cacheWrite,
  );
}
