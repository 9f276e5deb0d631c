// Where the view's rows come from.
import { Pulse, type Recent } from '../history/recent.ts';
import { LIVE_ONLY, takeInventory } from '../inventory/inventory.ts';
import { sortRows } from '../inventory/order.ts';
import { keyOf, type Row } from '../inventory/row.ts';
import { select } from '../inventory/select.ts';
import { exactly } from '../inventory/sessions.ts';
import type { Workspace } from '../inventory/workspace.ts';
import type { Problem } from '../model/errors.ts';
import type { Selection } from '../model/selection.ts';

export interface Snapshot {
  time: number;
  rows: readonly Row[];
  /** For the rows that are live. */
  recent: ReadonlyMap<Row, Recent>;
  problems: readonly Problem[];
  /** The hosts that have yet to answer. */
  awaited?: readonly string[];
}

/** The view asks for one snapshot at a time, and starts with a rescan. */
export interface Source {
  /** Looks at what is running, and keeps the past as it was. */
  refresh(): Promise<Snapshot>;
  rescan(): Promise<Snapshot>;
  /** For a source that also has news between looks, until it is closed. */
  follow?(listener: (snapshot: Snapshot) => void): void;
  close?(): void;
}

export function localSource(workspace: Workspace, selection: Selection): Source {
  let rows: Row[] = [];
  let storeProblems: Problem[] = [];
  let pulses = new Map<string, Pulse>();

  function snapshot(problems: readonly Problem[]): Snapshot {
    const time = Date.now();
    const { agents } = selection.filters;
    const chosen = select(rows, selection).rows;
    const followed = chosen
      .filter(({ live }) => live)
      .map((row) => ({ row, pulse: pulses.get(keyOf(row)) ?? new Pulse() }));
    pulses = new Map(followed.map(({ row, pulse }) => [keyOf(row), pulse]));
    return {
      time,
      rows: chosen,
      recent: new Map(followed.map(({ row, pulse }) => [row, pulse.take(row, time)])),
      problems: problems.filter(({ agent }) => !agents || !agent || agents.includes(agent)),
    };
  }

  return {
    async rescan() {
      const inventory = await takeInventory(workspace);
      // The view sorts them again after each refresh, which is quick for rows that are nearly in order.
      [rows, storeProblems] = [sortRows(inventory.rows, 'date'), inventory.problems];
      return snapshot(storeProblems);
    },

    async refresh() {
      const running = await takeInventory(workspace, { past: LIVE_ONLY });
      // A session that has just ended is read once more, to take its place in the past.
      const stillLive = new Set(running.rows.filter(({ live }) => live).map(keyOf));
      const hasEnded = (row: Row): boolean => row.live !== null && !stillLive.has(keyOf(row));
      const wereLive = rows.filter(({ live }) => live).flatMap(({ id }) => id ?? []);
      const fresh = rows.some(hasEnded) ? await takeInventory(workspace, { past: exactly(wereLive) }) : running;
      const [ids, keys] = [new Set(fresh.rows.map(({ id }) => id)), new Set(fresh.rows.map(keyOf))];
      rows = fresh.rows.concat(rows.filter((row) => !row.live && !(ids.has(row.id) && keys.has(keyOf(row)))));
      const isNew = ({ message }: Problem): boolean => !storeProblems.some((known) => known.message === message);
      return snapshot([...storeProblems, ...fresh.problems.filter(isNew)]);
    },
  };
}
