import { oneLine } from '../model/text.ts';
import { fold, type Term } from './query.ts';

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

function splitAtMatches(text: string, terms: readonly Term[]): string[] {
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
