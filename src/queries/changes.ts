// Watches the running sessions, and says what happened to them between two looks.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Inventory } from '../inventory/inventory.ts';
import type { ProcessScan } from '../inventory/live.ts';
import { keyOf, type Row, viewOf } from '../inventory/row.ts';
import { select } from '../inventory/select.ts';
import type { Problem } from '../model/errors.ts';
import { identityOf } from '../model/process.ts';
import { liveOnly, NO_FILTERS, NotFound, type Selection } from '../model/selection.ts';
import type { SessionView } from '../model/view.ts';
import type { Answer, Reader } from './reader.ts';

interface Difference {
  event: 'started' | 'status' | 'ended';
  /** A row that has ended is as it was last seen, without its processes. */
  row: Row;
  /** The row as it was, unless it has just started. */
  previous: Row | null;
}

interface ChangesSeen {
  changes: Difference[];
  /** The `before` of the next comparison: the live rows, and those that may still be. */
  running: Row[];
}

const identitiesOf = ({ live }: Row): string[] => live?.processes.map(identityOf) ?? [];

/** Past rows count for nothing on either side, so an inventory of the live ones is enough. */
function changesBetween(before: readonly Row[], { rows, scan }: Inventory): ChangesSeen {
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
    .map((row): Difference => ({ event: 'ended', row: { ...row, live: null }, previous: row }));
  const others = present.flatMap((row): Difference[] => {
    const previous = earlier.get(keyOf(row));
    if (previous) return isSameState(previous, row) ? [] : [{ event: 'status', row, previous }];
    return isBareProcessOf(row, missing) ? [] : [{ event: 'started', row, previous: null }];
  });
  return { changes: [...ended, ...others], running: present };
}

/** A second question is news even with no pause before it. One question is none when its dialog comes or goes from sight. */
function isSameState({ live: before }: Row, { live: now }: Row): boolean {
  const [first, second] = [before?.question, now?.question];
  if (before?.status !== now?.status || !first || !second) return before?.status === now?.status;
  return first.dialog && second.dialog ? first.id === second.id : first.since === second.since;
}

/** A store that failed to read is not an ending, unless the processes are gone as well. */
export function mayRunUnseen({ instance, live }: Row, { unsure, table }: ProcessScan): boolean {
  if (!live || !unsure.some(({ name }) => name === instance.name)) return false;
  if (table.whyUnseen || (live.daemonPid !== null && table.get(live.daemonPid))) return true;
  return live.processes.some(({ pid, startTicks }) => table.get(pid)?.startTicks === startTicks);
}

/** A process that can no longer be tied to its session may well have it open still. */
export function isUnpaired(row: Row, rows: readonly Row[]): boolean {
  return rows.some((other) => other.id === null && shareProcess(row, other));
}

export function withUnknownStatus(row: Row): Row {
  return { ...row, live: row.live && { ...row.live, status: 'unknown', question: null } };
}

/** An agent that gains or loses its session has not itself ended or started. */
function isBareProcessOf(row: Row, others: readonly Row[]): boolean {
  return row.id === null && others.some((other) => shareProcess(row, other));
}

export function shareProcess(a: Row, b: Row): boolean {
  return identitiesOf(a).some((identity) => identitiesOf(b).includes(identity));
}

export interface SessionChange {
  event: Difference['event'];
  session: SessionView;
  previous: SessionView | null;
}

/** For looking at what runs again and again. A problem is given when it appears, and not while it lasts. */
export function createPoller(reader: Reader, selection: Selection): () => Promise<Answer<Inventory>> {
  const running = liveOnly({ selectors: [], filters: { ...NO_FILTERS, agents: selection.filters.agents } });
  let known: Problem[] | null = null;
  return async () => {
    // Only the first look has to find an id among the past sessions too.
    const choice = await reader.choose(known ? running : liveOnly(selection), {
      least: true,
      listing: true,
      hidden: true,
      copies: true,
    });
    const [unmatched] = choice.unmatched;
    if (unmatched) throw new NotFound(unmatched, choice.problems());
    const problems = choice.problems().filter(({ message }) => !known?.some((old) => old.message === message));
    known = choice.problems();
    return { value: choice.inventory, problems, unmatched: [] };
  };
}

/** An ending has no status to filter by, but belongs to the PID that it had. */
function isSelected({ event, row, previous }: Difference, selection: Selection): boolean {
  if (event === 'ended' && selection.filters.statuses) return false;
  return select([event === 'ended' && previous ? previous : row], selection).rows.length > 0;
}

/** Answers after each look, for ever. With `initial`, the sessions that already run count as started. */
export async function* watchSessions(
  reader: Reader,
  selection: Selection,
  { delay, initial }: { delay: number; initial: boolean },
): AsyncGenerator<Answer<SessionChange[]>> {
  const look = createPoller(reader, selection);
  for (let before: readonly Row[] | null = initial ? [] : null; ; await sleep(delay)) {
    const answer = await look();
    const { changes, running } = changesBetween(before ?? answer.value.rows, answer.value);
    before = running;
    const value = changes
      .filter((change) => isSelected(change, selection))
      .map(({ event, row, previous }) => ({ event, session: viewOf(row), previous: previous && viewOf(previous) }));
    yield { ...answer, value };
  }
}
