// What sessions were asked and what they did, from the index. A fork is not credited with what it copied.

import type { Row } from '../inventory/row.ts';
import type { Statement } from '../kit/sqlite.ts';
import { compareText, groupBy, lazy } from '../model/collections.ts';
import type { Commit } from '../model/commits.ts';
import { SECOND } from '../model/time.ts';
import { KINDS, ROWIDS_PER_TRANSCRIPT } from '../storage/index/schema.ts';
import { fromIndexed } from '../storage/index/words.ts';
import type { Index } from './indexed.ts';

/** Something that happened in a turn. One with no time of its own has that of its session's last use. */
export interface Happening {
  row: Row;
  transcript: number;
  turn: number;
  time: number;
}

export type Write = Happening & { path: string };
export type MadeCommit = Happening & Commit & { began: number };

interface Stored {
  transcript: number;
  turn: number;
  time: number | null;
}

interface Turn extends Stored {
  place: number;
  words: number;
  request: number | null;
  copy: number;
  began: number | null;
}

/** Clocks in one transcript may differ by a rounding. */
const SLACK = SECOND;
/** Some agents date what a fork copies by the moment of copying. */
const COPYING_TIME = 5 * SECOND;

const TURN = 'SELECT turns.*, began FROM turns JOIN transcripts ON id = transcript';

export class Work {
  private readonly statements = new Map<string, Statement<unknown>>();
  private readonly verdicts = new Map<string, boolean>();
  private readonly transcriptsOf = lazy(() => groupBy(this.index.owners, ([, row]) => row.id));

  constructor(private readonly index: Index) {}

  private all<Found>(sql: string, ...parameters: unknown[]): Found[] {
    const statement = this.statements.get(sql) ?? this.index.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement.all(...parameters) as Found[];
  }

  /** Of the stored ones, those that a wanted session did itself. */
  private own<Found extends Stored>(
    stored: Found[],
    isWanted: (found: Found & Happening) => boolean,
  ): (Found & Happening)[] {
    return stored.flatMap((found) => {
      const row = this.index.owners.get(found.transcript);
      const happening = row && { ...found, row, time: found.time ?? row.session?.lastUsed ?? 0 };
      return happening && isWanted(happening) && !this.isCopied(happening) ? happening : [];
    });
  }

  /** What the user asked and did not take back. */
  prompts(since: number, isWanted: (prompt: Happening) => boolean): Happening[] {
    const stored = this.all<Stored>(
      'SELECT transcript, turn, time FROM turns WHERE NOT withdrawn AND ifnull(time >= ?, 1)',
      since,
    );
    return this.own(stored, (prompt) => isWanted(prompt) && !this.delegated().has(prompt.transcript));
  }

  /** `part` is a piece of text that each path has. */
  writes({ since = -Infinity, part = '' }, isWanted: (write: Write) => boolean): Write[] {
    const sql = 'SELECT * FROM writes WHERE ifnull(time >= ?, 1) AND instr(path, ?)';
    return this.own(this.all<Stored & { path: string }>(sql, since, part), isWanted);
  }

  commits(isWanted: (commit: MadeCommit) => boolean): MadeCommit[] {
    const sql = 'SELECT transcript, turn, ifnull(began, 0) AS began, time, hash, branch, subject FROM commits';
    return this.own(this.all<Stored & Commit & { began: number }>(sql), isWanted);
  }

  /** The user's prompt that led to something. For a sub-agent's work, that is the last one before it. */
  promptOf({ row, transcript, turn, time }: Happening): string | null {
    const [own] = this.delegated().has(transcript) ? [] : this.turnAt(transcript, turn);
    const earlier = (): Turn | undefined =>
      this.turnsOf(row.id)
        .filter((other) => !this.delegated().has(other.transcript) && (other.time ?? 0) <= time)
        .sort((a, b) => (a.time ?? 0) - (b.time ?? 0))
        .at(-1);
    const found = own ?? earlier();
    if (!found) return null;
    const rowid = found.transcript * ROWIDS_PER_TRANSCRIPT + found.place * KINDS;
    const [stored] = this.all<{ text: string }>('SELECT text FROM texts WHERE rowid = CAST(? AS INTEGER)', rowid);
    return stored ? fromIndexed(stored.text) : null;
  }

  /** The transcripts in which no person speaks. */
  private readonly delegated = lazy(() => {
    const stored = this.all<{ id: number; key: string }>('SELECT id, key FROM transcripts');
    const isDelegated = ({ key }: { key: string }): boolean => {
      const { row, transcript } = this.index.wanted.get(key) ?? {};
      return Boolean(transcript?.subagent || transcript?.aside || row?.session?.parent);
    };
    return new Set(stored.filter(isDelegated).map(({ id }) => id));
  });

  private turnAt(transcript: number, turn: number): Turn[] {
    return this.all<Turn>(`${TURN} WHERE transcript = ? AND turn = ?`, transcript, turn);
  }

  private turnsOf(session: string | null): Turn[] {
    const transcripts = this.transcriptsOf().get(session) ?? [];
    return transcripts.flatMap(([transcript]) => this.all<Turn>(`${TURN} WHERE transcript = ?`, transcript));
  }

  private isCopied({ row, transcript, turn }: Happening): boolean {
    const key = `${transcript} ${turn}`;
    const verdict =
      this.verdicts.get(key) ?? this.turnAt(transcript, turn).some((found) => this.isCopiedTurn(found, row));
    this.verdicts.set(key, verdict);
    return verdict;
  }

  private isCopiedTurn(turn: Turn, row: Row): boolean {
    const { time, began, words } = turn;
    if (turn.copy || (time !== null && began !== null && time < began - SLACK)) return true;
    const origin = row.session?.forkedFrom;
    const isFromTheStart = time === null || began === null || time - began < COPYING_TIME;
    if (origin && this.turnsOf(origin).some((it) => it.words === words && (it.time === time || isFromTheStart)))
      return true;
    return turn.request !== null && this.hasElderHolder(turn, row);
  }

  /** Whether an older session holds the turn's first request too. It may be one that has been deleted. */
  private hasElderHolder({ request, transcript, began }: Turn, row: Row): boolean {
    const sql = `SELECT id, began FROM requests JOIN transcripts ON id = transcript
      WHERE hash = ? AND id <> ? AND NOT copy AND NOT away`;
    return this.all<{ id: number; began: number | null }>(sql, request, transcript).some((holder) => {
      const other = this.index.owners.get(holder.id) ?? this.index.deleted().get(holder.id);
      if (!other || other === row || other.session?.forkedFrom === row.id) return false;
      const [theirs = Infinity, ours = 0] = [other.session?.lastUsed, row.session?.lastUsed];
      const nameOf = ({ id, instance }: Row): string => `${id} ${instance.name}`;
      return ((holder.began ?? 0) - (began ?? 0) || theirs - ours || compareText(nameOf(other), nameOf(row))) < 0;
    });
  }
}
