// The ledger: what each request cost, kept with the user's data so that spending outlasts its session. It holds no
// text. An entry is the requests of one transcript, or those that a transcript has lost.

import { closeSync, existsSync, openSync, statSync } from 'node:fs';
import { stampOf } from '../kit/files.ts';
import { asList, parseJson } from '../kit/json.ts';
import { type Database, openDatabase, type Statement } from '../kit/sqlite.ts';
import { errorCode, errorMessage, Failure } from '../model/errors.ts';
import { SECOND } from '../model/time.ts';
import { makePrivateDirectory, PRIVATE_FILE, randomHex } from '../platform/writing.ts';
import { type Request, withoutBranch } from './index/request.ts';

const FORMAT = 1;
const LOCK_PATIENCE = 20 * SECOND;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    revision TEXT NOT NULL,   -- changes with the entry
    store TEXT NOT NULL,
    transcript TEXT UNIQUE,   -- its key in the index. NULL for requests that it has lost, and after a purge
    stamp TEXT,               -- of the transcript, when it was recorded
    reader TEXT,              -- the version of the code that read it
    began INTEGER,
    last INTEGER,             -- the time of its latest request
    agent TEXT NOT NULL, session TEXT, cwd TEXT, repo TEXT, branch TEXT,
    requests TEXT NOT NULL    -- a JSON array of requests
  );
  CREATE INDEX IF NOT EXISTS entries_by_session ON entries (store, session);
  CREATE INDEX IF NOT EXISTS entry_stamps ON entries (store, transcript, stamp, revision, last);
  PRAGMA user_version = ${FORMAT};`;

/** Who spent it. A purged session has only its agent. */
export interface Account {
  agent: string;
  session: string | null;
  cwd: string | null;
  repo: string | null;
  branch: string | null;
}

export interface Recording extends Account {
  store: string;
  transcript: string;
  stamp: string;
  reader: string;
  began: number | null;
  last: number | null;
  /** True where these requests are all that the transcript has ever spent. */
  isWhole?: boolean;
  /** As JSON. */
  requests: string;
}

type Entry = Omit<Recording, 'transcript'> & { id: number; transcript: string | null };
export type EntryStamp = Pick<Entry, 'id' | 'store' | 'transcript' | 'stamp' | 'last'> & { revision: string };

const ledgerPath = (dataDir: string): string => `${dataDir}/ledger.sqlite`;

/** Changes whenever the ledger does. */
export function ledgerStamp(dataDir: string): string {
  const stats = statSync(ledgerPath(dataDir), { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stampOf(stats)}` : '';
}

export class LedgerFailure extends Failure {
  constructor(
    path: string,
    override readonly cause: unknown,
  ) {
    const isDamaged = /^SQLITE_(CORRUPT|NOTADB|ERROR)/.test(errorCode(cause) ?? '');
    super(`cannot use ${path}: ${isDamaged ? 'it is damaged: mend it, or move it away' : errorMessage(cause)}`);
  }
}

const isRequest = (value: unknown): value is Request => Array.isArray(value) && typeof value[0] === 'number';
const requestsIn = (json: string): Request[] => asList(parseJson(json)).filter(isRequest);

/** The file is made only when there is something to record. Whatever goes wrong with it is a `LedgerFailure`. */
export class Ledger {
  private database: Database | null = null;
  private readonly statements = new Map<string, Statement<unknown>>();
  private readonly path: string;

  constructor(private readonly dataDir: string) {
    this.path = ledgerPath(dataDir);
  }

  close(): void {
    this.database?.close();
  }

  stamps(): EntryStamp[] {
    if (this.isEmpty()) return [];
    return this.using(() =>
      this.sql<EntryStamp>('SELECT id, store, transcript, stamp, revision, last FROM entries').all(),
    );
  }

  /** Nothing if another process has merged it away since its stamp was read. */
  accountOf(id: number): (Account & { began: number | null }) | undefined {
    const sql = 'SELECT agent, session, cwd, repo, branch, began FROM entries WHERE id = ?';
    return this.using(() => this.sql<Account & { began: number | null }>(sql).get(id));
  }

  requestsOf(id: number): Request[] {
    const sql = 'SELECT requests FROM entries WHERE id = ?';
    return this.using(() => requestsIn(this.sql<Pick<Entry, 'requests'>>(sql).get(id)?.requests ?? ''));
  }

  /** All in one transaction. `isThere` tells whether another transcript of the same session still exists. */
  record(recordings: Iterable<Recording>, isThere: (transcript: string) => boolean): void {
    this.change(() => {
      for (const recording of recordings) this.recordOne(recording, isThere);
    });
  }

  private recordOne(recording: Recording, isThere: (transcript: string) => boolean): void {
    const { store, session, transcript, reader } = recording;
    const related = this.sql<EntryStamp>('SELECT id, transcript FROM entries WHERE store = ? AND session = ?')
      .all(store, session)
      .filter((entry) => entry.transcript === null || entry.transcript === transcript || !isThere(entry.transcript));
    const held = new Set(related.length > 0 ? requestsIn(recording.requests).map(([key]) => key) : []);
    for (const entry of related.map(({ id }) => this.entry(id))) {
      const before = requestsIn(entry.requests);
      const isOwn = entry.transcript === transcript;
      // What the same reader no longer finds was still spent. What a corrected one does not find never was.
      const rest =
        isOwn && (entry.reader !== reader || recording.isWhole) ? [] : before.filter(([key]) => !held.has(key));
      if (!isOwn && rest.length === before.length) continue;
      this.replace(entry, rest, isOwn ? { transcript: null } : {});
    }
    if (recording.requests !== '[]') this.add(recording);
  }

  /** Keeps of these sessions only their agent, and each request's key and figures. */
  forget(sessions: readonly { store: string; session: string }[]): void {
    if (this.isEmpty()) return;
    const nameless = { transcript: null, stamp: '', session: null, cwd: null, repo: null, branch: null };
    const entriesOf = 'SELECT * FROM entries WHERE store = @store AND session = @session';
    this.change(() => {
      for (const { store, session } of sessions)
        for (const entry of this.sql<Entry>(entriesOf).all({ store, session }))
          this.replace(entry, requestsIn(entry.requests).map(withoutBranch), nameless);
    });
  }

  /** A full disk leaves a file with nothing in it. */
  private isEmpty(): boolean {
    return !statSync(this.path, { throwIfNoEntry: false })?.size;
  }

  private entry(id: number): Entry {
    return this.sql<Entry>('SELECT * FROM entries WHERE id = ?').get(id) as Entry;
  }

  private replace(entry: Entry, requests: readonly Request[], changes: Partial<Entry>): void {
    this.sql('DELETE FROM entries WHERE id = ?').run(entry.id);
    if (requests.length > 0) this.add({ ...entry, ...changes, requests: JSON.stringify(requests) });
  }

  private add(entry: Omit<Entry, 'id'>): void {
    const values =
      '@revision, @store, @transcript, @stamp, @reader, @began, @last, @agent, @session, @cwd, @repo, @branch';
    this.sql(`INSERT INTO entries VALUES (NULL, ${values}, @requests)`).run({ ...entry, revision: randomHex(8) });
  }

  private change(work: () => void): void {
    this.using(() => this.open().transaction(work).immediate());
  }

  private using<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw new LedgerFailure(this.path, error);
    }
  }

  private sql<Row = unknown>(text: string): Statement<Row> {
    const statement = this.statements.get(text) ?? this.open().prepare(text);
    this.statements.set(text, statement);
    return statement as Statement<Row>;
  }

  private open(): Database {
    if (this.database) return this.database;
    if (!existsSync(this.path)) {
      makePrivateDirectory(this.dataDir);
      closeSync(openSync(this.path, 'a', PRIVATE_FILE));
    }
    const database = openDatabase(this.path, { timeout: LOCK_PATIENCE });
    try {
      const format = Number(database.pragma('user_version', { simple: true }));
      if (format > FORMAT) throw new Error('it is from a newer agentps: upgrade to use it');
      database.pragma('secure_delete = ON');
      if (format === 0) database.transaction(() => database.exec(SCHEMA)).immediate();
    } catch (error) {
      database.close();
      throw error;
    }
    this.database = database;
    return database;
  }
}
