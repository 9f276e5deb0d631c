// Makes text from outside safe and short enough to show.
import { redact, redactName } from './redact.ts';

const TITLE_LENGTH = 80;
const LABEL_LENGTH = 256;
/** Far enough past the title's end that a secret crossing it is still recognised. */
const TITLE_SOURCE_LENGTH = 4096;

const BIDI_MARKS = '\\u061c\\u200e\\u200f\\u202a-\\u202e\\u2066-\\u2069';
/** What a terminal would act on and not show, other than the C0 controls. For a character class. */
export const HIGH_CONTROLS = `\\u007f-\\u009f\\u2028\\u2029${BIDI_MARKS}`;
const CONTROLS = new RegExp(`[\\u0000-\\u001f${HIGH_CONTROLS}]`, 'g');

/** Makes text safe for one line of a terminal. Each control character becomes a visible one. */
export function printable(text: string): string {
  return text.replace(CONTROLS, '?');
}

const CONTROLS_BUT_LAYOUT = new RegExp(`[\\u0000-\\u0008\\u000b-\\u001f${HIGH_CONTROLS}]`, 'g');
// biome-ignore lint/suspicious/noControlCharactersInRegex: tools colour their output
const COLOUR_CODES = /\x1b\[[\d;]*[mK]/g;

/** Makes text of several lines safe for a terminal. Newlines and tabs stay, and other controls go. */
export function printableLines(text: string): string {
  if (text.search(CONTROLS_BUT_LAYOUT) < 0) return text;
  return text
    .replace(COLOUR_CODES, '')
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(CONTROLS_BUT_LAYOUT, '');
}

const GAP_MARK = ' [...] ';

/** At most `length` characters: the start and the end, with a mark for the middle. */
export function abridge(text: string, length: number): string {
  if (text.length <= length) return text;
  const room = length - GAP_MARK.length;
  if (room < 2) return '';
  const start = text.slice(0, Math.ceil(room / 2)).replace(/[\ud800-\udbff]$/, '');
  return start + GAP_MARK + text.slice(-Math.floor(room / 2)).replace(/^[\udc00-\udfff]/, '');
}

/** The first `length` characters, never half of one. */
export function firstCharacters(text: string, length: number): string {
  const start = text.slice(0, length);
  return /[\ud800-\udbff]/.test(start) ? [...text.slice(0, 2 * length)].slice(0, length).join('') : start;
}

export function oneLine(text: string): string {
  return text
    .replace(/[^\S ]/g, ' ')
    .replace(CONTROLS, '')
    .replace(/ {2,}/g, ' ')
    .trim();
}

function shortLine(text: string, length: number, hide = redact): string | undefined {
  const line = firstCharacters(hide(oneLine(text.trimStart().slice(0, TITLE_SOURCE_LENGTH))), length);
  return line.trimEnd() || undefined;
}

export function toTitle(text: string): string | undefined {
  return shortLine(text, TITLE_LENGTH);
}

/** The title of a session that the user has named. */
export function titleFromName(name: string): string | undefined {
  return shortLine(name, TITLE_LENGTH, redactName);
}

/** A name from a store, such as a model's or a branch's, made fit to be cached and shown. */
export function toLabel(text: string | undefined): string | undefined {
  return text && shortLine(text, LABEL_LENGTH);
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** A 32-bit FNV hash, for naming caches. node:zlib and node:crypto take milliseconds to load. */
export function quickHash(text: string): number {
  return new TextEncoder().encode(text).reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193) >>> 0, 0x811c9dc5);
}

/** Text that can be shown or handed on. Controls go first, since one could hide a secret from the patterns. */
export function cleanText(text: string): string {
  return redact(printableLines(text));
}

/** The candidate that a mistyped word most likely means, if any is near enough. */
export function closest(word: string, candidates: readonly string[]): string | undefined {
  const slips = (candidate: string): number =>
    word.length > 2 && candidate.startsWith(word) ? 1 : editDistance(word, candidate);
  const [best] = candidates.toSorted((a, b) => slips(a) - slips(b));
  return best !== undefined && slips(best) <= (word.length > 4 ? 2 : 1) ? best : undefined;
}

/** How many characters must be added, dropped, replaced or swapped with a neighbour. */
export function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, at) => at)];
  const cell = (i: number, j: number): number => rows[i]?.[j] ?? Infinity;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? cell(i - 2, j - 2) + 1 : Infinity;
      row.push(
        Math.min(cell(i - 1, j) + 1, cell(i, j - 1) + 1, cell(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]), swapped),
      );
    }
  }
  return cell(a.length, b.length);
}
