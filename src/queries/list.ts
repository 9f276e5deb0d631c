// Lists and counts sessions, and says what each store holds.
import { existsSync } from 'node:fs';
import type { Instance } from '../config/instances.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { isListed } from '../inventory/row.ts';
import { groupBy } from '../model/collections.ts';

/** What was found where an instance keeps its sessions. */
export interface StoreSummary {
  instance: Instance;
  state: 'absent' | 'empty' | 'unreadable' | 'present';
  sessions: number;
  /** Archived and empty sessions, and sub-agents whose parent is gone. */
  unlisted: number;
  /** Session files only: a store's other files include credentials. */
  newest: { path: string; modified: number }[];
}

const NEWEST = 3;

/** Needs an inventory of everything. */
export function summariseStores({ rows, scan, problems }: Inventory): StoreSummary[] {
  const byInstance = groupBy(rows, ({ instance }) => instance);
  return scan.instances.map((instance) => {
    const own = byInstance.get(instance) ?? [];
    const unlisted = own.filter((row) => !isListed(row)).length;
    const sources = own.flatMap(({ session }) => session?.source ?? []);
    const files = groupBy(
      sources.sort((a, b) => b.modified - a.modified),
      ({ path }) => path,
    );
    const failed = problems.some(({ agent, incomplete }) => agent === instance.name && incomplete);
    const lacking = existsSync(instance.dir) ? 'empty' : 'absent';
    return {
      instance,
      state: failed ? 'unreadable' : sources.length > 0 ? 'present' : lacking,
      sessions: sources.length - unlisted,
      unlisted,
      newest: [...files.values()].slice(0, NEWEST).map(([{ path, modified }]) => ({ path, modified })),
    };
  });
}
