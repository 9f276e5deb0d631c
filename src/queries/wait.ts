// A session that someone is waiting for, followed from one look to the next.

import type { Inventory } from '../inventory/inventory.ts';
import { keyOf, type Row } from '../inventory/row.ts';
import type { Status } from '../model/session.ts';
import { isUnpaired, mayRunUnseen, shareProcess, withUnknownStatus } from './changes.ts';

export type Stage = Status | 'exited';
export const GOALS: readonly Stage[] = ['idle', 'blocked', 'working', 'exited'];

export interface Awaited {
  /** As it was last seen. */
  row: Row;
  stage: Stage;
  /** True where the process is meant, whichever session it goes on to. */
  byProcess: boolean;
}

export function startAwaiting(row: Row, namedByPid: boolean, { scan }: Inventory): Awaited {
  const stage = row.live?.status ?? (scan.unsure.includes(row.instance) ? 'unknown' : 'exited');
  return { row, stage, byProcess: namedByPid || row.id === null };
}

export function updateAwaited(awaited: Awaited, { rows, scan }: Inventory): Awaited {
  const { row, byProcess } = awaited;
  const running = rows.filter(({ live }) => live);
  const current = running.find((other) => (byProcess ? shareProcess(row, other) : keyOf(other) === keyOf(row)));
  if (current?.live) return { row: current, stage: current.live.status, byProcess };

  const isDoubtful = row.live
    ? mayRunUnseen(row, scan) || isUnpaired(row, rows)
    : awaited.stage === 'unknown' && scan.unsure.some(({ name }) => name === row.instance.name);
  if (!isDoubtful) return { row: { ...row, live: null }, stage: 'exited', byProcess };
  return { row: withUnknownStatus(row), stage: 'unknown', byProcess };
}
