import type { TableOptions } from './table.ts';
import { pad, widthOf } from './width.ts';

const HEADING = 'HOST';
const GAP = 2;

/** Puts a HOST column before a report that has a header, a line for each of `hosts`, and perhaps more. */
export function withHostColumn(
  hosts: readonly string[],
  options: TableOptions,
  draw: (options: TableOptions) => string[],
): string[] {
  const width = hosts.reduce((widest, host) => Math.max(widest, widthOf(host)), HEADING.length) + GAP;
  const cells = [options.theme.paint.bold(pad(HEADING, width)), ...hosts.map((host) => pad(host, width))];
  return draw({ ...options, width: options.width - width }).map((line, at) => (cells[at] ?? pad('', width)) + line);
}
