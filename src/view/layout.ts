// Fitting columns to a width, and drawing rows in them. Listings are padded here, since cli-table3 is quadratic.

import { sum } from '../model/collections.ts';
import { printable } from '../model/text.ts';
import { isOrphan, type SessionView } from '../model/view.ts';
import type { CellContext, Column } from './columns.ts';
import type { Theme } from './theme.ts';
import { cut, pad, widthOf } from './width.ts';

const GAP = '  ';
const BLANK = '-';

interface Slot {
  column: Column;
  /** Its place among the columns that were asked for. */
  index: number;
  width: number;
  isBlank: boolean;
}

export class Layout {
  private readonly slots: Slot[];
  /** The cells of the rows that were measured, in the order of the columns. */
  private readonly cells = new Map<SessionView, string[]>();

  /** `width` is Infinity in a pipe. Rows other than these can be drawn too, in the widths that these call for. */
  constructor(
    private readonly columns: readonly Column[],
    rows: readonly SessionView[],
    private readonly width: number,
    private readonly context: CellContext,
    private readonly theme: Theme,
  ) {
    const natural = columns.map((column, index) => ({ column, index, width: column.name.length, isBlank: true }));
    for (const row of rows) {
      const cells = this.cellsOf(row);
      this.cells.set(row, cells);
      for (const slot of natural) {
        const cell = cells[slot.index] ?? BLANK;
        if (cell === BLANK) continue;
        slot.width = Math.max(slot.width, widthOf(cell));
        slot.isBlank = false;
      }
    }
    this.slots = fit(natural, width);
  }

  private cellsOf(row: SessionView): string[] {
    return this.columns.map((column) => {
      const text = column.text(row, this.context);
      return text ? printable(text) : BLANK;
    });
  }

  /** Whatever is still too wide once the columns have given all they can is cut at the edge. */
  private join(cells: readonly string[], styledAs?: SessionView): string {
    const { paint, ellipsis } = this.theme;
    const last = this.slots.at(-1);
    const parts: string[] = [];
    let room = this.width;
    for (const slot of this.slots) {
      if (room <= 0) break;
      const { column } = slot;
      const width = Math.min(slot.width, room);
      room -= width + GAP.length;
      const cell = cells[slot.index] ?? BLANK;
      const text = room === Infinity ? cell : cut(cell, width, column.shrinks?.keep ?? 'start', ellipsis);
      const padded = slot === last && !column.align ? text : pad(text, width, column.align);
      parts.push((styledAs && column.style?.(styledAs, paint)?.(padded)) ?? padded);
    }
    return parts.join(GAP);
  }

  header(): string {
    return this.theme.paint.bold(this.join(this.columns.map(({ name }) => name)));
  }

  line(row: SessionView, { plain = false } = {}): string {
    const { paint } = this.theme;
    const cells = this.cells.get(row) ?? this.cellsOf(row);
    if (plain || paint.level === 0) return this.join(cells);
    return isOrphan(row) ? paint.dim(this.join(cells)) : this.join(cells, row);
  }
}

const totalWidth = (widths: readonly number[]): number => sum(widths, (width) => width + GAP.length) - GAP.length;
const leastWidth = ({ column, width }: Slot): number => Math.min(width, column.shrinks?.to ?? width);
const ampleWidth = ({ column, width }: Slot): number => Math.min(width, 2 * (column.shrinks?.to ?? width));

/** Minor columns go, the blank ones first, until the rest fit at their least. What is left over is then shared out. */
function fit(natural: readonly Slot[], room: number): Slot[] {
  if (totalWidth(natural.map(({ width }) => width)) <= room) return [...natural];
  const worth = (slot: Slot): number => (slot.isBlank ? 0 : (slot.column.importance ?? 0));
  const minor = natural.filter(({ column }) => column.importance !== undefined).sort((a, b) => worth(a) - worth(b));
  let kept = natural;
  for (const slot of minor) {
    if (totalWidth(kept.map(slot.column.yields ? ampleWidth : leastWidth)) <= room && !slot.isBlank) break;
    kept = kept.filter((other) => other !== slot);
  }

  const slots = kept.map((slot) => ({ ...slot, width: leastWidth(slot), wanted: slot.width }));
  const flexible = slots.filter(({ column }) => column.shrinks);
  // Each cell goes to, or comes from, whichever column that leaves in better proportion.
  const fullness = ({ column, width }: Slot): number => width / (column.shrinks?.to ?? 1);
  for (let spare = room - totalWidth(slots.map(({ width }) => width)); spare !== 0; spare -= Math.sign(spare)) {
    const able = flexible.filter(({ column, width, wanted }) =>
      spare > 0 ? width < wanted : width > column.name.length,
    );
    const [next] = able.sort((a, b) => Math.sign(spare) * (fullness(a) - fullness(b)));
    if (!next) break;
    next.width += Math.sign(spare);
  }
  return slots;
}
