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

/** How all forms of an English word begin: `drift` for `drifting`, and `stud` for `studies`. */
export function stemOf(word: string): string {
  const stem = /^[a-z]+$/.test(word) ? stemmer(word).replace(/i$/, '') : word;
  const shared = [...stem].findIndex((letter, at) => letter !== word[at]);
  const start = shared < 0 ? stem : stem.slice(0, shared);
  return start.length >= SHORTEST - 1 ? start : word;
}

function oneSlipFrom(word: string): string[] {
  return [...word, ''].flatMap((_, at) => {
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
 * The nearest first, and among those the most used. To list the index's words is to read all of it, so each word one
 * slip away is looked up. For two slips, only those with the same beginning are listed.
 */
export function nearSpellings(word: string, database: Database, otherWords: Iterable<string>): string[] {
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
  const others = Array.from(otherWords, (other): [string, number] => [other, 1]);
  const slipped = unique(oneSlipFrom(word)).flatMap((other) => between.all(other, other));
  const start = word.slice(0, 3);
  return nearest([...others, ...(slipped.length > 0 ? slipped : between.all(start, `${start}\u{10ffff}`))]);
}
