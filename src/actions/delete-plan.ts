import { type Inventory, takeInventory } from '../inventory/inventory.ts';
import { labelOf, type Row } from '../inventory/row.ts';
import { notFound, select } from '../inventory/select.ts';
import type { Workspace } from '../inventory/workspace.ts';
import type { Selection } from '../model/selection.ts';
import { type Chosen, planBatch, type SessionStep } from './batch.ts';
import { findSpareCopies } from './duplicates.ts';
import { holdingsOf } from './holdings.ts';
import { type KeptForks, keptForks } from './kept-forks.ts';
import { missing, type Plan, Refusal } from './plan.ts';
import { sessionKey } from './trash/bases.ts';
import type { Holdings } from './trash/entry.ts';
import { unsharedBytes } from './trash/files.ts';

export interface DeleteStep extends SessionStep {
  holdings: Holdings;
}

export interface DeleteOptions {
  /** Takes only the spare copies of sessions that are in several instances. */
  dupes: boolean;
  purge: boolean;
}

export async function planDelete(
  workspace: Workspace,
  selection: Selection,
  options: DeleteOptions,
): Promise<Plan<DeleteStep>> {
  const inventory = await takeInventory(workspace);
  const { rows, named, unmatched } = select(inventory.rows, selection, { hidden: true, copies: options.dupes });
  const plan = await planDeleteOf(rows, named, inventory, options, options.purge ? keptForks(workspace) : undefined);
  plan.failed.push(...unmatched.map(notFound).map(missing));
  return plan;
}

/** Needs an inventory of everything, since a session that stays may depend on one that goes. A purge needs `forks`. */
export async function planDeleteOf(
  rows: readonly Row[],
  named: ReadonlySet<Row>,
  inventory: Inventory,
  { dupes, purge }: DeleteOptions,
  forks?: KeptForks,
): Promise<Plan<DeleteStep>> {
  const spare = dupes ? await findSpareCopies(inventory.rows) : null;
  const chosen: Chosen = { rows: rows.filter((row) => spare?.has(row) ?? true), named, inventory };
  return planBatch(chosen, async (step, warn) => {
    const { row } = step;
    if (spare?.get(row)) throw spare.get(row);
    if (purge) checkDependentsKnown(row, inventory);
    const needed = forks?.get(sessionKey({ store: row.instance.dir, session: row.session.id }));
    if (needed) throw needed;
    const holdings = await holdingsOf(row);
    if (holdings.caveat) warn(`${labelOf(row)} ${holdings.caveat}`);
    return { ...step, bytes: holdings.bytes, freed: purge ? unsharedBytes(holdings.files) : undefined, holdings };
  });
}

/** One bad file should not stop every delete. It does stop those that could not be undone. */
function checkDependentsKnown({ instance }: Row, { problems }: Inventory): void {
  const isPartlyUnread = problems.some(({ agent, incomplete }) => agent === instance.name && incomplete);
  if (isPartlyUnread && instance.handler.dependencies) {
    throw new Refusal('needed', 'may be needed by a session that cannot be read: delete it without --purge');
  }
}
