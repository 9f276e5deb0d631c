// Tries a query again that found nothing: with word stems, then near spellings, then with some of its words alone.

import type { Row } from '../inventory/row.ts';
import type { Database } from '../kit/sqlite.ts';
import { lazy, unique } from '../model/collections.ts';
import { nearSpellings, stemOf } from './near-words.ts';
import { anyOf, fold, type Term, termOf } from './terms.ts';

export interface Match {
  rows: readonly Row[];
  terms: readonly Term[];
  /** What was changed, for the user. */
  note: string | null;
}

export interface Searched {
  rows: readonly Row[];
  /** The sessions that have a term. */
  present(term: Term): ReadonlyMap<Row, unknown>;
  /** All of them, folded. */
  titles(): string;
  database: Database;
}

interface Loosened {
  term: Term;
  change?: string;
}

const WORD = /[\p{L}\p{N}\p{M}]+/gu;
/** Each costs a pass over the index. */
const MOST_WORDS = 12;

/** Null where even that finds nothing. */
export function loosen(typed: readonly Term[], { rows, present, titles, database }: Searched): Match | null {
  const having = (term: Term): Row[] => rows.filter((row) => present(term).has(row));
  const withAll = (all: readonly Loosened[]): Row[] =>
    rows.filter((row) => all.every(({ term }) => present(term).has(row)));
  const widened = (word: string, starts: readonly string[]): Loosened => ({
    term: anyOf(
      word,
      [word, ...starts].map((start) => termOf(start, true)),
    ),
    change: `${starts.map((start) => `"${start}"`).join(' or ')} for "${word}"`,
  });

  const words = unique(typed.flatMap(({ text }) => fold(text).match(WORD) ?? [])).slice(0, MOST_WORDS);
  const plain = words.map((word) => ({ term: typed.find(({ text }) => text === word) ?? termOf(word, true) }));
  const stemmed = plain.map(({ term }): Loosened => {
    const stem = stemOf(term.text);
    const wider = stem === term.text ? null : widened(term.text, [stem]);
    return wider && having(wider.term).length > having(term).length ? wider : { term };
  });
  const respelt = lazy(() =>
    stemmed.map((loosened) => {
      const { text } = loosened.term;
      const near = having(loosened.term).length === 0 ? nearSpellings(text, database, titles()) : [];
      return near.length > 0 ? widened(text, near) : loosened;
    }),
  );
  if (words.length === 0) return null;
  const best: readonly Loosened[] = [plain, stemmed].find((all) => withAll(all).length > 0) ?? respelt();

  const found = best.filter(({ term }) => having(term).length > 0);
  const counts = rows.map((row) => found.filter(({ term }) => present(term).has(row)).length);
  const most = counts.reduce((a, b) => Math.max(a, b), 0);
  if (most === 0) return null;
  const least = most === found.length ? most : Math.ceil(most / 2);
  const missing = best.filter((it) => !found.includes(it)).map(({ term }) => `"${term.text}"`);
  const changes = found.flatMap(({ change }) => change ?? []);
  const notes = [
    ...(changes.length > 0 ? [`tried ${changes.join(', ')}`] : []),
    ...(missing.length > 0 ? [`left out ${missing.join(', ')}`] : []),
    ...(most < found.length ? ['these have only some of the words'] : []),
  ];
  return {
    rows: rows.filter((_, at) => (counts[at] ?? 0) >= least),
    terms: found.map(({ term }) => term),
    note: `no exact match: ${notes.join('; ') || 'took each word by itself'}`,
  };
}
