// Draws reports and plans as tables.

import Table from 'cli-table3';
import { sum } from '../model/collections.ts';
import { printable } from '../model/text.ts';
import type { SessionView } from '../model/view.ts';
import type { Theme } from './theme.ts';
import { cut, pad, widthOf } from './width.ts';

export interface Heading {
  name: string;
  align?: 'right';
  /** On a terminal, such a column is cut to fit, keeping this side. */
  keep?: 'start' | 'end';
}

export interface TableOptions {
  /** Infinity in a pipe. */
  width: number;
  theme: Theme;
}

const GAP = '  ';
/** cli-table3 takes 75 ms for 50 rows, and is quadratic beyond. Longer tables are padded directly, to the same look. */
const LIBRARY_ROWS = 25;
const BORDERS =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';
const BORDERLESS = { ...Object.fromEntries(BORDERS.split(' ').map((part) => [part, ''])), middle: GAP };

/** A report. Cells are made safe to print here. */
export function tableLines(
  headings: readonly Heading[],
  rows: readonly (readonly (string | null)[])[],
  options: TableOptions,
): string[] {
  const texts = [headings.map(({ name }) => name), ...rows.map((row) => row.map((cell) => printable(cell || '-')))];
  const widths = headings.map((_, at) => texts.reduce((widest, row) => Math.max(widest, widthOf(row[at] ?? '')), 0));
  shrink(widths, headings, options.width);
  const cells = texts.map((row) =>
    row.map((text, at) => cut(text, widths[at] ?? 0, headings[at]?.keep ?? 'start', options.theme.ellipsis)),
  );

  const [header = '', ...lines] = (cells.length > LIBRARY_ROWS ? padded : drawn)(cells, headings, widths).map((line) =>
    line.trimEnd(),
  );
  return [options.theme.paint.bold(header), ...lines];
}

function shrink(widths: number[], headings: readonly Heading[], room: number): void {
  for (let excess = sum(widths, (width) => width + GAP.length) - GAP.length - room; excess > 0; excess--) {
    const cuttable = widths.map((width, at) => (headings[at]?.keep && width > headings[at].name.length ? width : 0));
    const widest = Math.max(...cuttable);
    if (widest === 0) return;
    widths[cuttable.indexOf(widest)] = widest - 1;
  }
}

function padded(cells: string[][], headings: readonly Heading[], widths: number[]): string[] {
  return cells.map((row) => row.map((text, at) => pad(text, widths[at] ?? 0, headings[at]?.align)).join(GAP));
}

function drawn(cells: string[][], headings: readonly Heading[], widths: number[]): string[] {
  const table = new Table({
    chars: BORDERLESS,
    colWidths: widths,
    colAligns: headings.map(({ align }) => align ?? 'left'),
    style: { 'padding-left': 0, 'padding-right': 0, head: [], border: [] },
  });
  table.push(...cells);
  return table.toString().split('\n');
}

const HEADING = 'HOST';

/** Where the rows are from hosts, puts a HOST column before a report that has a header, a line for each, and perhaps more. */
export function withHostColumn(
  rows: readonly Pick<SessionView, 'remote'>[],
  options: TableOptions,
  draw: (options: TableOptions) => string[],
): string[] {
  const hosts = rows.flatMap(({ remote }) => remote?.host ?? []);
  if (hosts.length === 0) return draw(options);
  const width = hosts.reduce((widest, host) => Math.max(widest, widthOf(host)), HEADING.length) + GAP.length;
  const cells = [options.theme.paint.bold(pad(HEADING, width)), ...hosts.map((host) => pad(host, width))];
  return draw({ ...options, width: options.width - width }).map((line, at) => (cells[at] ?? pad('', width)) + line);
}
