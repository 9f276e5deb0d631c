// Checks that a trash entry may be put back, and takes back what a crash left half done. Putting back replaces files,
// so it has the same care as the change did.

import type { Workspace } from '../config/workspace.ts';
import { type Inventory, takeInventory } from '../inventory/inventory.ts';
import { checkClosed } from '../inventory/protection.ts';
import { readSessions } from '../inventory/sessions.ts';
import { realPath } from '../kit/files.ts';
import { groupBy, lazy } from '../model/collections.ts';
import type { Problem } from '../model/errors.ts';
import { Refusal } from '../model/plan.ts';
import { type Entry, sessionKey } from '../storage/trash/entry.ts';
import { isInPlace, isSameMoment } from '../storage/trash/revision.ts';
import { Trash } from '../storage/trash/trash.ts';

export function changedSince({ dir }: Entry): Refusal {
  return new Refusal('conflict', `has changed in its store since, so both versions stay: the older is in ${dir}`);
}

/** Gives a check that throws for an entry whose session is open, or has gone on since. It looks at the machine once. */
export function revisionCheck(workspace: Workspace): (entry: Entry) => Promise<void> {
  const look = lazy((): Promise<Inventory> => takeInventory(workspace));
  const bySession = lazy(async () =>
    groupBy((await look()).rows, ({ id, instance }) => sessionKey({ store: instance.dir, session: id ?? '' })),
  );
  return async (entry) => {
    if (!entry.revision) return;
    const inventory = await look();
    if (!inventory.scan.instances.some(({ dir }) => dir === entry.store)) {
      throw new Refusal('may_be_open', `may be open: ${entry.store} is no longer a configured store`);
    }
    const rows = (await bySession()).get(sessionKey(entry));
    const unread = inventory.problems.find(({ agent, incomplete }) => agent === entry.agent && incomplete);
    if (!rows && unread) throw new Refusal('error', `was left as it is: ${unread.message}`);
    for (const row of rows ?? []) {
      checkClosed(row, true, inventory);
      if (row.session && !isSameMoment(row.session.lastUsed, entry.revision.lastUsed)) throw changedSince(entry);
    }
  };
}

/** Takes back whatever a crash left half done. */
export function recoverTrash(workspace: Workspace): Promise<void> {
  return new Trash(workspace.places).recover(revisionCheck(workspace));
}

export interface Locations {
  /** The main file or database of each session in those entries' stores, by `sessionKey`. */
  paths: Map<string, string>;
  /** The birth of each, likewise. */
  births: Map<string, string | undefined>;
  /** The stores that were looked at, each with what could not be read there. */
  stores: Map<string, Problem[]>;
}

export async function locationsOf({ instances, places }: Workspace, entries: readonly Entry[]): Promise<Locations> {
  const found: Locations = { paths: new Map(), births: new Map(), stores: new Map() };
  for (const instance of instances) {
    const store = instance.dir;
    if (!entries.some((entry) => entry.agent === instance.name && entry.store === store)) continue;
    const problems: Problem[] = [];
    for (const { id, source } of await readSessions(instance, places.cache, problems)) {
      found.paths.set(sessionKey({ store, session: id }), source.path);
      found.births.set(sessionKey({ store, session: id }), source.birth);
    }
    found.stores.set(
      store,
      problems.filter(({ incomplete }) => incomplete),
    );
  }
  return found;
}

export const pathsOf = ({ files, rows }: Entry): string[] => [
  ...files.map(({ path }) => path),
  ...rows.map(({ database }) => database),
];

/** Throws where the entry would come back as a double, and might hide newer turns, or as a part of another session. */
export function checkNotElsewhere(entry: Entry, { paths, births }: Locations): void {
  const path = paths.get(sessionKey(entry));
  if (path === undefined) return;
  const { revision, dir, birth, id } = entry;
  if (birth && births.get(sessionKey(entry)) !== birth) {
    const wayOut = `it stays in ${dir}, and "agentps restore ${id}" brings it back once that one is deleted`;
    throw new Refusal('conflict', `has had its id given to another conversation: ${wayOut}`);
  }
  if (revision ? isInPlace(entry, revision) : pathsOf(entry).map(realPath).includes(realPath(path))) return;
  throw new Refusal('conflict', `is now at ${path}, so both versions stay: the older is in ${dir}`);
}
