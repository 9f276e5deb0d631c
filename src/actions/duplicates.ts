// Finds the spare copies of a session that is in several instances. A copy is spare only if another has all of it.
import { existsSync, statSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { ownedDataOf } from '../inventory/owned.ts';
import type { Row } from '../inventory/row.ts';
import { groupBy } from '../model/collections.ts';
import { Refusal } from '../model/plan.ts';
import { conversationKeyOf } from '../storage/lists.ts';
import type { OwnedData } from '../storage/trash/entry.ts';
import { startsWith } from '../storage/trash/files.ts';
import { hasAllRows } from '../storage/trash/rows.ts';

interface Copy {
  row: Row;
  path: string;
  owned: OwnedData;
}

/** Each copy of a session other than its fullest, with the reason to keep it where there is one. */
export async function findSpareCopies(rows: readonly Row[]): Promise<Map<Row, unknown>> {
  const spare = new Map<Row, unknown>();
  const stored = rows.filter(({ session }) => session?.parent === null);
  for (const group of groupBy(stored, conversationKeyOf).values()) {
    if (group.length === 1) continue;
    try {
      const copies = await Promise.all(
        group.map(async (row) => ({ row, path: row.session?.source.path ?? '', owned: await ownedDataOf(row) })),
      );
      // Among equals, the one that runs stays, then one that is not archived, then that of the first instance.
      const standing = ({ row }: Copy): number => (row.live ? 2 : 0) + (row.session?.hidden ? 0 : 1);
      copies.sort((a, b) => b.owned.bytes - a.owned.bytes || standing(b) - standing(a));
      const [fullest] = copies;
      for (const copy of copies) {
        if (!fullest || isSameFile(copy.path, fullest.path)) continue;
        spare.set(copy.row, contains(fullest, copy) ? null : divergedFrom(fullest));
      }
    } catch (error) {
      for (const row of group) spare.set(row, error);
    }
  }
  return spare;
}

/** Paths alone cannot tell: through a bind mount, removing the one would remove the other. */
function isSameFile(one: string, other: string): boolean {
  const [a, b] = [statSync(one, { bigint: true }), statSync(other, { bigint: true })];
  return a.dev === b.dev && a.ino === b.ino;
}

function divergedFrom({ row }: Copy): Refusal {
  return new Refusal('diverged', `has diverged from the copy in ${row.instance.name}, so both are kept`);
}

/** Whether every byte of the lesser copy is also in the fuller one. */
function contains(fuller: Copy, lesser: Copy): boolean {
  const counterparts = (path: string): string[] => [
    ...(path === lesser.path ? [fuller.path] : []),
    `${dirname(fuller.path)}/${relative(dirname(lesser.path), path)}`,
    `${fuller.row.instance.dir}/${relative(lesser.row.instance.dir, path)}`,
  ];
  const hasFile = (path: string): boolean =>
    counterparts(path).some((other) => existsSync(other) && !isSameFile(other, path) && startsWith(other, path));
  const { files, rows } = lesser.owned;
  return (
    files.every(({ path, size }) => size === 0 || hasFile(path)) &&
    rows.every((group) => group.database !== lesser.path || hasAllRows(fuller.path, group))
  );
}
