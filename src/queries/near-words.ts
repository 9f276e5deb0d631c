// For a word that finds nothing: its stem, and the indexed words that it may be a misspelling of.

import { stemmer } from 'stemmer';
import type { Database } from '../kit/sqlite.ts';
import { unique } from '../model/collections.ts';
import { editDistance } from '../model/text.ts';

const LETTERS = [...'abcdefghijklmnopqrstuvwxyz'];
const SHORTEST = 4;
const LONGEST = 40;
/** From this length on, a word may have two slips. */
const LONG = 7;
const MOST_SPELLINGS = 3;
const START = 3;

/** How all forms of an English word begin: `drift` for `drifting`, and `stud` for `studies`. */
export function stemOf(word: string): string {
  const stem = /^[a-z]+$/.test(word) ? stemmer(word).replace(/i$/, '') : word;
  const shared = [...stem].findIndex((letter, at) => letter !== word[at]);
  const start = shared < 0 ? stem : stem.slice(0, shared);
  return start.length >= SHORTEST - 1 ? start : word;
}

function slipsInStartOf(word: string): string[] {
  return [...word.slice(0, START)].flatMap((_, at) => {
    const [start, rest] = [word.slice(0, at), word.slice(at)];
    const swapped = start + rest.charAt(1) + rest.charAt(0) + rest.slice(2);
    return [
      start + rest.slice(1),
      swapped,
      ...LETTERS.flatMap((it) => [start + it + rest, start + it + rest.slice(1)]),
    ];
  });
}

/**
 * The nearest first, and among those the most used. To list the index's words is to read all of it, so only those with
 * the same start are listed. Each word with one slip in that start is looked up.
 */
export function nearSpellings(word: string, database: Database, titles: string): string[] {
  if (word.length < SHORTEST || word.length > LONGEST || !/^\p{L}+$/u.test(word)) return [];
  database.exec('CREATE VIRTUAL TABLE IF NOT EXISTS temp.vocabulary USING fts5vocab (main, texts, row)');
  const between = database
    .prepare<string[], [string, number]>('SELECT term, doc FROM vocabulary WHERE term >= ? AND term <= ?')
    .raw();
  const mostSlips = word.length >= LONG ? 2 : 1;
  const nearest = (candidates: [string, number][]): string[] => {
    const near = candidates
      .filter(([other]) => other !== word && Math.abs(other.length - word.length) <= mostSlips)
      .map(([other, uses]) => ({ other, uses, slips: editDistance(word, other) }))
      .filter(({ slips }) => slips <= mostSlips)
      .sort((a, b) => a.slips - b.slips || b.uses - a.uses);
    return unique(near.filter(({ slips }) => slips === near[0]?.slips).map(({ other }) => other)).slice(
      0,
      MOST_SPELLINGS,
    );
  };
  // Titles are not in the index.
  const alike = new RegExp(`(?=${[...word][0]})(?<!\\p{L})\\p{L}+`, 'gu');
  const others = unique(titles.match(alike) ?? []).map((other): [string, number] => [other, 1]);
  const slipped = unique(slipsInStartOf(word)).flatMap((other) => between.all(other, other));
  const start = word.slice(0, START);
  return nearest([...others, ...slipped, ...between.all(start, `${start}\u{10ffff}`)]);
}
