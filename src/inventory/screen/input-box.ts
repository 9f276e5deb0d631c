// Finds an agent's input box on its screen.
import type { InputBox, Terminal } from '../../kit/terminal.ts';
import { columnAt, matchesAll, type Screen, type ScreenLine, textOf, unwrapped } from '../../model/screen.ts';

export interface Input {
  /** The line before its first. */
  top: number;
  /** What has been typed and not sent, on one line. Null while the box is empty. */
  draft: string | null;
  /** Null for an agent whose screen does not tell. */
  isWorking: boolean | null;
  hasFailed?: boolean;
}

/** An agent's sign of work is among this many lines before its input box, or after it. */
const NEAR = 4;

const isBelow = (lines: readonly string[], y: number, { below }: InputBox): boolean =>
  below ? lines.slice(y).join('\n').search(below) === 0 : y === lines.length;

/** The screen with a parked cursor put on the last line of the box. */
export function withCursorInBox(screen: Screen, { input }: Terminal): Screen {
  const { cursor } = screen;
  const drawn = textOf(screen);
  const end = drawn.findLastIndex((_, y) => isBelow(drawn, y, input));
  const isParked = !cursor.isShown && cursor.y >= drawn.length - 1;
  return end > 0 && isParked ? { ...screen, cursor: { ...cursor, x: 0, y: end - 1 } } : screen;
}

/** The screen with rules on the blank lines that begin and end the band of colour in which the cursor stands. */
export function withRulesAroundBand(screen: Screen, { input }: Terminal): Screen {
  const { lines, cursor, width } = screen;
  const isBlank = (y: number): boolean => lines[y]?.text.trim() === '';
  const backgroundAt = (y: number): string | undefined => lines[y]?.looks[0]?.background;
  const first = lines.findLastIndex(({ text }, y) => y <= cursor.y && input.prompt.test(`${text} `));
  if (cursor.x === 0 || !backgroundAt(first) || !isBlank(first - 1)) return screen;
  // A draft can have blank lines too, so the band ends only where other text begins.
  const goesOn = (y: number): boolean =>
    isBlank(y) || (backgroundAt(y) === backgroundAt(first) && /^ {2}/.test(lines[y]?.text ?? ''));
  const other = lines.findIndex((_, y) => y > first && !goesOn(y));
  const last = lines.findLastIndex((_, y) => (other < 0 || y < other) && (!isBlank(y) || y === cursor.y));
  if (cursor.y > last || !isBlank(last + 1)) return screen;
  const rule = { text: '─'.repeat(width), looks: [] };
  return { ...screen, lines: lines.with(first - 1, rule).with(last + 1, rule) };
}

/**
 * The box that has the cursor. Earlier prompts can be drawn alike, a reply can quote one, and a menu can leave the
 * real one in sight, but none of those has the keyboard.
 */
export function findInput(screen: Screen, { input, frame, working, failed }: Terminal): Input | null {
  const { cursor } = screen;
  if (input.showsCursor && !cursor.isShown) return null;
  const drawn = textOf(screen);
  const first = drawn.findLastIndex((line, y) => y < cursor.y && input.above.test(line)) + 1;
  const { below } = input;
  const end = [...drawn, ''].findIndex((_, y) => y >= first && isBelow(drawn, y, input));
  if (first === 0 || end <= cursor.y) return null;
  if (drawn.slice(first, end).some((line) => input.side?.test(line) === false)) return null;

  const lines = textOf(screen, frame);
  const held = Array.from({ length: end - first }, (_, at) => lines[first + at] ?? '');
  const promptY = first + held.findIndex((line, at) => line !== '' || first + at === cursor.y);
  const promptLine = (lines[promptY] ?? '').padEnd(cursor.x + 1);
  const prompt = input.prompt.exec(promptLine);
  if (prompt?.index !== 0 || input.unless?.test(unwrapped(lines.slice(first)))) return null;

  const start = prompt[0].length;
  const text = unwrapped([promptLine.slice(start), ...held.slice(promptY - first + 1)]);
  // The first character is left out, since an agent may draw a cursor of its own over it.
  const dimmed = screen.lines[promptY]?.looks.slice(start + 1, promptLine.trimEnd().length) ?? [];
  const hintColour = input.hintsLike && colourOf(input.hintsLike, screen.lines.slice(end));
  const isDim = dimmed.length > 0 && dimmed.every(({ dim, colour }) => dim || (hintColour && colour === hintColour));
  const isAtStart = input.parksCursor || (cursor.y === promptY && cursor.x === columnAt(promptLine, start));
  const isEmpty = isAtStart && (text === '' || isDim || (input.hint !== undefined && matchesAll(input.hint, text)));
  const around = [...lines.slice(0, first).filter(Boolean).slice(-NEAR), isEmpty ? text : '', ...lines.slice(end)];
  // Under a box that ends the screen, a reply that is being printed looks like a draft.
  const isWorking = working?.test(around.join('\n')) ?? (!below && isEmpty ? false : null);
  return { top: first - 1, draft: isEmpty ? null : text, isWorking, hasFailed: failed?.test(around.join('\n')) };
}

function colourOf(text: RegExp, lines: readonly ScreenLine[]): string | undefined {
  const line = lines.find((other) => text.test(other.text));
  return line?.looks[line.text.search(text)]?.colour;
}
