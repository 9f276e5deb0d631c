// Where the view's rows come from.

import type { Workspace } from '../../config/workspace.ts';
import { LIVE_ONLY, takeInventory } from '../../inventory/inventory.ts';
import { keyOf, type Row } from '../../inventory/row.ts';
import { select } from '../../inventory/select.ts';
import { exactly } from '../../inventory/sessions.ts';
import { memo } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import type { Selection } from '../../model/selection.ts';
import { ActivityTracker, type Recent } from '../../queries/recent.ts';

export interface Snapshot {
  time: number;
  live: readonly Row[];
  /** The same array until it changes, so that a refresh costs nothing for each past session. */
  past: readonly Row[];
  /** For the rows that are live. */
  recent: ReadonlyMap<Row, Recent>;
  problems: readonly Problem[];
  /** The hosts that have yet to answer. */
  awaited?: readonly string[];
}

/** The view asks for one snapshot at a time, and starts with a rescan. */
export interface RowSource {
  /** Looks at what is running, and keeps the past as it was. */
  refresh(): Promise<Snapshot>;
  rescan(): Promise<Snapshot>;
  /** For a source that also has news between looks, until it is closed. */
  follow?(listener: (snapshot: Snapshot) => void): void;
  close?(): void;
}

export function liveAndPast(rows: readonly Row[]): Pick<Snapshot, 'live' | 'past'> {
  return { live: rows.filter(({ live }) => live), past: rows.filter(({ live }) => !live) };
}

export function localSource(workspace: Workspace, selection: Selection): RowSource {
  let { live, past } = liveAndPast([]);
  let storeProblems: Problem[] = [];
  let trackers = new Map<string, ActivityTracker>();
  const chosen = (rows: readonly Row[]): Row[] => select(rows, selection).rows;
  const chosenPast = memo(chosen);

  function snapshot(problems: readonly Problem[]): Snapshot {
    const time = Date.now();
    const { agents } = selection.filters;
    const followed = chosen(live).map((row) => ({ row, tracker: trackers.get(keyOf(row)) ?? new ActivityTracker() }));
    trackers = new Map(followed.map(({ row, tracker }) => [keyOf(row), tracker]));
    return {
      time,
      live: followed.map(({ row }) => row),
      past: chosenPast(past),
      recent: new Map(followed.map(({ row, tracker }) => [row, tracker.take(row, time)])),
      problems: problems.filter(({ agent }) => !agents || !agent || agents.includes(agent)),
    };
  }

  return {
    async rescan() {
      const { rows, problems } = await takeInventory(workspace);
      ({ live, past } = liveAndPast(rows));
      storeProblems = problems;
      return snapshot(problems);
    },

    async refresh() {
      let fresh = await takeInventory(workspace, { past: LIVE_ONLY });
      if (keysOf(liveAndPast(fresh.rows).live) !== keysOf(live)) {
        // A session that has just ended is read once more, to take its place in the past.
        fresh = await takeInventory(workspace, { past: exactly(live.flatMap(({ id }) => id ?? [])) });
        const keys = new Set(fresh.rows.map(keyOf));
        past = liveAndPast(fresh.rows).past.concat(past.filter((row) => !keys.has(keyOf(row))));
      }
      ({ live } = liveAndPast(fresh.rows));
      const isNew = ({ message }: Problem): boolean => !storeProblems.some((known) => known.message === message);
      return snapshot([...storeProblems, ...fresh.problems.filter(isNew)]);
    },
  };
}

const keysOf = (rows: readonly Row[]): string => rows.map(keyOf).sort().join('\n');
