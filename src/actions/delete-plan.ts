// Plans a delete: which sessions may go, and what each owns.

import type { Workspace } from '../config/workspace.ts';
import { choose } from '../inventory/choose.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { ownedDataOf } from '../inventory/owned.ts';
import { labelOf, type Row } from '../inventory/row.ts';
import { type Plan, Refusal, setAside } from '../model/plan.ts';
import type { Selection } from '../model/selection.ts';
import { shortId } from '../model/session.ts';
import { keysOfBases, newestWholes, type OwnedData, sessionKey } from '../storage/trash/entry.ts';
import { unsharedBytes } from '../storage/trash/files.ts';
import { pinnedCopies, Trash } from '../storage/trash/trash.ts';
import { planBatch, type SessionStep } from './batch.ts';
import { findSpareCopies } from './duplicates.ts';
import { type Doubt, doubtsAbout, renamedFolders } from './orphans.ts';
import { type Chosen, chosenOf, targetOf } from './targets.ts';

export interface DeleteStep extends SessionStep {
  owned: OwnedData;
}

export interface DeleteOptions {
  /** Takes only the spare copies of sessions that are in several instances. */
  dupes: boolean;
  purge: boolean;
  /** Nobody will see the plan, so an orphan is taken only where nothing casts doubt on it. */
  unattended?: boolean;
}

export async function planDelete(
  workspace: Workspace,
  selection: Selection,
  options: DeleteOptions,
): Promise<Plan<DeleteStep>> {
  const chosen = chosenOf(await choose(workspace, selection, { hidden: true, copies: options.dupes }));
  if (!selection.filters.orphans) return planDeleteOf(workspace, chosen, options);
  const doubts = await doubtsAbout(chosen.rows, workspace, chosen.inventory, selection.filters);
  const spared = options.unattended ? doubts : new Map<Row, Doubt>();
  const plan = await planDeleteOf(
    workspace,
    { ...chosen, rows: chosen.rows.filter((row) => !spared.has(row)) },
    options,
  );
  for (const step of plan.planned) step.doubt = doubts.get(step.row)?.reason;
  for (const [row, { reason }] of spared) {
    const target = { ...targetOf(row, chosen.named.has(row)), doubt: reason };
    setAside(plan, target, new Refusal('doubtful', `${reason}: add --yes to take it`));
  }
  plan.problems.push(...renamedFolders(spared.values()));
  return plan;
}

export async function planDeleteOf(
  workspace: Workspace,
  chosen: Chosen,
  { dupes, purge }: DeleteOptions,
): Promise<Plan<DeleteStep>> {
  const { inventory } = chosen;
  const forks = purge ? keptForks(workspace) : null;
  const spare = dupes ? await findSpareCopies(inventory.rows) : null;
  return planBatch({ ...chosen, rows: chosen.rows.filter((row) => spare?.has(row) ?? true) }, async (step, warn) => {
    const { row } = step;
    if (spare?.get(row)) throw spare.get(row);
    if (purge) checkDependentsKnown(row, inventory);
    const needed = forks?.get(sessionKey({ store: row.instance.dir, session: row.session.id }));
    if (needed) throw needed;
    const owned = await ownedDataOf(row);
    if (owned.caveat) warn(`${labelOf(row)} ${owned.caveat}`);
    return { ...step, bytes: owned.bytes, freed: purge ? unsharedBytes(owned.files) : undefined, owned };
  });
}

/** One bad file should not stop every delete. It does stop those that could not be undone. */
function checkDependentsKnown({ instance }: Row, { problems }: Inventory): void {
  const isPartlyUnread = problems.some(({ agent, incomplete }) => agent === instance.name && incomplete);
  if (isPartlyUnread && instance.handler.dependencies) {
    throw new Refusal('needed', 'may be needed by a session that cannot be read: delete it without --purge');
  }
}

/** Why a session must not be destroyed, by its `sessionKey`. */
type KeptForks = ReadonlyMap<string, Refusal>;

/** A fork does not count where its base was saved with it or after it, since `restore` brings that copy along. */
function keptForks({ places }: Workspace): KeptForks {
  const refusals = new Map<string, Refusal>();
  const trash = new Trash(places);
  for (const folder of [pinnedCopies(places.data), trash]) {
    const entries = folder.entries();
    const saved = newestWholes(entries);
    for (const fork of entries.filter(({ revision }) => !revision)) {
      for (const key of keysOfBases(fork)) {
        const base = saved.get(key);
        // A pin copies a base again only when it has changed.
        if (base && (folder !== trash || base.order >= fork.order)) continue;
        const [place, wayOut] = folder === trash ? ['the trash', 'empty the trash'] : ['a pinned copy', 'unpin that'];
        const reason = `holds history that ${shortId(fork.session)} in ${place} continues`;
        refusals.set(key, new Refusal('needed', `${reason}: delete it without --purge, or ${wayOut} first`));
      }
    }
  }
  return refusals;
}
