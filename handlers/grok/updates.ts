// The lines of updates.jsonl, which keeps all that happened, and of chat_history.jsonl, which is what the model sees.
import { asNumber, asObject, asText, asTime, type Fields, SECOND, textOf } from '../../src/kit/index.ts';

export interface Update {
  kind: unknown;
  body: Fields;
  meta: Fields;
  time: number | undefined;
}

export const hasUpdates = (path: string): boolean => path.endsWith('/updates.jsonl');

export function updateOf(record: Fields = {}): Update {
  const params = asObject(record.params);
  const body = asObject(params.update);
  // A fork stamps the lines that it copies anew, and leaves the agent's own time as it was.
  const time = asTime(asObject(params._meta).agentTimestampMs) ?? asTime((asNumber(record.timestamp) ?? 0) * SECOND);
  return { kind: body.sessionUpdate, body, meta: asObject(body._meta), time };
}

export const chunkOf = ({ body }: Update): string => textOf([body.content]) ?? '';

function queryIn(text: string): string | undefined {
  return /<user_query>([\s\S]*)<\/user_query>/.exec(text)?.[1]?.trim();
}

/** One block of a prompt, if a person typed it. What is typed during a turn comes wrapped. */
export function typedChunk(update: Update): string | undefined {
  const { kind, meta } = update;
  if (kind !== 'user_message_chunk' || meta.hideFromScrollback || meta.hostTurn) return undefined;
  const text = chunkOf(update);
  return asText(meta.promptIndex === undefined ? (queryIn(text) ?? text) : text);
}

export function typedInChat({ type, content, synthetic_reason }: Fields): string | undefined {
  return type === 'user' && !synthetic_reason ? queryIn(textOf(content) ?? '') : undefined;
}
