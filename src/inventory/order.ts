import type { SortOrder } from '../config/config.ts';
import { compareText } from '../model/collections.ts';
import type { Row } from './row.ts';
import { activityTime } from './select.ts';

/** A past session whose directory is gone, and whose repository too. Such rows come last. */
export function isOrphan({ live, cwdMissing, repo, repoMissing }: Row): boolean {
  return cwdMissing && !live && (repo === null || repoMissing);
}

function rankOf(row: Row): number {
  if (row.live) return row.live.status === 'blocked' ? 0 : 1;
  return isOrphan(row) ? 3 : 2;
}

/** Blocked rows, the other live ones, the past, then orphans; and within each, the order asked for. */
export function sortRows(rows: readonly Row[], order: SortOrder): Row[] {
  const keyed = rows.map((row) => ({ row, rank: rankOf(row), time: activityTime(row) }));
  keyed.sort(
    (a, b) =>
      a.rank - b.rank ||
      (order === 'path' && compareText(a.row.cwd ?? '\uffff', b.row.cwd ?? '\uffff')) ||
      b.time - a.time ||
      compareText(a.row.id ?? '', b.row.id ?? ''),
  );
  return keyed.map(({ row }) => row);
}
