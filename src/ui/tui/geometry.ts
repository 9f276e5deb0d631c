// How the screen is shared out.
import { askedLines, askerOf } from './detail.ts';
import type { Size, ViewState } from './state.ts';

/** The header above; the status line and the footer below. */
const FRAME_LINES = 3;
/** From this width on, the detail pane is beside the table and not under it. */
const WIDE = 140;

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(value, most));

/** The room of whatever has the whole screen. */
export function bodyOf({ columns, rows }: Size): Size {
  return { columns, rows: Math.max(1, rows - FRAME_LINES) };
}

/** Between the running sessions and the past ones, while they are in that order. */
export function hasDivider({ items, isGrouped, search }: ViewState): boolean {
  const [first, last] = [items[0], items.at(-1)];
  return (
    !isGrouped && !search?.hits && first?.kind === 'row' && last?.kind === 'row' && !!first.row.live && !last.row.live
  );
}

/**
 * The table's rows do not count its heading and its divider, nor the pane's size its rule. While the pane is closed,
 * its place under the table goes to the focused row's question, which takes no more than it needs.
 */
export function splitOf(state: ViewState): { table: Size; pane: Size; isBeside: boolean } {
  const { size, snapshot, pane, settings } = state;
  const { columns } = size;
  const rows = bodyOf(size).rows - Number(snapshot.problems.length > 0);
  const isBeside = pane !== null && columns >= WIDE;
  const needed = pane ? Infinity : askedLines(askerOf(state), columns, settings).length;
  const paneSize = isBeside
    ? { columns: Math.floor(columns * 0.42), rows }
    : { columns, rows: clamp(Math.floor(rows * 0.6), 0, needed) };
  const table = { columns, rows: rows - 1 - Number(hasDivider(state)) };
  if (isBeside) table.columns -= paneSize.columns + 3;
  else if (needed > 0) table.rows -= paneSize.rows + 1;
  return { table: { ...table, rows: Math.max(1, table.rows) }, pane: paneSize, isBeside };
}
