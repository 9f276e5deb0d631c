// Where the view's rows come from.
import { Pulse, type Recent } from '../history/recent.ts';
import { LIVE_ONLY, takeInventory } from '../inventory/inventory.ts';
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
      ({ rows, problems: storeProblems } = await takeInventory(workspace));
      return snapshot(storeProblems);
    },

    async refresh() {
      // A session that has just ended is read once more, to take its place in the past.
      const wereLive = rows.filter(({ live }) => live).flatMap(({ id }) => id ?? []);
      const fresh = await takeInventory(workspace, { past: wereLive.length > 0 ? exactly(wereLive) : LIVE_ONLY });
      const [ids, keys] = [new Set(fresh.rows.map(({ id }) => id)), new Set(fresh.rows.map(keyOf))];
      rows = fresh.rows.concat(rows.filter((row) => !row.live && !(ids.has(row.id) && keys.has(keyOf(row)))));
      const isNew = ({ message }: Problem): boolean => !storeProblems.some((known) => known.message === message);
      return snapshot([...storeProblems, ...fresh.problems.filter(isNew)]);
    },
  };
}
