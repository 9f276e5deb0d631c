// The messages of a session, in one shape for both generations. Every query here goes through an index.
import { asObject, asObjects, asText, asTime, type Fields, latestOf, parseObject, query } from '../../src/kit/index.ts';
import type { OpencodeSource } from './database.ts';

export interface Message {
  id: string;
  role: unknown;
  time: number | undefined;
  data: Fields;
}

const PAGE = 4;
/** As many messages as a summary looks back through. */
const REACH = 400;
const MESSAGES = {
  1: 'SELECT id, NULL AS type, time_created, data FROM message WHERE session_id = ?',
  2: 'SELECT id, type, time_created, data FROM session_message WHERE session_id = ?',
};
const NEWEST_FIRST = { 1: 'time_created DESC, id DESC', 2: 'seq DESC' };
const OLDEST_FIRST = { 1: 'time_created, id', 2: 'seq' };

function toMessage(row: Fields): Message {
  const data = parseObject(row.data);
  const time = latestOf(asTime(asObject(data.time).completed), asTime(row.time_created));
  return { id: asText(row.id) ?? '', role: row.type ?? data.role, time, data };
}

/** The user's and the assistant's messages, newest first. */
export function* latestMessages({ id, path, generation }: OpencodeSource): Generator<Message> {
  for (let offset = 0, page = PAGE; offset < REACH; offset += page, page *= 2) {
    const rows = query(
      path,
      `${MESSAGES[generation]} ORDER BY ${NEWEST_FIRST[generation]} LIMIT ? OFFSET ?`,
      id,
      page,
      offset,
    );
    yield* rows.map(toMessage).filter(({ role }) => role === 'user' || role === 'assistant');
    if (rows.length < page) return;
  }
}

/** For 2.x, whose order is not that of the clock: the message with the latest date. In 1.x that is the newest. */
export function latestDated({ id, path, generation }: OpencodeSource): Message | undefined {
  if (generation === 1) return undefined;
  // The plus keeps SQLite to the index of times.
  const sql = `${MESSAGES[2]} AND +type IN ('user', 'assistant') ORDER BY time_created DESC LIMIT 1`;
  return query(path, sql, id).map(toMessage)[0];
}

/** Read one at a time, so that neither memory nor a lock is held for a whole conversation. */
export function* allMessages({ id, path, generation }: OpencodeSource): Generator<Message> {
  for (const key of query(path, `SELECT id FROM (${MESSAGES[generation]} ORDER BY ${OLDEST_FIRST[generation]})`, id)) {
    yield* query(path, `${MESSAGES[generation]} AND id = ?`, id, key.id).map(toMessage);
  }
}

export function partsOf({ path, generation }: OpencodeSource, message: Message): Fields[] {
  if (generation === 2) return asObjects(message.data.content);
  return query(path, 'SELECT data FROM part WHERE message_id = ? ORDER BY id', message.id).map(({ data }) =>
    parseObject(data),
  );
}

export function typedPrompt(source: OpencodeSource, message: Message): string | undefined {
  if (message.role !== 'user') return undefined;
  if (source.generation === 2) return unquoted(asText(message.data.text));
  const typed = partsOf(source, message).filter(({ type, synthetic }) => type === 'text' && !synthetic);
  return unquoted(asText(typed.map(({ text }) => asText(text)).join('\n')));
}

/** `opencode run "two words"` stores the quotes too. */
export function unquoted(prompt: string | undefined): string | undefined {
  if (!prompt?.startsWith('"') || !prompt.endsWith('"') || !prompt.includes(' ')) return prompt;
  const inner = prompt.slice(1, -1);
  return /(?<!\\)"/.test(inner) ? prompt : inner.replaceAll('\\"', '"');
}

export function modelOf({ role, data }: Pick<Message, 'role' | 'data'>): string | undefined {
  return role === 'assistant' ? (asText(data.modelID) ?? asText(asObject(data.model).id)) : undefined;
}
