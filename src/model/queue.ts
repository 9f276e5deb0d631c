// Runs asynchronous work one piece at a time.

export type Queue = <T>(work: () => Promise<T>) => Promise<T>;

/** Runs each piece of work once those before it are over, however they ended. */
export function newQueue(): Queue {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}
