// Wraps a handler so that a wrong answer, or none, becomes an error that names the function.
import type { Handler } from '../../kit/handler.ts';
import { asList, asObject, type Fields } from '../../kit/json.ts';
import { quickHash } from '../../model/text.ts';
import { ABILITIES, EVENT, HANDLER } from './contract.ts';
import { eachInTime, inTime, Overdue, settledInTime } from './deadline.ts';
import { check } from './schemas.ts';

/** `edition` goes into each stamp, so that what is cached of a handler's answers does not outlive an edit to it. */
export function guard(candidate: unknown, edition: string): Handler {
  check(HANDLER, candidate, 'HANDLER');
  const original = asObject(candidate);
  // Any edit may correct how it reads.
  const guarded: Record<string, unknown> = {
    ...original,
    eventsVersion: quickHash(`${original.eventsVersion} ${edition}`),
  };
  /** Having hung once, it would do so for each of a thousand sessions. */
  let hang: Overdue | undefined;
  const fail = (error: unknown): never => {
    if (error instanceof Overdue) hang = error;
    throw error;
  };

  for (const [ability, { returns, awaited }] of Object.entries(ABILITIES)) {
    const method = original[ability];
    if (typeof method !== 'function') continue;
    const place = `${ability}()`;
    const accept = (result: unknown): unknown => {
      check(returns, result, place);
      if (ability === 'events') return checkedEvents(result as Iterable<unknown>, fail);
      if (ability !== 'discover' && ability !== 'transcripts') return result;
      return asList(result).map((item): Fields => ({ ...asObject(item), stamp: `${asObject(item).stamp} ${edition}` }));
    };
    guarded[ability] = (...args: unknown[]): unknown => {
      const call = (): unknown => (hang ? fail(hang) : Reflect.apply(method, candidate, args));
      if (awaited) return settledInTime(place, call).then(accept, fail);
      try {
        // A deadline starts a thread, which is too dear for each process. They share one, in agents.ts.
        return accept(ability === 'recognise' ? call() : inTime(place, call));
      } catch (error) {
        return fail(error);
      }
    };
  }
  return guarded as unknown as Handler;
}

function* checkedEvents(events: Iterable<unknown>, fail: (error: unknown) => never): Generator<unknown> {
  let count = 0;
  try {
    for (const event of eachInTime('the next of its events()', events)) {
      check(EVENT, event, `events()[${count++}]`);
      yield event;
    }
  } catch (error) {
    fail(error);
  }
}
