// Lets a client repeat a request whose answer it missed, without anything being typed twice.

import { createHash } from 'node:crypto';
import type { Places } from '../config/places.ts';
import { UsageError } from '../model/errors.ts';
import { emptyPlan, NOBODY, type Outcome, outcomeOf, Refusal, refused } from '../model/plan.ts';
import { noteRequest } from '../storage/notes.ts';

/** Older outcomes are forgotten. Their ids stay noted. */
const OUTCOMES_KEPT = 1000;

const digest = (text: string): string => createHash('sha256').update(text).digest('hex');

function takenEarlier(): Outcome {
  const refusal = new Refusal('not_confirmed', 'an earlier server took this request: see whether its prompt arrived');
  return { ...outcomeOf(emptyPlan([])), failed: [refused(NOBODY, refusal)] };
}

export class Once {
  private readonly taken = new Map<string, { content: string; outcome: Promise<Outcome> }>();

  constructor(private readonly places: Places) {}

  /** A repeated id gets the first outcome, and waits for it if need be. `request` is all that was asked for. */
  run(id: string, request: string, work: () => Promise<Outcome>): Promise<Outcome> {
    const [name, content] = [digest(id), digest(request)];
    const earlier = this.taken.get(name);
    if (earlier && earlier.content !== content)
      throw new UsageError('that request_id was used for another request: give each its own');
    if (earlier) return earlier.outcome;
    const outcome = noteRequest(this.places, name) ? work() : Promise.resolve(takenEarlier());
    this.taken.set(name, { content, outcome });
    const [oldest = ''] = this.taken.keys();
    if (this.taken.size > OUTCOMES_KEPT) this.taken.delete(oldest);
    return outcome;
  }
}
