import {
  asObject,
  asObjects,
  asText,
  type Fields,
  LatestTime,
  latestOf,
  parseJson,
  query,
  type Source,
  type Summary,
} from '../../src/kit/index.ts';
import { timeOf } from './store.ts';

export type Address = Pick<Source, 'id' | 'path'>;

export interface Message {
  role: unknown;
  model: string | undefined;
  created: number | undefined;
  updated: number | undefined;
  /** It stands for the conversation before it, which was compacted. */
  isSummary: boolean;
  parts: Fields[];
}

/** As many messages as a summary or a status looks back through. */
const REACH = 400;
/** Many messages share a second. */
const KEYS = 'SELECT rowid AS key FROM messages WHERE session_id = ? ORDER BY rowid';

export const allMessages = ({ id, path }: Address): Iterable<Message> => readEach(path, query(path, KEYS, id));

export const latestMessages = ({ id, path }: Address): Iterable<Message> =>
  readEach(path, query(path, `${KEYS} DESC LIMIT ${REACH}`, id));

function* readEach(database: string, keys: readonly Fields[]): Generator<Message> {
  for (const { key } of keys) {
    yield* query(database, 'SELECT * FROM messages WHERE rowid = ?', key).map((row) => ({
      role: row.role,
      model: asText(row.model),
      created: timeOf(row.created_at),
      updated: timeOf(row.updated_at),
      isSummary: Boolean(row.is_summary_message),
      parts: asObjects(parseJson(row.parts)),
    }));
  }
}

export function partsOf({ parts }: Message, type: string): Fields[] {
  return parts.filter((part) => part.type === type).map(({ data }) => asObject(data));
}

export function textIn(message: Message): string | undefined {
  const texts = partsOf(message, 'text').flatMap(({ text }) => asText(text) ?? []);
  return asText(texts.join('\n'));
}

/** The session's row gives the rest, at discovery. */
export function summarise(source: Source): Summary {
  const summary: Summary = {};
  const [row] = query(source.path, 'SELECT created_at FROM sessions WHERE id = ?', source.id);
  const used = new LatestTime(timeOf(row?.created_at));
  for (const message of latestMessages(source)) {
    used.note(latestOf(message.created, message.updated));
    summary.model ??= message.model;
    if (message.role === 'user') summary.title ??= textIn(message);
    if (summary.model && (summary.title ?? source.known?.title) && used.isSettled) break;
  }
  return { ...summary, lastUsed: used.time };
}
