import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Context } from 'hono';

/**
 * A body that is made no faster than it is read. The first chunk is made at once, so that a failure to begin gets
 * an error status. A later one breaks the connection, and so never passes for the end.
 */
export async function streamOf(
  { req }: Context,
  chunks: Generator<string> | AsyncGenerator<string>,
): Promise<ReadableStream<Uint8Array>> {
  let first: IteratorResult<string> | null = await chunks.next();
  const release = async (): Promise<void> => void (await chunks.return(undefined));
  // Nobody will read or cancel these, and the generator may have a file open.
  if (req.method === 'HEAD' || req.raw.signal.aborted) await release();
  return new ReadableStream({
    async pull(controller) {
      // A fast reader would otherwise keep every other request waiting until it had the whole.
      await nextTurn();
      const { done, value } = first ?? (await chunks.next());
      first = null;
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
    cancel: release,
  });
}
