// Finds the options of a dialog: the last list on the screen, with or without numbers, or its last row of buttons.
import type { DialogShape } from '../../kit/terminal.ts';
import { only } from '../../model/collections.ts';
import { type Screen, unwrapped } from '../../model/screen.ts';

export interface OptionsFound {
  labels: string[];
  /** The index of the selected one, and where its mark is. */
  selected: number | null;
  mark?: { x: number; y: number };
  /** The line of the first. */
  start: number;
  /** All that follows the last. */
  foot: string[];
}

export function findOptions(lines: readonly string[], shape: DialogShape, screen: Screen): OptionsFound | null {
  if (shape.listAfter) return findListAfter(lines, shape.listAfter);
  if (shape.ragged) return findRagged(lines);
  if (shape.buttons) return findButtons(lines, shape.buttons, screen);
  return shape.list ? findList(lines, shape.list, shape.described) : findNumbered(lines, shape, screen);
}

/** The indent, and the mark of the selected option. */
const OPENING = /^( *)([❯›●▶>→]\uFE0E? *)?/;
const NUMBERED = new RegExp(`${OPENING.source}(\\[?\\d{1,2})[.\\]] +(?=\\S)`);
const indentOf = (line: string): number => line.length - line.trimStart().length;

/**
 * A label can quote a command, and so hold what looks like an option. Those lines are indented further, so only
 * numbers that stand under each other and count up from 1 are believed.
 */
function findNumbered(lines: readonly string[], shape: DialogShape, screen: Screen): OptionsFound | null {
  const numbered = lines.flatMap((line, y) => {
    const [opening, indent = '', mark = '', number = ''] = NUMBERED.exec(line) ?? [];
    const dot = (indent + mark.replace('\uFE0E', '') + number).length;
    return opening
      ? { y, opening, dot, number: Number(number.replace('[', '')), mark: mark ? { x: indent.length, y } : undefined }
      : [];
  });
  const last = numbered.at(-1);
  if (!last) return null;
  const options = numbered.filter(({ dot }) => dot === last.dot).slice(-last.number);
  if (options.length < 2 || options.length !== last.number) return null;
  if (options.some(({ number }, at) => number !== at + 1)) return null;

  const isLabel = (line: string): boolean => indentOf(line) > last.dot;
  const isUnnumbered = (line: string): boolean =>
    shape.options?.some(({ label, unnumbered }) => unnumbered && label.test(line.trim())) ?? false;
  const endOf = (fits: (line: string) => boolean, from: number): number =>
    [...lines, ''].findIndex((line, y) => y >= from && !fits(line));
  const numberedEnd = endOf((line) => isLabel(line) && !isUnnumbered(line), last.y + 1);
  const end = endOf(isUnnumbered, numberedEnd);
  const labels = options.map(({ y, opening }, at) => {
    const own = lines.slice(y, options[at + 1]?.y ?? numberedEnd);
    const [first = '', ...others] = shape.described ? own.slice(0, wrappedLines(own, screen.width)) : own;
    return unwrapped([first.slice(opening.length), ...others]);
  });
  const marked = only(options.filter(({ mark }) => mark));
  const isHighlighted = ({ y, opening }: (typeof options)[number]): boolean =>
    fillAt(screen, indentOf(opening), y) !== fillAt(screen, indentOf(opening) - 1, y);
  const colours = options.map(({ y, opening }) => screen.lines[y]?.looks[indentOf(opening)]?.colour);
  const hasOwnColour = (_: unknown, at: number): boolean => colours.filter((it) => it === colours[at]).length === 1;
  // Without a mark, its number has a background, or a colour that no other has.
  const selected = marked ?? only(options.filter(isHighlighted)) ?? only(options.filter(hasOwnColour));
  return {
    labels: [...labels, ...lines.slice(numberedEnd, end).map((line) => line.trim())],
    selected: selected ? selected.number - 1 : null,
    mark: marked?.mark,
    start: options[0]?.y ?? 0,
    foot: lines.slice(end),
  };
}

/** Less than this of a wrapped label could be another's. */
const SHORTEST_START = 12;

function findList(lines: readonly string[], labels: readonly string[], described = false): OptionsFound | null {
  const bare = lines.map((line) => line.replace(OPENING, ''));
  // A label may go on with a detail of its own, such as a path.
  const withDetail = (label: string): number => bare.findLastIndex((line) => line.startsWith(`${label} (`));
  const starts = described ? bare.map((line) => line.replace(/ +\([^()]*\)$/, '')) : [];
  const wrapped = (label: string): number =>
    starts.findLastIndex((start) => start.length >= SHORTEST_START && label.startsWith(`${start} `));
  const rows = labels.map(
    (label) => [bare.lastIndexOf(label), withDetail(label), wrapped(label)].find((y) => y >= 0) ?? -1,
  );
  const [start = -1] = rows;
  const follows = (y: number, at: number): boolean => (described ? y > (rows[at - 1] ?? -1) : y === start + at);
  if (start < 0 || !rows.every(follows)) return null;
  const marks = rows.flatMap((y) => {
    const [, indent = '', mark] = OPENING.exec(lines[y] ?? '') ?? [];
    return mark ? { x: indent.length, y } : [];
  });
  const mark = only(marks);
  return {
    labels: [...labels],
    selected: mark ? rows.indexOf(mark.y) : null,
    mark,
    start,
    foot: lines.slice(Math.max(...rows) + 1),
  };
}

/** The line after the last of a run that has no blank one. */
const endOfRun = (lines: readonly string[], from: number): number => [...lines, ''].indexOf('', from);

/** Options that each begin on one of these rows, and last until the next. */
function optionsAt(lines: readonly string[], rows: readonly number[], opening: RegExp): OptionsFound | null {
  const [start = 0] = rows;
  const end = endOfRun(lines, start);
  const marked = only(rows.filter((y) => OPENING.exec(lines[y] ?? '')?.[2]));
  if (rows.length < 2 || marked === undefined) return null;
  return {
    labels: rows.map((y, at) => unwrapped(lines.slice(y, rows[at + 1] ?? end)).replace(opening, '')),
    selected: rows.indexOf(marked),
    start,
    foot: lines.slice(end),
  };
}

function findListAfter(lines: readonly string[], before: RegExp): OptionsFound | null {
  const runAt = (start: number): number[] =>
    Array.from({ length: endOfRun(lines, start) - start }, (_, at) => start + at);
  const lists = lines.map((line, y) => (before.test(line) ? optionsAt(lines, runAt(y + 1), OPENING) : null));
  return lists.findLast(Boolean) ?? null;
}

/** No indent tells a quoted number from an option's, so all the numbers of the run have to count up from 1. */
function findRagged(lines: readonly string[]): OptionsFound | null {
  const last = lines.findLastIndex((line) => NUMBERED.test(line));
  const start = lines.lastIndexOf('', last) + 1;
  const rows = lines.flatMap((line, y) => (y >= start && NUMBERED.test(line) ? y : []));
  const counts = rows.every((y, at) => NUMBERED.exec(lines[y] ?? '')?.[3] === String(at + 1));
  return counts && rows[0] === start ? optionsAt(lines, rows, NUMBERED) : null;
}

/** An agent keeps up to this many columns free at the right. */
const MARGIN = 3;

/** How many of these lines the first one was wrapped into: each next begins with a word that had no room before. */
function wrappedLines(lines: readonly string[], width: number): number {
  const hadRoom = (line: string, at: number): boolean =>
    `${line} ${lines[at + 1]?.trim().split(' ')[0] ?? ''}`.length <= width - MARGIN;
  return lines.findIndex(hadRoom) + 1 || lines.length;
}

function fillAt({ lines }: Screen, x: number, y: number): string {
  const look = lines[y]?.looks[x];
  return `${look?.background} ${look?.inverse}`;
}

/** The selected button has a background that neither the space between the first two has, nor the frame before them. */
function findButtons(lines: readonly string[], labels: readonly string[], screen: Screen): OptionsFound | null {
  const row = labels.join(' ');
  const y = lines.findLastIndex((line) => `${unwrapped([line])} `.startsWith(`${row} `));
  const line = lines[y];
  if (line === undefined) return null;
  let end = 0;
  const spans = labels.map((label) => {
    const start = line.indexOf(label, end);
    end = start + label.length;
    return { start, end };
  });
  const between = Math.floor(((spans[0]?.end ?? 0) + (spans[1]?.start ?? 0)) / 2);
  const frame = indentOf(screen.lines[y]?.text ?? '');
  const plain = (frame < indentOf(line) ? [between, frame] : [between]).map((x) => fillAt(screen, x, y));
  const selected = only(spans.flatMap(({ start }, at) => (plain.includes(fillAt(screen, start, y)) ? [] : at))) ?? null;
  return { labels: [...labels], selected, start: y, foot: [line.slice(end), ...lines.slice(y + 1)] };
}
