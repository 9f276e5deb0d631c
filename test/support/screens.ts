// Screens for tests, typed as text.
import { columnAt, parseLines } from '../../src/model/screen.ts';

/**
 * ▮ stands where the cursor is shown, and ▯ where it is hidden. Neither takes room. Without one it is hidden, on the
 * line after the last. Styles are given as escape sequences.
 */
export function screenFrom(text, width = 80) {
  const styled = text.replace(/^\n/, '').split('\n');
  const marked = parseLines(styled).map((line) => line.text);
  const y = marked.findIndex((line) => /[▮▯]/.test(line));
  const x = y < 0 ? 0 : columnAt(marked[y], marked[y].search(/[▮▯]/));
  const lines = parseLines([...styled.map((line) => line.replace(/[▮▯]/, '')), '']);
  return { lines, width, cursor: { x, y: y < 0 ? styled.length : y, isShown: text.includes('▮') } };
}

export const dim = (text) => `\x1b[2m${text}\x1b[22m`;
export const highlighted = (text) => `\x1b[44m${text}\x1b[49m`;
