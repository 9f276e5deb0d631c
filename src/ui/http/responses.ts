// Turns values, problems and errors into HTTP responses.

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { errorMessage, Failure, type Problem, UsageError } from '../../model/errors.ts';
import { redact, redactName } from '../../model/redact.ts';
import { Ambiguous, NotFound } from '../../model/selection.ts';
import { abridge } from '../../model/text.ts';
import type { Json } from '../../model/view.ts';
import { debugError } from '../../platform/debug.ts';
import { escapeControls, unicodeEscape } from '../../view/json.ts';

export const JSON_TYPE = { 'Content-Type': 'application/json; charset=utf-8' };
/** Clients refuse an answer whose headers are long. */
const PROBLEMS = { most: 5, length: 300 };

/**
 * A command's JSON keeps paths usable. What is served holds no secret anywhere. A question has been redacted as far as
 * is safe: any further, and a command could hide behind the mark while the user approves it.
 */
export function servedText(value: Json): string {
  const asked = new Set<unknown>();
  function withoutSecrets(this: unknown, key: string, item: unknown): unknown {
    if (key === 'question' || asked.has(this)) asked.add(item);
    if (typeof item !== 'string' || asked.has(this)) return item;
    return key === 'title' ? redactName(item) : redact(item);
  }
  return escapeControls(JSON.stringify(value, withoutSecrets));
}

export function respond(context: Context, value: Json, status: HTTPException['status'] = 200): Response {
  return context.body(servedText(value), status, JSON_TYPE);
}

/** What a command says on standard error goes in a header, so that the body can be the command's JSON. */
export function noteProblems(context: Context, problems: readonly Problem[]): void {
  if (problems.length === 0) return;
  const worst = problems.toSorted((a, b) => Number(b.incomplete) - Number(a.incomplete)).slice(0, PROBLEMS.most);
  const json = JSON.stringify(
    worst.map(({ agent, message, incomplete }) => ({
      agent,
      message: abridge(redact(message), PROBLEMS.length),
      incomplete,
    })),
  );
  context.header('Agentps-Problems', json.replace(/[^ -~]/g, unicodeEscape));
}

export function refuse(status: HTTPException['status'], message: string): never {
  throw new HTTPException(status, { message });
}

function statusOf(error: Error): HTTPException['status'] {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof UsageError) return 400;
  if (error instanceof NotFound) return 404;
  if (error instanceof Ambiguous) return 409;
  return error instanceof Failure ? 422 : 500;
}

export function respondWithError(error: Error, context: Context): Response {
  debugError(error);
  if (error instanceof NotFound) noteProblems(context, error.problems);
  const candidates = error instanceof Ambiguous ? error.candidates.map((candidate) => ({ ...candidate })) : null;
  return respond(context, { error: errorMessage(error), candidates }, statusOf(error));
}

const CHUNK = 64 * 1024;

/** Joins small pieces of a body, since each chunk costs a turn of the loop. */
export async function* inChunks(pieces: Iterable<string> | AsyncIterable<string>): AsyncGenerator<string> {
  let text = '';
  for await (const piece of pieces) {
    text += piece;
    if (text.length < CHUNK) continue;
    yield text;
    text = '';
  }
  yield text;
}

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
