// Fitting columns to a width, and drawing rows in them. Listings are padded here, since cli-table3 is quadratic.
import { isOrphan } from '../inventory/order.ts';
import type { Row } from '../inventory/row.ts';
import { sum } from '../model/collections.ts';
import { printable } from '../model/text.ts';
import type { CellContext, Column } from './columns.ts';
import type { Theme } from './theme.ts';
import { cut, pad, widthOf } from './width.ts';

const GAP = '  ';

interface Slot {
  column: Column;
  width: number;
}

export class Layout {
  private readonly slots: Slot[];
  private readonly cells = new Map<Row, Map<Column, string>>();

  /** `width` is Infinity in a pipe. */
  constructor(
    columns: readonly Column[],
    rows: readonly Row[],
    private readonly width: number,
    private readonly context: CellContext,
    private readonly theme: Theme,
  ) {
    const natural = columns.map((column) => ({
      column,
      width: rows.reduce((widest, row) => Math.max(widest, widthOf(this.cell(row, column))), column.name.length),
    }));
    const isBlank = ({ column }: Slot): boolean => rows.every((row) => this.cell(row, column) === '-');
    this.slots = fit(natural, width, isBlank);
  }

  private cell(row: Row, column: Column): string {
    const cells = this.cells.get(row) ?? new Map<Column, string>();
    const text = cells.get(column) ?? printable(column.text(row, this.context) || '-');
    this.cells.set(row, cells.set(column, text));
    return text;
  }

  /** Whatever is still too wide once the columns have given all they can is cut at the edge. */
  private join(textOf: (column: Column) => string, styled: (text: string, column: Column) => string): string {
    let room = this.width;
    const parts = this.slots.flatMap(({ column, width }, at) => {
      if (room <= 0) return [];
      const cells = Math.min(width, room);
      room -= cells + GAP.length;
      const text = cut(textOf(column), cells, column.shrinks?.keep ?? 'start', this.theme.ellipsis);
      return styled(at === this.slots.length - 1 && !column.align ? text : pad(text, cells, column.align), column);
    });
    return parts.join(GAP);
  }

  header(): string {
    return this.theme.paint.bold(
      this.join(
        ({ name }) => name,
        (text) => text,
      ),
    );
  }

  line(row: Row, { plain = false } = {}): string {
    const { paint } = this.theme;
    const dimmed = isOrphan(row);
    const styled = (text: string, column: Column): string =>
      plain || dimmed ? text : (column.style?.(row, paint)?.(text) ?? text);
    const line = this.join((column) => this.cell(row, column), styled);
    return dimmed && !plain ? paint.dim(line) : line;
  }
}

const totalWidth = (widths: readonly number[]): number => sum(widths, (width) => width + GAP.length) - GAP.length;
const leastWidth = ({ column, width }: Slot): number => Math.min(width, column.shrinks?.to ?? width);

/** Minor columns go, the blank ones first, until the rest fit at their least. What is left over is then shared out. */
function fit(natural: readonly Slot[], room: number, isBlank: (slot: Slot) => boolean): Slot[] {
  if (totalWidth(natural.map(({ width }) => width)) <= room) return [...natural];
  const worth = (slot: Slot): number => (isBlank(slot) ? 0 : (slot.column.importance ?? 0));
  const minor = natural.filter(({ column }) => column.importance !== undefined).sort((a, b) => worth(a) - worth(b));
  let kept = natural;
  for (const slot of minor) {
    if (totalWidth(kept.map(leastWidth)) <= room && !isBlank(slot)) break;
    kept = kept.filter((other) => other !== slot);
  }

  const slots = kept.map((slot) => ({ column: slot.column, width: leastWidth(slot), wanted: slot.width }));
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
