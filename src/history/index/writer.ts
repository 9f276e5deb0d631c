import type { Database, Statement } from '../../kit/sqlite.ts';
import { lazy } from '../../model/collections.ts';
import type { Cursor, Digest, Job } from './digest.ts';
import { sumsWhere } from './schema.ts';
import { TextChanges } from './texts.ts';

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
export class Writer {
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
  add(results: readonly [Job, Digest][]): boolean {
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

  private addOne({ key, transcript, cursor }: Job, digest: Digest, changes: TextChanges): boolean {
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
