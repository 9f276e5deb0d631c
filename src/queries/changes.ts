// What happened to the running sessions between two looks.

import type { Inventory } from '../inventory/inventory.ts';
import type { ProcessScan } from '../inventory/live.ts';
import { keyOf, type Row } from '../inventory/row.ts';
import { identityOf } from '../model/process.ts';

export interface SessionChange {
  event: 'started' | 'status' | 'ended';
  /** A row that has ended is as it was last seen, without its processes. */
  row: Row;
  /** The row as it was, unless it has just started. */
  previous: Row | null;
}

export interface ChangesSeen {
  changes: SessionChange[];
  /** The `before` of the next comparison: the live rows, and those that may still be. */
  running: Row[];
}

const identitiesOf = ({ live }: Row): string[] => live?.processes.map(identityOf) ?? [];

/** Past rows count for nothing on either side, so an inventory of the live ones is enough. */
export function changesBetween(before: readonly Row[], { rows, scan }: Inventory): ChangesSeen {
  const earlier = new Map(before.filter(({ live }) => live).map((row) => [keyOf(row), row]));
  const seen = new Map(rows.filter(({ live }) => live).map((row) => [keyOf(row), row]));
  const missing = [...earlier].flatMap(([key, row]) => (seen.has(key) ? [] : row));
  const doubtful = missing.flatMap((row) => {
    if (mayRunUnseen(row, scan)) return row;
    return isUnpaired(row, rows) ? withUnknownStatus(row) : [];
  });
  // The processes of those sessions are in the inventory as agents without one.
  const present = [...[...seen.values()].filter((row) => !isBareProcessOf(row, doubtful)), ...doubtful];

  const ended = missing
    .filter((row) => !doubtful.some((kept) => keyOf(kept) === keyOf(row)) && !isBareProcessOf(row, present))
    .map((row): SessionChange => ({ event: 'ended', row: { ...row, live: null }, previous: row }));
  const others = present.flatMap((row): SessionChange[] => {
    const previous = earlier.get(keyOf(row));
    if (previous) return previous.live?.status === row.live?.status ? [] : [{ event: 'status', row, previous }];
    return isBareProcessOf(row, missing) ? [] : [{ event: 'started', row, previous: null }];
  });
  return { changes: [...ended, ...others], running: present };
}

/** A store that failed to read is not an ending, unless the processes are gone as well. */
export function mayRunUnseen({ instance, live }: Row, { unsure, table }: ProcessScan): boolean {
  if (!live || !unsure.some(({ name }) => name === instance.name)) return false;
  if (live.daemonPid !== null && table.get(live.daemonPid)) return true;
  return live.processes.some(({ pid, startTicks }) => table.get(pid)?.startTicks === startTicks);
}

/** A process that can no longer be tied to its session may well have it open still. */
export function isUnpaired(row: Row, rows: readonly Row[]): boolean {
  return rows.some((other) => other.id === null && shareProcess(row, other));
}

export function withUnknownStatus(row: Row): Row {
  return { ...row, live: row.live && { ...row.live, status: 'unknown' } };
}

/** An agent that gains or loses its session has not itself ended or started. */
function isBareProcessOf(row: Row, others: readonly Row[]): boolean {
  return row.id === null && others.some((other) => shareProcess(row, other));
}

export function shareProcess(a: Row, b: Row): boolean {
  return identitiesOf(a).some((identity) => identitiesOf(b).includes(identity));
}
