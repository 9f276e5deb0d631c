// Makes all changes to the index.
import type { Database, Statement } from '../../kit/sqlite.ts';
import { lazy } from '../../model/collections.ts';
import type { Cost, Pricer } from '../prices/price.ts';
import type { Cursor, IndexedPart, IndexJob } from './digest.ts';
import { hashOf, priceableOf, type Request } from './request.ts';
import { KINDS, REQUEST_COLUMNS, ROWIDS_PER_TRANSCRIPT, sumsWhere, WEIGHT } from './schema.ts';

type Stored = Cursor & { id: number; texts: number };

/** A transcript that is gone, as the ledger has it. */
export interface GoneTranscript {
  key: string;
  stamp: string;
  began: number | null;
  account: string;
  requests(): Request[];
}

/** A transcript's key is its handler, store, session and own key, each on a line. */
const sessionPart = (key: string): string => key.split('\n', 3).join('\n');

const SQL = {
  cursor: `SELECT id, revision, offset, fingerprint, state, version, prompts, pending, ifnull(texts, 0) AS texts
    FROM transcripts LEFT JOIN cursors ON transcript = id WHERE key = ?`,
  create: 'INSERT INTO transcripts (key, session, account) VALUES (?, ?, ?)',
  advance: 'UPDATE transcripts SET stamp = ?, began = ifnull(began, ?), stale = 1 WHERE id = ?',
  setCursor: `INSERT INTO cursors
    VALUES (@id, @revision, @offset, @fingerprint, @state, @version, @pending, @texts, @prompts, @replies)
    ON CONFLICT DO UPDATE SET (revision, offset, fingerprint, state, version, pending, texts, prompts, replies) =
      (@revision, @offset, @fingerprint, @state, @version, @pending, @texts, @prompts, replies + @replies)`,
  addRequest: `INSERT OR REPLACE INTO requests VALUES (?, ${REQUEST_COLUMNS.replace(/\w+/g, '?')}, ?, ?)`,
  // A bill that names no tokens is for the requests so far.
  setBill: `INSERT OR REPLACE INTO bills SELECT @id, @session, @model, @usd / weight FROM (
    SELECT iif(@weight > 0, @weight, total(${WEIGHT})) AS weight FROM requests
    WHERE @weight = 0 AND transcript = @id AND plain_model(model) = @model) WHERE weight > 0`,
  unsettleSession: 'UPDATE transcripts SET stale = 1 WHERE key >= @part || char(10) AND key < @part || char(11)',
  setQuota: 'INSERT OR REPLACE INTO quotas VALUES (?, ?, ?)',
  addUnknown: 'INSERT INTO unknown VALUES (?, ?, ?, ?, ?)',
  addTurn: 'INSERT INTO turns (transcript, turn, time, place, words) VALUES (?, ?, ?, ?, ?)',
  setFirstRequest: 'UPDATE turns SET request = ?, copy = ? WHERE transcript = ? AND turn = ? AND request IS NULL',
  withdraw: `UPDATE turns SET withdrawn = 1 WHERE transcript = @id AND turn IN (
    SELECT turn FROM turns WHERE transcript = @id AND turn <= @turn AND NOT withdrawn
    ORDER BY turn DESC LIMIT CAST(@prompts AS INTEGER))`,
  addWrite: 'INSERT INTO writes VALUES (?, ?, ?, ?)',
  addCommit: 'INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?)',
  // Which of them counts a shared request may change with this transcript.
  unsettleRivals: `UPDATE transcripts SET stale = 1 WHERE id IN (
    SELECT theirs.transcript FROM requests AS ours JOIN requests AS theirs USING (hash)
    WHERE ours.transcript = @id AND theirs.transcript <> @id)`,
  setAway: 'UPDATE transcripts SET away = ?, stale = 1 WHERE id = ?',
  drop: 'DELETE FROM transcripts WHERE id = ?',
  setMark: 'INSERT OR REPLACE INTO marks VALUES (?, ?)',
  dropMark: 'DELETE FROM marks WHERE name = ?',
};

type Mark = 'prices' | 'ledger';

const STALE = 'transcript IN (SELECT id FROM transcripts WHERE stale)';

/** All changes to the index. Each is one transaction, so another process may be doing the same work. */
export class IndexWriter {
  private readonly statements = new Map<string, Statement<unknown>>();

  constructor(private readonly database: Database) {}

  private run(name: keyof typeof SQL, ...parameters: unknown[]): number {
    const statement = this.statements.get(name) ?? this.database.prepare(SQL[name]);
    this.statements.set(name, statement);
    return Number(statement.run(...parameters).lastInsertRowid);
  }

  private readonly findCursor = lazy(() => this.database.prepare<[string], Stored>(SQL.cursor));

  cursorOf(key: string): Cursor | null {
    return this.findCursor().get(key) ?? null;
  }

  remove(keys: readonly string[]): void {
    this.change((texts) => {
      for (const key of keys) this.drop(this.findCursor().get(key), texts);
    });
  }

  setAway(away: readonly number[], returned: readonly number[]): void {
    this.change(() => {
      for (const id of away) this.run('setAway', 1, id);
      for (const id of returned) this.run('setAway', 0, id);
      for (const id of [...away, ...returned]) this.run('unsettleRivals', { id });
    });
  }

  /** Returns whether all were taken. One that another process has overtaken is not. */
  add(results: readonly [IndexJob, IndexedPart][], pricer: Pricer | null): boolean {
    return this.change((texts) =>
      results.map(([job, digest]) => this.addOne(job, digest, texts, pricer)).every(Boolean),
    );
  }

  private change<T>(work: (texts: TextChanges) => T): T {
    const change = this.database.transaction(() => {
      const texts = new TextChanges(this.database);
      const result = work(texts);
      texts.apply();
      this.run('dropMark', 'ledger');
      return result;
    });
    return change.immediate();
  }

  private drop(stored: Stored | undefined, texts: TextChanges): void {
    if (!stored) return;
    this.run('unsettleRivals', { id: stored.id });
    this.run('drop', stored.id);
    texts.drop(stored.id, stored.texts);
  }

  private create(key: string, account: string | null = null): number {
    return this.run('create', key, hashOf(sessionPart(key)), account);
  }

  private addRequests(id: number, requests: readonly Request[], pricer: Pricer | null): void {
    for (const request of requests) {
      const cost = pricer?.cost(priceableOf(request));
      this.run('addRequest', id, ...request, cost?.usd ?? null, Number(cost?.isGuess ?? false));
    }
  }

  private addOne(job: IndexJob, digest: IndexedPart, changes: TextChanges, pricer: Pricer | null): boolean {
    const { key, transcript, cursor } = job;
    const stored = this.findCursor().get(key);
    if (stored?.revision !== cursor?.revision) return false;
    if (digest.restarts) this.drop(stored, changes);
    const { id, texts } = stored && !digest.restarts ? stored : { id: this.create(key), texts: 0 };
    const { replies, bills } = digest;

    changes.add(id, texts, digest.texts);
    this.addRequests(id, digest.requests, pricer);
    for (const [model, bill] of bills) this.run('setBill', { id, session: hashOf(sessionPart(key)), model, ...bill });
    if (bills.size > 0) this.run('unsettleSession', { part: sessionPart(key) });
    for (const quota of digest.quotas) this.run('setQuota', id, ...quota);
    for (const { kind, version, count, fields } of digest.unknown.values())
      this.run('addUnknown', id, kind, version, count, [...fields].join(' '));
    this.addWork(id, texts, digest);
    this.run('advance', digest.finished ? transcript.stamp : null, digest.began ?? null, id);
    this.run('setCursor', { ...digest.cursor, id, texts: texts + digest.texts.length, replies });
    if (digest.finished && (digest.requests.length > 0 || !digest.restarts)) this.run('unsettleRivals', { id });
    return true;
  }

  /** `texts` is how many the transcript had before. */
  private addWork(id: number, texts: number, { turns, firstRequests, rewinds, deeds }: IndexedPart): void {
    for (const { turn, time, place, words } of turns) this.run('addTurn', id, turn, time, texts + place, words);
    for (const [turn, request] of firstRequests) this.run('setFirstRequest', request[0], request[1], id, turn);
    for (const rewind of rewinds) this.run('withdraw', { id, ...rewind });
    for (const { turn, began, time, paths, commits } of deeds) {
      for (const path of paths) this.run('addWrite', id, turn, time, path);
      for (const { hash, branch, subject } of commits)
        this.run('addCommit', id, turn, began, time, hash, branch, subject);
    }
  }

  /** Takes in what the ledger has of transcripts that are gone. */
  addGone(transcripts: readonly GoneTranscript[], pricer: Pricer): void {
    this.change((texts) => {
      for (const { key, stamp, began, account, requests } of transcripts) {
        this.drop(this.findCursor().get(key), texts);
        const id = this.create(key, account);
        this.addRequests(id, requests(), pricer);
        this.run('advance', stamp, began, id);
        this.run('unsettleRivals', { id });
      }
    });
  }

  markOf(name: Mark): string | undefined {
    return this.database.prepare<[Mark], string>('SELECT value FROM marks WHERE name = ?').pluck().get(name);
  }

  setMark(name: Mark, value: string): void {
    this.run('setMark', name, value);
  }

  /** Prices every request again, by another edition of the list. */
  reprice(pricer: Pricer, edition: string): void {
    const costOf = (request: unknown[]): Cost => pricer.cost(priceableOf(request as Request));
    this.database.function('cost_of', { varargs: true }, (...request) => costOf(request).usd);
    this.database.function('is_guess', { varargs: true }, (...request) => Number(costOf(request).isGuess));
    this.change(() => {
      this.database.exec(`UPDATE requests SET cost = cost_of(${REQUEST_COLUMNS}), guess = is_guess(${REQUEST_COLUMNS});
        UPDATE transcripts SET stale = 1`);
      this.setMark('prices', edition);
    });
  }

  /** Sums up again the requests of every transcript that a change may have touched. */
  settle(): void {
    if (!this.database.prepare('SELECT 1 FROM transcripts WHERE stale').get()) return;
    const sql = `DELETE FROM totals WHERE ${STALE};
      INSERT INTO totals ${sumsWhere(STALE)};
      UPDATE transcripts SET stale = 0 WHERE stale;`;
    this.database.transaction(() => this.database.exec(sql)).immediate();
  }
}

const ADD = 'INSERT INTO texts (rowid, text) VALUES (CAST(? AS INTEGER), ?)';
const DROP = `DELETE FROM texts WHERE rowid IN (
  SELECT texts.rowid FROM json_each(?) CROSS JOIN texts
  WHERE texts.rowid >= value * ${ROWIDS_PER_TRANSCRIPT} AND texts.rowid < (value + 1) * ${ROWIDS_PER_TRANSCRIPT})`;
/** Scrubbing one text's words out of their pages takes as long as rewriting the index does for this many. */
const COST_OF_SCRUBBING = 150;

/**
 * What one transaction does to the full-text table, saved up for its end. FTS5 writes a segment whenever another
 * statement comes between two of its own, or a rowid is lower than the last.
 */
class TextChanges {
  private readonly dropped = new Set<number>();
  private droppedTexts = 0;
  private added: { transcript: number; place: number; texts: IndexedPart['texts'] }[] = [];

  constructor(private readonly database: Database) {}

  add(transcript: number, place: number, texts: IndexedPart['texts']): void {
    this.added.push({ transcript, place, texts });
  }

  drop(transcript: number, textCount: number): void {
    if (textCount === 0) return;
    this.dropped.add(transcript);
    this.droppedTexts += textCount;
    this.added = this.added.filter((added) => added.transcript !== transcript);
  }

  apply(): void {
    if (this.dropped.size > 0) this.dropAll();
    const add = this.database.prepare(ADD);
    for (const { transcript, place, texts } of this.added.sort((a, b) => a.transcript - b.transcript)) {
      for (const [at, [kind, text]] of texts.entries())
        add.run(transcript * ROWIDS_PER_TRANSCRIPT + (place + at) * KINDS + kind, text);
    }
  }

  /** Either way, no word of them stays in the file. */
  private dropAll(): void {
    const remaining = this.database.prepare<[], number>('SELECT total(texts) FROM cursors').pluck().get() ?? 0;
    const isRewrite = this.droppedTexts * COST_OF_SCRUBBING > remaining;
    this.database.exec(`INSERT INTO texts (texts, rank) VALUES ('secure-delete', ${Number(!isRewrite)})`);
    this.database.prepare(DROP).run(JSON.stringify([...this.dropped]));
    if (isRewrite) this.database.exec("INSERT INTO texts (texts) VALUES ('optimize')");
  }
}
