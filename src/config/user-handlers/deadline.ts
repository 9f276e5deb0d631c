// Gives up on a user's code that takes too long, whether it waits or loops.
import { createContext, Script } from 'node:vm';
import { asObject } from '../../kit/json.ts';
import { SECOND } from '../../model/time.ts';

const PATIENCE = 2 * SECOND;

export class Overdue extends Error {
  constructor(what: string, patience = PATIENCE) {
    super(`${what} did not finish in ${patience / SECOND} seconds`);
  }
}

const context = createContext({ work: null });
const script = new Script('work()');

/** A script's timeout is the only thing that can break into a loop that never yields. */
export function inTime(what: string, work: () => unknown, patience = PATIENCE): unknown {
  context.work = work;
  try {
    return script.runInContext(context, { timeout: patience, displayErrors: false });
  } catch (error) {
    // That error belongs to the other context, and is no instance of our Error.
    throw asObject(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? new Overdue(what, patience) : error;
  }
}

export async function settledInTime(what: string, work: () => unknown): Promise<unknown> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Overdue(what)), PATIENCE);
  });
  try {
    return await Promise.race([inTime(what, work), deadline]);
  } finally {
    clearTimeout(timer);
  }
}

/** Between two events a handler may have to pass over gigabytes. */
const EVENT_PATIENCE = 5 * SECOND;
/** A deadline starts a thread, which is too dear for each event. One covers those that come this soon, up to this many. */
const BATCH = { time: SECOND / 20, events: 200 };

/** The same items, unless the wait for one of them is too long. Reading all of them may take any time. */
export function* eachInTime(what: string, items: Iterable<unknown>): Generator<unknown> {
  const iterator = items[Symbol.iterator]();
  let isOver = false;
  try {
    while (!isOver) {
      const batch: unknown[] = [];
      const fill = (): void => {
        for (
          const until = performance.now() + BATCH.time;
          !isOver && batch.length < BATCH.events && performance.now() < until;
        ) {
          const { done, value } = iterator.next();
          if (done) isOver = true;
          else batch.push(value);
        }
      };
      try {
        inTime(what, fill, EVENT_PATIENCE);
      } catch (error) {
        isOver = true;
        yield* batch;
        throw error;
      }
      yield* batch;
    }
  } finally {
    if (!isOver) inTime(what, () => iterator.return?.());
  }
}
