// Turns what a person types into search terms, and shows where they match. None of it reaches SQLite as syntax.

import { oneLine } from '../model/text.ts';
import { toIndexed, UNSPACED } from '../storage/index/words.ts';

export interface Term {
  /** As it was typed, without quotes. */
  text: string;
  /** For FTS5. Null for a term of punctuation alone, which the index cannot find. */
  match: string | null;
  /** Finds the term in folded text. */
  pattern: RegExp;
  /** The index ignores punctuation, so its hits for such a term must be checked against the pattern. */
  isLiteral: boolean;
}

export interface Query {
  required: Term[];
  excluded: Term[];
  /** The bare words side by side, which ranks a session higher. */
  together: Term | null;
}

const TERM = /(-?)(?:"([^"]*)"?|(\S+))/g;
const LETTER = /[\p{L}\p{N}]/u;
const SPACED_LETTER = `(?![${UNSPACED}])[\\p{L}\\p{N}]`;
const ACCENTED = /[\u00c0-\u024f\u1e00-\u1eff]/g;

/** Lower case, without Latin accents, and with every character still in its place. */
export function fold(text: string): string {
  return text.replace(ACCENTED, (letter) => letter.normalize('NFD').charAt(0)).toLowerCase();
}

export function termOf(typed: string, isPrefix: boolean): Term {
  const text = typed.normalize().trim().replace(/\s+/g, ' ');
  const isLiteral = /[^\p{L}\p{N}\p{M} ]/u.test(text);
  const isSpaced = (edge: string): boolean => new RegExp(edge, 'u').test(text);
  const endsInWord = isSpaced(`${SPACED_LETTER}$`);
  const words = fold(text)
    .split(' ')
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'));
  const before = isSpaced(`^${SPACED_LETTER}`) ? `(?<!${SPACED_LETTER})` : '';
  const after = endsInWord ? (isPrefix ? `(?:${SPACED_LETTER}){0,1000}` : `(?!${SPACED_LETTER})`) : '';
  return {
    text,
    match: LETTER.test(text) ? `"${toIndexed(text).replace(/["\0]/g, ' ')}"${isPrefix && endsInWord ? '*' : ''}` : null,
    // The words come before the look back, so that the engine can scan for them.
    pattern: new RegExp(
      `(?=${words[0]})${before}${words.join(isLiteral ? '\\s{1,1000}' : '[^\\p{L}\\p{N}]{1,1000}')}${after}`,
      'gu',
    ),
    isLiteral,
  };
}

/** A term that any of these plain words satisfies. */
export function anyOf(text: string, terms: readonly Term[]): Term {
  const pattern = new RegExp(terms.map((term) => term.pattern.source).join('|'), 'gu');
  return { text, match: terms.map(({ match }) => match).join(' OR '), pattern, isLiteral: false };
}

const SHORTEST_HASH = 7;
const LONGEST_SHORT_HASH = 12;
const LONG_HASH = /^(?=.*[a-f])[0-9a-f]{8,64}$/i;

/** git prints only the start of a new commit's hash, so that is all that its session has. */
function hashTerm(hash: string): Term {
  const count = Math.min(hash.length, LONGEST_SHORT_HASH + 1) - SHORTEST_HASH;
  const starts = Array.from({ length: count }, (_, more) => termOf(hash.slice(0, SHORTEST_HASH + more), false));
  return anyOf(hash, [termOf(hash, true), ...starts]);
}

/** Bare terms are prefixes, "two words" is a phrase, and -term excludes. */
export function parseQuery(typed: string): Query {
  const query: Query = { required: [], excluded: [], together: null };
  const bare: string[] = [];
  for (const [, minus, phrase, word] of typed.matchAll(TERM)) {
    const text = phrase ?? word ?? '';
    if (text.trim() === '') continue;
    (minus ? query.excluded : query.required).push(
      LONG_HASH.test(text) ? hashTerm(text) : termOf(text, phrase === undefined),
    );
    if (!minus && word) bare.push(word);
  }
  if (bare.length > 1) query.together = termOf(bare.join(' '), true);
  return query;
}

export function occursIn(term: Term, text: string): boolean {
  return fold(text).search(term.pattern) >= 0;
}

/** A piece of text around a match, on one line. */
export interface Snippet {
  source: string;
  /** Plain and matching text by turns, beginning with plain. */
  parts: string[];
}

const BEFORE = 30;
const AFTER = 130;

export function snippetOf(source: string, whole: string, terms: readonly Term[]): Snippet {
  const folded = fold(whole);
  const places = terms.map(({ pattern }) => folded.search(pattern)).filter((place) => place >= 0);
  const first = places.length > 0 ? Math.min(...places) : 0;
  const [start, end] = [Math.max(0, first - BEFORE), first + AFTER];
  // An edge that falls inside a word, or inside a character, takes the rest of that with it.
  const lead =
    start > 0 ? `…${whole.slice(start, first).replace(/^(\S*\s|[\udc00-\udfff])/, '')}` : whole.slice(0, first);
  const rest =
    end < whole.length
      ? `${whole.slice(first, end).replace(/(\s\S{0,20}|[\ud800-\udbff])$/, '')}…`
      : whole.slice(first);
  return { source, parts: splitAtMatches(oneLine(lead + rest), terms) };
}

export function splitAtMatches(text: string, terms: readonly Term[]): string[] {
  const matches = terms.flatMap(({ pattern }) => [...fold(text).matchAll(pattern)]).sort((a, b) => a.index - b.index);
  const parts: string[] = [];
  let reached = 0;
  for (const { index, 0: found } of matches) {
    if (index < reached) continue;
    parts.push(text.slice(reached, index), text.slice(index, index + found.length));
    reached = index + found.length;
  }
  return [...parts, text.slice(reached)];
}
