// A thread as one JSON document: what old builds stored, and what `amp threads export` prints.
import {
  asNumber,
  asObject,
  asObjects,
  asTime,
  type Fields,
  NotUnderstood,
  parseObject,
  readText,
  textOf,
} from '../../src/kit/index.ts';

/** The latest revision among a thread's files. Nothing if there is only its log to go by. */
export function readThread(files: readonly string[]): Fields | undefined {
  const documents = files.filter((path) => path.endsWith('.json'));
  const threads = documents
    .map((path) => parseObject(readText(path)))
    .filter(({ messages }) => Array.isArray(messages));
  if (threads.length === 0 && documents.length === files.length) throw new NotUnderstood('not an Amp thread');
  return threads.sort((a, b) => (asNumber(a.v) ?? 0) - (asNumber(b.v) ?? 0)).at(-1);
}

export const environmentOf = ({ env }: Fields): Fields => asObject(asObject(env).initial);

export function timeOf({ meta, usage }: Fields): number | undefined {
  return asTime(asObject(meta).sentAt) ?? asTime(asObject(usage).timestamp);
}

/** Tool results are the user's messages too. */
export function typedPrompt({ role, content }: Fields): string | undefined {
  return role === 'user' ? textOf(asObjects(content).filter(({ type }) => type === 'text')) : undefined;
}
