import { redact } from './redact.ts';

const TITLE_LENGTH = 80;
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

/** The first `length` characters, never half of one. */
export function firstCharacters(text: string, length: number): string {
  const start = text.slice(0, length);
  return /[\ud800-\udbff]/.test(start) ? [...text.slice(0, 2 * length)].slice(0, length).join('') : start;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').replace(CONTROLS, '').replace(/ {2,}/g, ' ').trim();
}

export function toTitle(text: string): string | undefined {
  const title = firstCharacters(redact(oneLine(text.trimStart().slice(0, TITLE_SOURCE_LENGTH))), TITLE_LENGTH);
  return title.trimEnd() || undefined;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}
