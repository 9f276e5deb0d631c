// Finds the dialog that an agent's screen ends with, by the shapes that its handler describes.
import { asText, parseJson } from '../../kit/json.ts';
import type { DialogShape, Keys, Terminal } from '../../kit/terminal.ts';
import type { Option } from '../../model/question.ts';
import { columnAt, crop, matchesAll, type Screen, squeezed, textOf, unwrapped } from '../../model/screen.ts';
import { findOptions, type OptionsFound } from './options.ts';

export interface Dialog {
  shape: DialogShape;
  /** Its subject or else its body, split where the screen leaves something out. It is whole if it is one piece. */
  pieces: string[];
  /** An option without `keys` is picked by selecting it and pressing Enter. */
  options: (Option & { keys?: Keys })[];
  selected: number | null;
  /** True while a text field in it has the keyboard. */
  isTyping: boolean;
  /** The same in two looks at one dialog, wherever its lines wrap and whichever option is selected. */
  fingerprint: string;
}

const DRAWING = /[\u2500-\u259f]/g;
const HIGHEST_DIGIT = 9;

export function findDialog(screen: Screen, { dialogs = [], frame }: Terminal): Dialog | null {
  for (const shape of dialogs) {
    const part = shape.box ? insideBox(screen, shape.box) : screen;
    const dialog = part && readAs(shape, part, frame);
    if (dialog) return dialog;
  }
  return null;
}

/** The first box, since whatever is inside one may look like another. */
function insideBox(screen: Screen, border: RegExp): Screen | null {
  const top = screen.lines.findIndex(({ text }) => border.test(text));
  const line = screen.lines[top]?.text ?? '';
  const found = border.exec(line);
  if (!found) return null;
  const [left, right] = [columnAt(line, found.index), columnAt(line, found.index + found[0].length)];
  const column = crop(screen, [left, top], [right, Infinity]);
  const bottom = column.lines.findIndex(({ text }) => /^[╰└╚┗]/.test(text));
  return crop(column, [0, 0], [column.width, bottom < 0 ? Infinity : bottom]);
}

function readAs(shape: DialogShape, screen: Screen, frame: RegExp | undefined): Dialog | null {
  const lines = textOf(screen, frame);
  const found = findOptions(lines, shape, screen);
  if (!found || !matchesAll(shape.foot, unwrapped(found.foot))) return null;
  const top = textOf(screen).findLastIndex((line, y) => y < found.start && shape.top.test(line));
  const body = lines.slice(shape.titled && top >= 0 ? top : top + 1, found.start);
  if (shape.asks && !shape.asks.test(unwrapped(body))) return null;
  const pieces = piecesOf(shape, body.join('\n'), top < 0, screen.width);
  const options = optionsOf(shape, found);
  // A menu can look much like a request, but has no option that allows or refuses.
  if (!pieces || (shape.kind === 'permission' && options.every(({ means }) => means === null))) return null;

  const { x, y, isShown } = screen.cursor;
  const showsField = shape.typing?.test(unwrapped(lines.slice(found.start))) ?? false;
  const isOffMark = shape.cursor === 'on mark' && (found.mark?.x !== x || found.mark.y !== y);
  return {
    shape,
    pieces,
    options,
    selected: found.selected,
    isTyping: isOffMark || showsField || (shape.cursor === 'hidden' && isShown),
    fingerprint: squeezed([...body, ...found.labels].join('').replace(DRAWING, '')),
  };
}

function piecesOf(
  { subject, quoted, gap = /…/, scrolls }: DialogShape,
  body: string,
  hasLostTop: boolean,
  width: number,
): string[] | null {
  const shown = subject ? subject.exec(body)?.[1] : body;
  if (shown === undefined) return null;
  if (quoted) return hasLostTop ? null : unquoted(shown, body, width);
  const lines = shown.split('\n').filter((line) => (subject ? line : line.replace(DRAWING, '')).trim() !== '');
  const pieces = lines
    .map((line) => line.trim())
    .join('\n')
    .split(gap);
  // Without the top, a heading may be a line of some longer command, and the subject any part of that.
  return hasLostTop ? ['', ...pieces, ''] : scrolls ? [...pieces, ''] : pieces;
}

/** Every line of the string but its last reaches the right edge, if only with spaces. */
function unquoted(shown: string, body: string, width: number): string[] | null {
  const start = body.indexOf(shown);
  const lead = body.slice(body.lastIndexOf('\n', start) + 1, start);
  const filled = (line: string): string => line + ' '.repeat(Math.max(0, width - columnAt(line, line.length)));
  const joined = (lead + shown).replace(/([^\n]*)\n/g, (_, line: string) => filled(line)).slice(lead.length);
  const text = asText(parseJson(`"${joined}"`));
  return text === undefined ? null : [text];
}

function optionsOf(shape: DialogShape, { labels }: OptionsFound): Dialog['options'] {
  return labels.map((label, at) => {
    const key = String(at + 1);
    const rule = shape.options?.find((option) => option.label.test(label));
    const takesDigit = !shape.buttons && !shape.list && !shape.listAfter && !shape.arrows && at < HIGHEST_DIGIT;
    return { key, label, means: rule?.means ?? null, keys: rule?.keys ?? (takesDigit ? [key] : undefined) };
  });
}
