import { createContext, Script } from 'node:vm';
import { asObject } from '../../kit/json.ts';
import { SECOND } from '../../model/time.ts';

const PATIENCE = 2 * SECOND;

export class Overdue extends Error {
  constructor(what: string) {
    super(`${what} did not finish in ${PATIENCE / SECOND} seconds`);
  }
}

const context = createContext({ work: null });
const script = new Script('work()');

/** A script's timeout is the only thing that can break into a loop that never yields. */
export function inTime(what: string, work: () => unknown): unknown {
  context.work = work;
  try {
    return script.runInContext(context, { timeout: PATIENCE, displayErrors: false });
  } catch (error) {
    // That error belongs to the other context, and is no instance of our Error.
    throw asObject(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? new Overdue(what) : error;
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
