import type { Database } from '../../kit/sqlite.ts';
import type { Digest } from './digest.ts';
import { KINDS, ROWIDS_PER_TRANSCRIPT } from './schema.ts';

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
export class TextChanges {
  private readonly dropped = new Set<number>();
  private droppedTexts = 0;
  private added: { transcript: number; place: number; texts: Digest['texts'] }[] = [];

  constructor(private readonly database: Database) {}

  add(transcript: number, place: number, texts: Digest['texts']): void {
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
