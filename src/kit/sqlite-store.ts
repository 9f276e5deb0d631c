// Makes the reading members of a handler for an agent that keeps its sessions in SQLite. The handler says where the
// rows are and decodes one message. Its summary, its events and its status then all come from that one decoder.

import { type Stats, statSync } from 'node:fs';
import type { Event, Facts } from '../model/event.ts';
import type { Session, Source, Summary, TurnEnd } from '../model/session.ts';
import { SECOND } from '../model/time.ts';
import type { Kinds } from './events.ts';
import { statFile } from './files.ts';
import type { Awaitable, Belongings, Store, Transcript, Wanted } from './handler.ts';
import type { Fields } from './json.ts';
import { LatestTime } from './lines.ts';
import { query } from './sqlite.ts';
import { family } from './stores.ts';

/** A session as its row describes it. The path and the owner come from the database's file. An empty id is passed over. */
export type SessionRow<S extends Source = Source> = Omit<S, 'path' | 'uid'>;

export interface SessionDatabase {
  path: string;
  /** The directory of its sessions, for an agent that keeps a database in each project. */
  cwd?: string;
}

/** One decoded row of a table of messages. A handler may extend this with what its status needs. */
export interface StoredMessage {
  /** A summary looks for prompts only where this is `user`. */
  role: unknown;
  /** When it was last written. Leave it out for a row that is no use of the session. */
  time?: number;
  model?: string;
  /** As a decoder's `turnEnd`. The last message that tells counts. */
  turnEnd?(): TurnEnd | null | undefined;
  /** As a decoder's `contextTokens`. The last message that tells counts. */
  contextTokens?(): number | null | undefined;
  /** Called only when they are wanted, since they may take further queries. */
  events(): Iterable<Event>;
}

/** Enough to find a session's rows. */
export type SessionAddress = Pick<Source, 'id' | 'path'>;

export interface MessageTable<M extends StoredMessage = StoredMessage, S extends SessionAddress = SessionAddress> {
  /** The table, which has a column `session_id`, and the columns that put a session's messages in order. */
  table(source: S): { name: string; order: readonly string[] };
  decode(row: Fields, source: S): M;
  /** The kinds of row that it knows. `doctor` counts the others. */
  kinds?: Kinds;
}

export interface SqliteLayout<S extends Source> {
  /** Those that do not exist are passed over. */
  databases(store: Store): Awaitable<readonly SessionDatabase[]>;
  sessions(database: SessionDatabase): SessionRow<S>[];
  /** Which database stands for a session that is in several. The default is the first. */
  prefer?: 'first' | 'latest';
  messages: MessageTable<StoredMessage, S>;
  /** What the session's own row says. */
  facts?(source: S): Facts;
  /** Requests that are recorded apart from the messages. */
  usage?(source: S): Iterable<Event>;
  /** For each table that a delete starts from, the column with the session's id. Rows that cascade go too. */
  roots: Readonly<Record<string, string>>;
  /** Shared tables whose rows these refer to. */
  borrows?: string[];
}

export interface SqliteTranscript<S extends Source = Source> extends Transcript {
  source: S;
}

export interface SqliteMembers<S extends Source> {
  discover(store: Store, wanted: Wanted): Awaitable<S[]>;
  summarise(source: S): Summary;
  transcripts(source: S): SqliteTranscript<S>[];
  events(transcript: SqliteTranscript<S>): Iterable<Event>;
  owns(session: Session<S>): Belongings;
}

export function sqliteStore<S extends Source = Source>(layout: SqliteLayout<S>): SqliteMembers<S> {
  return {
    discover(store, wanted) {
      const databases = layout.databases(store);
      const list = (found: readonly SessionDatabase[]): S[] => listSessions(layout, found, store, wanted);
      return databases instanceof Promise ? databases.then(list) : list(databases);
    },

    summarise: (source) =>
      summariseMessages(latestMessages(layout.messages, source), source, layout.facts?.(source).began),
    transcripts: (source) => [{ key: '', path: source.path, stamp: source.stamp, source }],

    *events({ source }) {
      if (layout.facts) yield { type: 'facts', facts: layout.facts(source) };
      const { table, decode, kinds } = layout.messages;
      for (const row of readRows(table(source), source, table(source).order.join(', '))) {
        if (kinds) yield* kinds(row);
        yield* decode(row, source).events();
      }
      yield* layout.usage?.(source) ?? [];
    },

    owns(session) {
      const values = family(session).map(({ id }) => id);
      const roots = Object.entries(layout.roots).map(([table, column]) => ({ table, column, values }));
      return { paths: [], rows: [{ database: session.source.path, roots, borrows: layout.borrows }] };
    },
  };
}

/** The sources for the sessions that `read` finds in one database. One that cannot be read is reported, and has none. */
export function databaseSources<S extends Source>(
  store: Store,
  path: string,
  read: (file: Stats) => SessionRow<S>[],
): S[] {
  const stats = statFile(store, path);
  try {
    return stats ? read(stats).flatMap((row) => (row.id ? ({ ...row, path, uid: stats.uid } as S) : [])) : [];
  } catch (error) {
    store.unreadable(path, error);
    return [];
  }
}

function listSessions<S extends Source>(
  layout: SqliteLayout<S>,
  databases: readonly SessionDatabase[],
  store: Store,
  wanted: Wanted,
): S[] {
  const sources = new Map<string, S>();
  for (const database of databases) {
    for (const source of databaseSources<S>(store, database.path, () => layout.sessions(database))) {
      const rival = sources.get(source.id);
      const isPreferred = !rival || (layout.prefer === 'latest' && source.modified > rival.modified);
      // A sub-agent comes with its parent, since it may be the one that asks.
      const parent = source.known?.parent;
      if (isPreferred && (wanted(source.id) || (parent && wanted(parent)))) sources.set(source.id, source);
    }
  }
  return [...sources.values()];
}

/** Finds the last prompt, model, context and time of use, newest message first. The session's row gives the rest. */
export function summariseMessages(latest: Iterable<StoredMessage>, source: Source, began?: number): Summary {
  const summary: Summary = {};
  const used = new LatestTime(began);
  let lastTurn: TurnEnd | null | undefined;
  let context: number | null | undefined;
  for (const message of latest) {
    if (context === undefined) context = message.contextTokens?.();
    if (lastTurn === undefined) lastTurn = message.turnEnd?.();
    used.note(message.time);
    summary.model ??= message.model;
    if (message.role === 'user') summary.title ??= promptIn(message);
    const hasFigures = summary.model && (context !== undefined || !message.contextTokens);
    if (hasFigures && (summary.title ?? source.known?.title) && used.isSettled) break;
  }
  return { ...summary, lastUsed: used.time, lastTurn: lastTurn ?? undefined, contextTokens: context ?? undefined };
}

/**
 * For a store that counts in seconds. The user may have seen the session earlier in the second that a turn ended, and
 * the database's last write tells more.
 */
export function withTurnEnded(summary: Summary, { path }: Source): Summary {
  const written = statSync(`${path}-wal`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const isSameSecond = Math.floor(written / SECOND) * SECOND === summary.lastUsed;
  return isSameSecond ? { ...summary, turnEnded: Math.floor(written) } : summary;
}

function promptIn(message: StoredMessage): string | undefined {
  for (const event of message.events()) if (event.type === 'prompt') return event.text;
  return undefined;
}

/** As many messages as a summary or a status looks back through. */
const REACH = 400;
/** Most callers stop within this many, so the keys of the rest are not fetched at first. */
const FIRST_PAGE = 12;

/** A session's last few hundred messages, newest first. */
export function* latestMessages<M extends StoredMessage, S extends SessionAddress>(
  messages: MessageTable<M, S>,
  source: S,
): Generator<M> {
  const order = messages.table(source).order.map((column) => `${column} DESC`);
  yield* readMessages(messages, source, `${order.join(', ')} LIMIT ${FIRST_PAGE}`);
  yield* readMessages(messages, source, `${order.join(', ')} LIMIT ${REACH - FIRST_PAGE} OFFSET ${FIRST_PAGE}`);
}

/** A session's messages, oldest first. */
export function allMessages<M extends StoredMessage, S extends SessionAddress>(
  messages: MessageTable<M, S>,
  source: S,
): Generator<M> {
  return readMessages(messages, source, messages.table(source).order.join(', '));
}

function* readMessages<M extends StoredMessage, S extends SessionAddress>(
  { table, decode }: MessageTable<M, S>,
  source: S,
  order: string,
): Generator<M> {
  for (const row of readRows(table(source), source, order)) yield decode(row, source);
}

/** Reads one row at a time, so that neither memory nor a lock is held for a whole conversation. */
function* readRows({ name }: { name: string }, { id, path }: SessionAddress, order: string): Generator<Fields> {
  const ownRows = `FROM ${name} WHERE session_id = ?`;
  for (const { key } of query(path, `SELECT rowid AS key ${ownRows} ORDER BY ${order}`, id)) {
    // The row may have been deleted since, and its rowid given to another session's.
    yield* query(path, `SELECT * ${ownRows} AND rowid = ?`, id, key);
  }
}
