// How many cells text takes in a terminal.
import { eastAsianWidth } from 'get-east-asian-width';
import { lazy } from '../model/collections.ts';

/** One cell for each code unit: ASCII, and the marks, rules and bars that we draw with. */
const PLAIN = /^[\x20-\x7e\xb7\u2026\u2500-\u259f]*$/;
/** Common letters and marks that never join a neighbour: European, punctuation, box drawing, kana, Han and Hangul. */
const UNJOINED =
  /^[\x20-\x7e\xb0-\u02ff\u0370-\u0482\u2010-\u2027\u2500-\u259f\u25b8\u25be\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3]*$/;
// Building these takes milliseconds, which a listing of plain text should not pay.
const segmenter = lazy(() => new Intl.Segmenter());
const patterns = lazy(() => ({
  invisible: /^[\p{Mn}\p{Me}\p{Cf}\p{Cc}]/u,
  emoji: /\p{Emoji_Presentation}|\p{Emoji}\uFE0F/u,
}));

/** What a reader takes for characters: a letter with its accents, or an emoji of several parts. */
function graphemes(text: string): string[] {
  return UNJOINED.test(text) ? [...text] : Array.from(segmenter().segment(text), ({ segment }) => segment);
}

function graphemeWidth(grapheme: string): number {
  if (UNJOINED.test(grapheme)) return eastAsianWidth(grapheme.charCodeAt(0));
  const { invisible, emoji } = patterns();
  if (emoji.test(grapheme)) return 2;
  return [...grapheme.normalize()].reduce(
    (width, char) => width + (invisible.test(char) ? 0 : eastAsianWidth(char.codePointAt(0) ?? 0)),
    0,
  );
}

export function widthOf(text: string): number {
  return PLAIN.test(text)
    ? text.length
    : graphemes(text).reduce((width, grapheme) => width + graphemeWidth(grapheme), 0);
}

/** The most of these characters that fits. */
function fitting(characters: readonly string[], width: number): string[] {
  let used = 0;
  const overflow = characters.findIndex((character) => {
    used += graphemeWidth(character);
    return used > width;
  });
  return characters.slice(0, overflow < 0 ? undefined : overflow);
}

/** Shortens text to `width` cells, with `mark` in place of what is cut. */
export function cut(text: string, width: number, keep: 'start' | 'end', mark: string): string {
  if (widthOf(text) <= width) return text;
  const room = width - widthOf(mark);
  if (room < 0) return '';
  if (PLAIN.test(text)) return keep === 'start' ? text.slice(0, room) + mark : mark + text.slice(text.length - room);
  if (keep === 'start') return fitting(graphemes(text), room).join('') + mark;
  return mark + fitting(graphemes(text).reverse(), room).reverse().join('');
}

export function pad(text: string, width: number, align: 'left' | 'right' = 'left'): string {
  const padding = ' '.repeat(Math.max(0, width - widthOf(text)));
  return align === 'left' ? text + padding : padding + text;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are our own colours
const STYLE_CODE = /(\x1b\[[\d;]*m)/;

/** Cuts or pads a line that is painted already to exactly `width` cells. */
export function fitPainted(line: string, width: number, mark: string): string {
  const parts = line.split(STYLE_CODE);
  const whole = widthOf(parts.filter((_, at) => at % 2 === 0).join(''));
  if (whole <= width) return line + ' '.repeat(width - whole);
  const ending = cut(mark, width, 'start', '');
  let room = width - widthOf(ending);
  let isFull = false;
  const kept = parts.map((part, at) => {
    if (at % 2 === 1) return part;
    const text = isFull ? '' : cut(part, room, 'start', '');
    isFull ||= text !== part;
    room -= widthOf(text);
    return text;
  });
  return kept.join('') + ending + ' '.repeat(room);
}

/** The segmenter's time grows with the square of a text's length, so a word is taken in pieces of at most this. */
const WORDS = /\S{1,500} *| +|\s/gu;

/** Breaks one line into several of at most `width` cells, between words where it can. */
export function wrap(text: string, width: number): string[] {
  if (text.length <= width && widthOf(text) <= width) return [text];
  const lines: string[] = [];
  let [line, used] = ['', 0];
  for (const word of text.match(WORDS) ?? []) {
    for (const piece of widthOf(word.trimEnd()) > width ? graphemes(word) : [word]) {
      if (used > 0 && used + widthOf(piece.trimEnd()) > width) {
        lines.push(line.trimEnd());
        [line, used] = ['', 0];
      }
      line += piece;
      used += widthOf(piece);
    }
  }
  return [...lines, line.trimEnd()];
}
