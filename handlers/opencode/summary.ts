// Summarises a session from its row and the last of its messages that stand.

import { basename } from 'node:path';
import type { Fields, Origin, Summary } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';
import { messageFiles } from './files.ts';
import { allMessages, latestMessages, MESSAGES, type OpencodeMessage, unquoted } from './messages.ts';
import { type OpencodeSource, sessionRow, undoIn } from './store.ts';

function hasMessage(source: OpencodeSource, id: string): boolean {
  if (source.generation === 0) return messageFiles(source.path).some((file) => basename(file, '.json') === id);
  const sql = `SELECT 1 FROM ${MESSAGES.table(source).name} WHERE id = ? AND session_id = ?`;
  return kit.query(source.path, sql, id, source.id).length > 0;
}

/** The latest messages, without the steps and the figures of those that /undo has withdrawn. */
function* standingMessages(source: OpencodeSource, session: Fields): Generator<OpencodeMessage> {
  const undo = undoIn(session);
  let isWithdrawn = undo !== undefined && hasMessage(source, undo.message);
  for (const item of latestMessages(source)) {
    const isCut = item.id === undo?.message;
    yield isWithdrawn && !(isCut && undo?.part) ? { ...item, events: () => [], contextTokens: () => undefined } : item;
    if (isCut) isWithdrawn = false;
  }
}

/** The plus keeps SQLite to the index of times. */
const LATEST_DATED = `SELECT * FROM session_message WHERE session_id = ? AND +type IN ('user', 'assistant')
  ORDER BY time_created DESC LIMIT 1`;

export function summarise(source: OpencodeSource): Summary {
  const session = sessionRow(source);
  const summary = kit.summariseMessages(standingMessages(source, session), source);
  // The order of the messages of 2.x is not that of the clock.
  const [latest] = source.generation === 2 ? kit.query(source.path, LATEST_DATED, source.id) : [];
  const lastUsed = kit.latestOf(summary.lastUsed, latest && MESSAGES.decode(latest, source).time);
  return {
    ...summary,
    origin: originOf(source, session),
    cwd: source.generation === 0 && !session.directory ? directoryInReplies(source) : undefined,
    model: summary.model ?? asText(kit.parseObject(session.model).id),
    lastUsed: lastUsed ?? kit.latestOf(source.modified, asTime(session.time_created)),
  };
}

/** Before 0.6, a session does not name its own. */
function directoryInReplies(source: OpencodeSource): string | undefined {
  for (const { data } of allMessages(source)) if (data.path) return asText(asObject(data.path).cwd);
  return undefined;
}

const FIRST_PROMPT = "SELECT data FROM session_message WHERE session_id = ? AND type = 'user' ORDER BY seq LIMIT 1";

/**
 * In 1.x, `run` forbids its session to ask questions, and a fork loses that rule. 2.x has no such rule. There, `run`
 * shows in the quotes that it adds to a prompt, and a terminal in the time at which the session was viewed.
 */
export function originOf({ id, path, generation }: OpencodeSource, session: Fields): Origin | undefined {
  if (generation === 2) {
    const prompt = asText(kit.parseObject(kit.query(path, FIRST_PROMPT, id)[0]?.data).text);
    if (unquoted(prompt) !== prompt) return 'headless';
    return session.time_viewed ? 'terminal' : undefined;
  }
  const rules = asObjects(kit.parseJson(session.permission));
  if (rules.some(({ permission, action }) => permission === 'question' && action === 'deny')) return 'headless';
  const isFork = / \(fork #\d+\)$/.test(asText(session.title) ?? '');
  return generation === 1 && 'permission' in session && !isFork ? 'terminal' : undefined;
}
