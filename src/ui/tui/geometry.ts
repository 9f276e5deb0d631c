// How the screen is shared out.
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

/** The table's rows do not count its heading, nor the pane's size its rule. */
export function splitOf({ size, snapshot, pane }: ViewState): { table: Size; pane: Size; isBeside: boolean } {
  const { columns } = size;
  const rows = bodyOf(size).rows - Number(snapshot.problems.length > 0);
  const isBeside = columns >= WIDE;
  const paneSize = isBeside
    ? { columns: Math.floor(columns * 0.42), rows }
    : { columns, rows: Math.max(0, Math.floor(rows * 0.6)) };
  const table = { columns, rows: rows - 1 };
  if (pane && isBeside) table.columns -= paneSize.columns + 3;
  else if (pane) table.rows -= paneSize.rows + 1;
  return { table: { ...table, rows: Math.max(1, table.rows) }, pane: paneSize, isBeside };
}
