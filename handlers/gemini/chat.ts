// Reads the end of a chat file, and summarises a session from its files.
// Later records replace or withdraw earlier ones, so a file is read from its last line back.
import { resolve } from 'node:path';
import type { Fields, FileSource, LineFile, Store, Summary, TurnEnd } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';
import { contentText, isNudge, isSnapshot, typedPrompt } from './messages.ts';

/** What the end of one chat file says. */
export interface Chat {
  /** Absent in the file that `--resume ID -i PROMPT` leaves. */
  header?: Fields;
  summary?: string;
  /** The messages that still stand, newest first. */
  latest: Fields[];
  hasMessages: boolean;
  /** When it was last resumed. Infinity if nothing has been written since to date it by. */
  resumed?: number;
}

/** The file of a copy is dated in epoch milliseconds. */
const IMPORTED_FILE = /\/session-\d{13}-\w+\.jsonl$/;
const IMPORT_REACH = 64 * 1024;
const API_ERROR = /^\[API Error/;

const isConversation = (message: Fields): boolean => message.type === 'gemini' || typedPrompt(message) !== undefined;

/** How a message ends its turn. Null if it shows the turn to be open, and nothing if it does not tell. */
export function turnEndOf(message: Fields): TurnEnd | null | undefined {
  const { type, content, toolCalls } = message;
  if (type === 'info') return contentText(content) === 'Request cancelled.' ? 'interrupted' : undefined;
  if (type === 'error') return 'failed';
  if (type !== 'gemini') return typedPrompt(message) === undefined && !isNudge(message) ? undefined : null;
  const calls = asObjects(toolCalls);
  if (calls.length === 0) return 'done';
  return calls.every(({ status }) => status === 'cancelled') ? 'interrupted' : null;
}

function lastTurnOf(latest: readonly Fields[]): TurnEnd | undefined {
  // A slash command's mistake is an error too, and is no part of a turn.
  const isOfTurn = ({ type, content }: Fields): boolean =>
    type !== 'error' || API_ERROR.test(contentText(content) ?? '');
  const last = latest.find((message) => isOfTurn(message) && turnEndOf(message) !== undefined);
  return (last && turnEndOf(last)) ?? undefined;
}

function headerOf(file: LineFile): Fields | undefined {
  for (const line of file.head()) {
    const record = line.record() ?? {};
    if (Object.keys(record).length > 0) return asText(record.sessionId) ? record : undefined;
  }
  return undefined;
}

export function readHeader(path: string): Fields | undefined {
  try {
    return path.endsWith('.json') ? kit.parseObject(kit.readText(path)) : kit.withLines(path, headerOf);
  } catch {
    // Summarising the file reports it.
    return undefined;
  }
}

export function readChat(path: string): Chat {
  if (!path.endsWith('.json')) return kit.withLines(path, readLines);
  const { messages, ...header } = kit.parseObject(kit.readText(path));
  if (!asText(header.sessionId)) throw new kit.NotUnderstood('not a Gemini session');
  const latest = asObjects(messages).toReversed();
  return { header, summary: asText(header.summary), latest, hasMessages: latest.some(isConversation) };
}

function readLines(file: LineFile): Chat {
  const header = headerOf(file);
  const chat: Chat = { header, latest: [], hasMessages: false };
  const current = new CurrentMessages();
  let understood = file.size === 0;
  let lastUpdated: number | undefined;
  for (const line of file.tail()) {
    const record = line.record();
    if (!record) continue;
    understood = true;
    const set = asObject(record.$set);
    chat.summary ??= asText(set.summary);
    lastUpdated = asTime(set.lastUpdated) ?? lastUpdated;
    if (set.sessionId) chat.resumed ??= lastUpdated ?? Infinity;
    chat.hasMessages ||= isConversation(record);
    for (const message of current.messagesOf(record)) chat.latest.push(message);
  }
  if (!understood) throw new kit.NotUnderstood('no line is a JSON record');
  chat.summary ??= asText(header?.summary);
  chat.hasMessages ||= chat.latest.some(isConversation) || file.size > kit.SUMMARY_REACH;
  return chat;
}

/** Tells, from the last record back to the first, which messages later records have not replaced or withdrawn. */
class CurrentMessages {
  private readonly seen = new Set<unknown>();
  private rewoundTo: unknown;
  private replaced = false;

  messagesOf(record: Fields): Fields[] {
    if (this.replaced) return [];
    if (this.rewoundTo !== undefined) {
      if (record.id === this.rewoundTo) this.rewoundTo = undefined;
      return [];
    }
    this.rewoundTo = record.$rewindTo;
    const { messages } = asObject(record.$set);
    this.replaced = messages !== undefined;
    const found = this.replaced ? asObjects(messages).toReversed() : record.id === undefined ? [] : [record];
    return found.filter(({ id }) => !this.seen.has(id) && this.seen.add(id));
  }
}

/** The messages of a session's files, newest first. The newest file may hold none, so no single one will do. */
export function latestMessages(chats: readonly Chat[]): Fields[] {
  const messages = chats.flatMap(({ latest }) => latest);
  return chats.length > 1 ? messages.sort((a, b) => (asTime(b.timestamp) ?? 0) - (asTime(a.timestamp) ?? 0)) : messages;
}

/** A copy begins by naming the file that it was made from. Only that file has the whole id. */
function importedFrom(path: string, store: Store): string | undefined {
  const note = kit.withLines(path, (file) =>
    kit.findRecord(file.head(IMPORT_REACH), '"import-', ({ id, content }) =>
      asText(id)?.startsWith('import-') ? contentText(content) : undefined,
    ),
  );
  const original = /^Imported session from (.+)$/.exec(note ?? '')?.[1];
  return original && kit.isWithin(resolve(original), store.dir) ? asText(readHeader(original)?.sessionId) : undefined;
}

/** Gemini shows the input of the last request. It does not record the size that /compress leaves. */
function contextTokensOf(latest: readonly Fields[]): number | undefined {
  const inputOf = ({ tokens }: Fields = {}): number => asCount(asObject(tokens).input);
  return inputOf(latest.find((message) => inputOf(message) > 0 || isSnapshot(message))) || undefined;
}

/** A project's log has what was typed in a terminal. It does not tell a headless run from an editor's, or a moved one. */
const loggedSessions = kit.cachedById(
  (path) => asObjects(kit.parseJson(kit.readOptional(path))).flatMap(({ sessionId }) => asText(sessionId) ?? []),
  (id) => id,
);

export function summarise({ id: listed, path, files }: FileSource, store: Store): Summary {
  const chats = files.map(readChat);
  const header = chats.find((chat) => chat.header)?.header;
  const latest = latestMessages(chats);
  const messages = latest.filter(isConversation);
  const id = asText(header?.sessionId);
  return {
    id: listed.includes('@') ? listed : id,
    origin: id && loggedSessions(resolve(path, '../../logs.json'), store, [id]).length > 0 ? 'terminal' : undefined,
    contextTokens: contextTokensOf(latest),
    title: chats.find(({ summary }) => summary)?.summary ?? messages.map(typedPrompt).find(Boolean),
    model: messages.map(({ model }) => asText(model)).find(Boolean),
    // Another session's start-up writes this one's summary, so the mtime says nothing.
    lastUsed:
      messages.map(({ timestamp }) => asTime(timestamp)).reduce((a, b) => kit.latestOf(a, b), undefined) ??
      asTime(header?.lastUpdated),
    lastTurn: lastTurnOf(latest),
    parent: header?.kind === 'subagent' ? 'unknown' : undefined,
    forkedFrom: files.filter((path) => IMPORTED_FILE.test(path)).map((path) => importedFrom(path, store))[0],
    hidden: chats.some(({ hasMessages }) => hasMessages) ? undefined : 'empty',
  };
}
