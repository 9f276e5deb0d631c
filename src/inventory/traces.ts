import { existsSync } from 'node:fs';
import { groupBy } from '../model/collections.ts';
import type { Instance } from './instances.ts';
import type { Inventory } from './inventory.ts';

/** What was found where an instance keeps its sessions. */
export interface Trace {
  instance: Instance;
  state: 'absent' | 'empty' | 'unreadable' | 'present';
  sessions: number;
  /** Session files only: a store's other files include credentials. */
  newest: { path: string; modified: number }[];
}

const NEWEST = 3;

/** Needs an inventory of everything. */
export function tracesOf({ rows, activity, problems }: Inventory): Trace[] {
  const byInstance = groupBy(rows, ({ instance }) => instance);
  return activity.instances.map((instance) => {
    const sources = (byInstance.get(instance) ?? []).flatMap(({ session }) => session?.source ?? []);
    const files = groupBy(
      sources.sort((a, b) => b.modified - a.modified),
      ({ path }) => path,
    );
    const failed = problems.some(({ agent, incomplete }) => agent === instance.name && incomplete);
    const lacking = existsSync(instance.dir) ? 'empty' : 'absent';
    return {
      instance,
      state: failed ? 'unreadable' : sources.length > 0 ? 'present' : lacking,
      sessions: sources.length,
      newest: [...files.values()].slice(0, NEWEST).map(([{ path, modified }]) => ({ path, modified })),
    };
  });
}
