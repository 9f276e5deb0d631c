// What a person types to search, as terms. None of it ever reaches SQLite as syntax.
import { toIndexed, UNSPACED } from './index/words.ts';

export interface Term {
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

function termOf(typed: string, isPrefix: boolean): Term {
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
    match: LETTER.test(text) ? `"${toIndexed(text).replace(/["\0]/g, ' ')}"${isPrefix && endsInWord ? '*' : ''}` : null,
    // The words come before the look back, so that the engine can scan for them.
    pattern: new RegExp(
      `(?=${words[0]})${before}${words.join(isLiteral ? '\\s{1,1000}' : '[^\\p{L}\\p{N}]{1,1000}')}${after}`,
      'gu',
    ),
    isLiteral,
  };
}

/** Bare terms are prefixes, "two words" is a phrase, and -term excludes. */
export function parseQuery(typed: string): Query {
  const query: Query = { required: [], excluded: [], together: null };
  const bare: string[] = [];
  for (const [, minus, phrase, word] of typed.matchAll(TERM)) {
    const text = phrase ?? word ?? '';
    if (text.trim() === '') continue;
    (minus ? query.excluded : query.required).push(termOf(text, phrase === undefined));
    if (!minus && word) bare.push(word);
  }
  if (bare.length > 1) query.together = termOf(bare.join(' '), true);
  return query;
}

export function occursIn(term: Term, text: string): boolean {
  return fold(text).search(term.pattern) >= 0;
}
