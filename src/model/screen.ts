// What a terminal shows: its text, how each character looks, and where the cursor is.
import { eastAsianWidth } from 'get-east-asian-width';

/** As much of a character's style as tells a hint from a draft, or the selected button from the others. */
export interface Look {
  dim: boolean;
  inverse: boolean;
  /** Each is the colour's code, or nothing for the terminal's own. */
  colour: string;
  background: string;
}

export interface ScreenLine {
  text: string;
  /** One for each UTF-16 unit of the text. */
  looks: readonly Look[];
}

export interface Screen {
  lines: readonly ScreenLine[];
  width: number;
  cursor: { x: number; y: number; isShown: boolean };
}

const PLAIN: Look = { dim: false, inverse: false, colour: '', background: '' };
// biome-ignore lint/suspicious/noControlCharactersInRegex: styles, links and the switch to line drawing
const ESCAPE = /\x1b\[([\d;:]*)m|\x1b\].*?(?:\x1b\\|\x07)|[\x0e\x0f]/;
/** One setting of a style. A colour takes two or four further numbers. */
const SETTING = /[345]8;(?:5;\d+|2(?:;\d+){3})|[\d:]+/g;

function restyled(before: Look, settings: string): Look {
  const look = { ...before };
  for (const code of settings.match(SETTING) ?? ['0']) {
    if (code === '0') Object.assign(look, PLAIN);
    else if (code === '2' || code === '22') look.dim = code === '2';
    else if (code === '7' || code === '27') look.inverse = code === '7';
    else if (/^[39]\d/.test(code)) look.colour = code === '39' ? '' : code;
    else if (/^(4|10)\d/.test(code)) look.background = code === '49' ? '' : code;
  }
  return look;
}

/** Parses lines with their escape sequences. A style lasts from one line into the next. */
export function parseLines(styled: readonly string[]): ScreenLine[] {
  let look = PLAIN;
  return styled.map((line) => {
    const parsed = { text: '', looks: [] as Look[] };
    for (const [at, part] of line.split(ESCAPE).entries()) {
      if (at % 2 === 0) parsed.text += part;
      else if (part !== undefined) look = restyled(look, part);
      while (parsed.looks.length < parsed.text.length) parsed.looks.push(look);
    }
    return parsed;
  });
}

const NO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/u;
const widthOf = (char: string): number => (NO_WIDTH.test(char) ? 0 : eastAsianWidth(char.codePointAt(0) ?? 0));

/** The column at which the character with this index stands. Past its end, a line is spaces. */
export function columnAt(text: string, index: number): number {
  return Array.from(text.padEnd(index).slice(0, index), widthOf).reduce((a, b) => a + b, 0);
}

function indexAt(text: string, column: number): number {
  let [index, reached] = [0, 0];
  for (const char of text) {
    reached += widthOf(char);
    if (reached > column) break;
    index += char.length;
  }
  return index;
}

/** The part of a screen from one corner up to, but without, the other. */
export function crop({ lines, cursor }: Screen, [left, top]: Corner, [right, bottom]: Corner): Screen {
  return {
    lines: lines.slice(top, bottom).map(({ text, looks }) => {
      const [from, to] = [indexAt(text, left), indexAt(text, right)];
      return { text: text.slice(from, to), looks: looks.slice(from, to) };
    }),
    width: right - left,
    cursor: { ...cursor, x: cursor.x - left, y: cursor.y - top },
  };
}

type Corner = [x: number, y: number];

/** A screen's text, without the blank lines at its end. What `blanked` matches becomes spaces. */
export function textOf({ lines }: Screen, blanked?: RegExp): string[] {
  const all = blanked && new RegExp(blanked, `${blanked.flags}g`);
  const texts = lines.map(({ text }) => (all ? text.replace(all, (it) => ' '.repeat(it.length)) : text).trimEnd());
  return texts.slice(0, texts.findLastIndex(Boolean) + 1);
}

/** Lines as one, so that it does not matter where they were wrapped. */
export const unwrapped = (lines: readonly string[]): string => lines.join(' ').replace(/\s+/g, ' ').trim();

export const matchesAll = (pattern: RegExp, text: string): boolean =>
  new RegExp(`^(?:${pattern.source})$`, pattern.flags.replace('m', '')).test(text);

export const squeezed = (text: string): string => text.replace(/\s/g, '');
