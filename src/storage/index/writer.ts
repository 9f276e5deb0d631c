// Makes all changes to the index.
import type { Database, Statement } from '../../kit/sqlite.ts';
import { lazy } from '../../model/collections.ts';
import type { Cursor, IndexedPart, IndexJob } from './digest.ts';
import { KINDS, ROWIDS_PER_TRANSCRIPT, sumsWhere } from './schema.ts';

type Stored = Cursor & { id: number; texts: number };

const SQL = {
  cursor: `SELECT id, revision, offset, fingerprint, state, texts
    FROM transcripts JOIN cursors ON transcript = id WHERE key = ?`,
  create: 'INSERT INTO transcripts (key) VALUES (?)',
  advance: 'UPDATE transcripts SET stamp = ?, began = ifnull(began, ?), stale = 1 WHERE id = ?',
  setCursor: `INSERT INTO cursors VALUES (@id, @revision, @offset, @fingerprint, @state, @texts, @limits)
    ON CONFLICT DO UPDATE SET (revision, offset, fingerprint, state, texts, limits) =
      (@revision, @offset, @fingerprint, @state, @texts, ifnull(@limits, limits))`,
  addRequest: 'INSERT OR REPLACE INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
  addWrite: 'INSERT INTO writes VALUES (?, ?, ?)',
  dropWrite: 'DELETE FROM writes WHERE transcript = ? AND call = ?',
  // Which of them counts a shared request may change with this transcript.
  unsettleRivals: `UPDATE transcripts SET stale = 1 WHERE id IN (
    SELECT theirs.transcript FROM requests AS ours JOIN requests AS theirs USING (hash)
    WHERE ours.transcript = @id AND theirs.transcript <> @id)`,
  setAway: 'UPDATE transcripts SET away = ?, stale = 1 WHERE id = ?',
  drop: 'DELETE FROM transcripts WHERE id = ?',
};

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
  add(results: readonly [IndexJob, IndexedPart][]): boolean {
    return this.change((texts) => results.map(([job, digest]) => this.addOne(job, digest, texts)).every(Boolean));
  }

  private change<T>(work: (texts: TextChanges) => T): T {
    const change = this.database.transaction(() => {
      const texts = new TextChanges(this.database);
      const result = work(texts);
      texts.apply();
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

  private addOne({ key, transcript, cursor }: IndexJob, digest: IndexedPart, changes: TextChanges): boolean {
    const stored = this.findCursor().get(key);
    if (stored?.revision !== cursor?.revision) return false;
    if (digest.restarts) this.drop(stored, changes);
    const { id, texts } = stored && !digest.restarts ? stored : { id: this.run('create', key), texts: 0 };

    changes.add(id, texts, digest.texts);
    for (const request of digest.requests) this.run('addRequest', id, ...request);
    for (const write of digest.writes) this.run('addWrite', id, ...write);
    for (const call of digest.failedCalls) this.run('dropWrite', id, call);
    this.run('advance', digest.finished ? transcript.stamp : null, digest.began ?? null, id);
    this.run('setCursor', { ...digest.cursor, id, texts: texts + digest.texts.length, limits: digest.limits ?? null });
    if (digest.finished && (digest.requests.length > 0 || !digest.restarts)) this.run('unsettleRivals', { id });
    return true;
  }

  /** Sums up again the requests of every transcript that a change may have touched. */
  settle(): void {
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
