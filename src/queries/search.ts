// Finds sessions by what was said in them. A session matches when each term is somewhere in it.

import { basename } from 'node:path';
import { type Row, viewOf } from '../inventory/row.ts';
import { activityTime } from '../inventory/select.ts';
import { compareText, groupBy, lazy, memoEach, sum, unique } from '../model/collections.ts';
import { UsageError } from '../model/errors.ts';
import { abbreviateHome, isWithin } from '../model/paths.ts';
import type { Selection } from '../model/selection.ts';
import { idMatches } from '../model/session.ts';
import type { SessionView } from '../model/view.ts';
import { KINDS, ROWIDS_PER_TRANSCRIPT, TEXT_KINDS, TEXTS_PER_TRANSCRIPT } from '../storage/index/schema.ts';
import { fromIndexed } from '../storage/index/words.ts';
import type { Index } from './indexed.ts';
import type { Match } from './loosen.ts';
import { type Answer, answerOf, type Reader } from './reader.ts';
import { fold, occursIn, parseQuery, type Snippet, snippetOf, type Term } from './terms.ts';

export interface Hit {
  session: SessionView;
  snippets: Snippet[];
}

/** The absolute spellings of a file, and the ending to try if no session wrote those. */
export interface WantedFile {
  paths: string[];
  ending?: string;
}

export interface SearchRequest {
  /** As it was typed. */
  text: string;
  /** One that the session wrote. */
  file?: WantedFile;
  selection: Selection;
  limit: number;
  archived?: boolean;
  /** Whether a query that finds nothing is tried again, more loosely. */
  fuzzy?: boolean;
  /** Whether a term also finds a session by its id or its folder. */
  byPlace?: boolean;
}

export interface Hits {
  hits: Hit[];
  /** How many there are without the limit. */
  total: number;
  /** What was changed to find them, if anything was. */
  loosened: string | null;
}

/** How much of a term one session has, and its text that is most worth showing. */
interface Presence {
  weight: number;
  best: { rowid: number; kind: number } | null;
}

const TITLE_WEIGHT = 12;
/** A prompt counts three, a reply two, and anything of a tool one. */
const WEIGHT = `max(1, 3 - rowid % ${KINDS})`;
const SNIPPETS = 3;
/** Worth more than any number of mentions. */
const PRESENT = 100;

export async function searchSessions(reader: Reader, search: SearchRequest): Promise<Answer<Hits>> {
  const query = parseQuery(search.text);
  if (query.required.length === 0 && !search.file) throw new UsageError('give a word to search for, or a file');
  const loosen = search.fuzzy ? (await import('./loosen.ts')).loosen : null;
  return reader.withIndex(search.selection, { archived: search.archived }, (index, choice) => {
    const isAbout = (term: Term, row: Row): boolean =>
      foldedTitlesOf(row).search(term.pattern) >= 0 ||
      (search.byPlace === true && isPlaceOf(term, row, reader.workspace.places.home));
    const present = memoEach((term: Term) =>
      presenceOf(
        term,
        index,
        choice.rows.filter((row) => isAbout(term, row)),
      ),
    );
    const written = search.file && writersOf(search.file, index);
    const allowed = choice.rows.filter(
      (row) => (written?.has(row) ?? true) && !query.excluded.some((term) => present(term).has(row)),
    );
    const rows = allowed.filter((row) => query.required.every((term) => present(term).has(row)));
    const titles = lazy(() => allowed.map(foldedTitlesOf).join(' '));
    const loose =
      rows.length === 0 && loosen?.(query.required, { rows: allowed, present, titles, database: index.database });
    const match = loose || { rows, terms: query.required, note: null };
    const evidence = [...(query.together?.match && !loose ? [query.together] : []), ...match.terms].map(present);
    return answerOf(choice, rank(index, match, { evidence, written, among: choice.rows.length }, search.limit));
  });
}

interface Grounds {
  evidence: readonly Map<Row, Presence>[];
  written: Map<Row | undefined, string[]> | undefined;
  /** How many sessions were searched. */
  among: number;
}

function rank(index: Index, { rows, terms, note }: Match, { evidence, written, among }: Grounds, limit: number): Hits {
  const rarity = (found: Map<Row, Presence>): number => Math.log1p(among / Math.max(1, found.size));
  // A rare term says more than a common one, and a tenth mention less than the first. Of partial matches, the
  // fullest come first.
  const scoreOf = (row: Row): number =>
    sum(evidence, (found) =>
      found.has(row) ? (Math.log1p(found.get(row)?.weight ?? 0) + (note ? PRESENT : 0)) * rarity(found) : 0,
    );
  const ranked = rows
    .map((row) => ({ row, score: scoreOf(row) }))
    .sort(
      (a, b) =>
        b.score - a.score || activityTime(b.row) - activityTime(a.row) || compareText(a.row.id ?? '', b.row.id ?? ''),
    );

  const textAt = index.database
    .prepare<[number], string>('SELECT text FROM texts WHERE rowid = CAST(? AS INTEGER)')
    .pluck();
  const hits = ranked.slice(0, limit).map(({ row }) => {
    const rowids = unique(evidence.flatMap((found) => found.get(row)?.best?.rowid ?? []));
    const snippets = [
      ...(written?.get(row) ?? []).map((path) => ({ source: 'wrote', parts: ['', path, ''] })),
      ...rowids.map((rowid) => snippetOf(TEXT_KINDS[rowid % KINDS] ?? '', fromIndexed(textAt.get(rowid) ?? ''), terms)),
    ];
    return {
      session: viewOf(row),
      snippets: snippets.length > 0 ? snippets.slice(0, SNIPPETS) : [snippetOf('title', titlesOf(row), terms)],
    };
  });
  return { hits, total: ranked.length, loosened: note };
}

/** A renamed session is still found by the title that its agent shows. */
function titlesOf({ title, session }: Row): string {
  return session?.title && session.title !== title ? `${title} (${session.title})` : (title ?? '');
}

const foldedTitlesOf = memoEach((row: Row) => fold(titlesOf(row)));

const SHORTEST_ID = 4;

/** A bare word has to be a folder's whole name, since most sessions are somewhere under `src` or `home`. */
function isPlaceOf({ text }: Term, { id, cwd, repo }: Row, home: string): boolean {
  if (id !== null && text.length >= SHORTEST_ID && idMatches(id, text)) return true;
  const isMeant = (path: string): boolean =>
    text.includes('/')
      ? [path, abbreviateHome(path, home)].some((spelling) => `${spelling}/`.includes(text))
      : basename(path).toLowerCase() === text.toLowerCase();
  return [cwd, repo].some((path) => path !== null && isMeant(path));
}

/** `titled` are the rows that have the term outside their conversation. */
function presenceOf(term: Term, { database, owners }: Index, titled: readonly Row[]): Map<Row, Presence> {
  database.function('has_term', (text) => Number(occursIn(term, fromIndexed(String(text)))));
  const conditions = [
    ...(term.match ? ['texts MATCH ?'] : []),
    ...(term.isLiteral || !term.match ? ['has_term(text)'] : []),
  ];
  const sql = `SELECT rowid / ${ROWIDS_PER_TRANSCRIPT}, sum(${WEIGHT}),
      min(rowid % ${KINDS} * ${TEXTS_PER_TRANSCRIPT} + rowid % ${ROWIDS_PER_TRANSCRIPT} / ${KINDS})
    FROM texts WHERE ${conditions.join(' AND ')} GROUP BY 1`;

  const found = new Map<Row, Presence>();
  // Titles are not in the index, since a rename changes no transcript.
  for (const row of titled) found.set(row, { weight: TITLE_WEIGHT, best: null });
  for (const [transcript, weight, first] of database
    .prepare<unknown[], [number, number, number]>(sql)
    .raw()
    .all(term.match ?? [])) {
    const row = owners.get(transcript);
    if (!row) continue;
    const kind = Math.floor(first / TEXTS_PER_TRANSCRIPT);
    const rowid = transcript * ROWIDS_PER_TRANSCRIPT + (first % TEXTS_PER_TRANSCRIPT) * KINDS + kind;
    const before = found.get(row);
    found.set(row, {
      weight: weight + (before?.weight ?? 0),
      best: before?.best && before.best.kind <= kind ? before.best : { rowid, kind },
    });
  }
  return found;
}

function writersOf({ paths, ending }: WantedFile, { database, owners }: Index): Map<Row | undefined, string[]> {
  const all = database
    .prepare<[], { transcript: number; path: string }>('SELECT DISTINCT transcript, path FROM writes ORDER BY path')
    .all();
  const exact = all.filter(({ path }) => paths.some((wanted) => isWithin(path, wanted)));
  const writes = exact.length > 0 || !ending ? exact : all.filter(({ path }) => `/${path}`.endsWith(`/${ending}`));
  const byRow = groupBy(writes, ({ transcript }) => owners.get(transcript));
  return new Map(Array.from(byRow, ([row, own]) => [row, unique(own.map(({ path }) => path))]));
}
