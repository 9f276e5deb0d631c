// Reads a conversation's steps, and follows it as it grows.

import { statSync } from 'node:fs';
import type { Workspace } from '../config/workspace.ts';
import { newReading, requireLineage } from '../inventory/conversation.ts';
import type { Row } from '../inventory/row.ts';
import { readSessions } from '../inventory/sessions.ts';
import type { Reading, Transcript } from '../kit/handler.ts';
import { Failure } from '../model/errors.ts';
import type { Message } from '../model/event.ts';
import { isMessage, isStep, type Step } from '../model/steps.ts';
import { quickHash } from '../model/text.ts';
import type { Found } from './reader.ts';

/** The last `count` messages, with the steps between and after them. */
export function lastMessages(steps: Iterable<Step>, count: number): Step[] {
  const groups: Step[][] = [];
  for (const step of steps) {
    if (!isMessage(step)) groups.at(-1)?.push(step);
    else if (groups.push([step]) > count) groups.shift();
  }
  return groups.flat();
}

interface Place {
  reading: Reading;
  /** How many of the transcript's steps have been given out. */
  given: number;
  /** The last step of a transcript that is read whole, as it stood when it was held back. */
  heldBack?: string;
  /** For such a transcript: a hash of each prompt that was given out, and the rewind that came last, if one did. */
  prompts: number[];
  rewind?: Step & { type: 'rewind' };
}

function give(place: Place, step: Step): Step {
  place.given++;
  if (step.type === 'prompt') place.prompts.push(quickHash(step.text));
  place.rewind = step.type === 'rewind' ? step : undefined;
  return step;
}

/** An agent may put other turns in the place of those that were undone. Giving then goes on from the first of them. */
function backUp(place: Place, steps: readonly Step[]): void {
  const { prompts: given, rewind } = place;
  const prompts = steps.filter((step): step is Message => step.type === 'prompt');
  const changed = given.findIndex((hash, at) => hash !== quickHash(prompts[at]?.text ?? ''));
  const undone = rewind && steps[place.given - 1]?.type !== 'rewind' ? rewind.prompts : 0;
  const kept = Math.max(0, Math.min(changed < 0 ? Infinity : changed, given.length - undone));
  if (kept === given.length) return;
  const next = prompts[kept];
  Object.assign(place, {
    given: next ? steps.indexOf(next) : steps.length,
    prompts: given.slice(0, kept),
    rewind: undefined,
  });
}

/** Gives a conversation's steps, and on each later call those that have been added since. */
export class Follower {
  private readonly places = new Map<string, Place>();

  private row: Row;

  constructor({ row }: Found) {
    this.row = row;
  }

  *newSteps(): Generator<Step> {
    const isFirstLook = this.places.size === 0;
    for (const transcript of requireLineage(this.row)) {
      const place = this.places.get(transcript.key) ?? { reading: newReading(transcript, true), given: 0, prompts: [] };
      this.places.set(transcript.key, place);
      yield* this.stepsAfter(place, transcript, isFirstLook);
    }
  }

  private *stepsAfter(place: Place, transcript: Transcript, isFirstLook: boolean): Generator<Step> {
    const isCut = transcript.appendOnly && statSync(transcript.path).size < place.reading.offset;
    if (isCut || !transcript.appendOnly) place.reading = newReading(transcript, true);
    const events = this.row.instance.handler.events?.(transcript, place.reading) ?? [];
    if (transcript.appendOnly || isFirstLook) {
      for (const event of events) {
        if (isStep(event)) yield transcript.appendOnly ? event : give(place, event);
      }
      return;
    }
    const steps = [...events].filter(isStep);
    backUp(place, steps);
    const fresh = steps.slice(place.given);
    // In a store that is rewritten as the reply streams in, the last step is whole once it stops changing.
    const last = JSON.stringify(fresh.at(-1));
    if (last !== place.heldBack) fresh.pop();
    place.heldBack = last;
    for (const step of fresh) yield give(place, step);
  }

  /** Finds the session again, since it may have gone on in another file. */
  async refresh({ places }: Workspace): Promise<void> {
    const { instance, id } = this.row;
    const sessions = await readSessions(instance, places.cache, [], { id: (other) => other === id });
    const session = sessions.find((found) => found.id === id);
    if (!session) throw new Failure('the session is no longer in its store');
    this.row = { ...this.row, session };
  }
}
