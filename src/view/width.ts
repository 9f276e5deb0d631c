// How many cells text takes in a terminal.
import { eastAsianWidth } from 'get-east-asian-width';
import { lazy } from '../model/collections.ts';

const PLAIN = /^[\x20-\x7e]*$/;
// Building these takes milliseconds, which a listing of plain text should not pay.
const segmenter = lazy(() => new Intl.Segmenter());
const patterns = lazy(() => ({
  invisible: /^[\p{Mn}\p{Me}\p{Cf}\p{Cc}]/u,
  emoji: /\p{Emoji_Presentation}|\p{Emoji}\uFE0F/u,
}));

/** What a reader takes for characters: a letter with its accents, or an emoji of several parts. */
function graphemes(text: string): string[] {
  return PLAIN.test(text) ? [...text] : Array.from(segmenter().segment(text), ({ segment }) => segment);
}

function graphemeWidth(grapheme: string): number {
  if (PLAIN.test(grapheme)) return grapheme.length;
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
  if (keep === 'start') return fitting(graphemes(text), room).join('') + mark;
  return mark + fitting(graphemes(text).reverse(), room).reverse().join('');
}

export function pad(text: string, width: number, align: 'left' | 'right' = 'left'): string {
  const padding = ' '.repeat(Math.max(0, width - widthOf(text)));
  return align === 'left' ? text + padding : padding + text;
}
