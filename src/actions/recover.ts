// Taking back a move or a compaction replaces files, so it has the same care as making one.

import { type Inventory, takeInventory } from '../inventory/inventory.ts';
import type { Workspace } from '../inventory/workspace.ts';
import { groupBy, lazy } from '../model/collections.ts';
import { Refusal } from './plan.ts';
import { checkClosed } from './protection.ts';
import { sessionKey } from './trash/bases.ts';
import type { Entry } from './trash/entry.ts';
import { isSameMoment } from './trash/revision.ts';
import { Trash } from './trash/trash.ts';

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
    if (!inventory.activity.instances.some(({ dir }) => dir === entry.store)) {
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
