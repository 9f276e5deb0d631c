import { choose } from '../inventory/choose.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { labelOf, type Row } from '../inventory/row.ts';
import { notFound } from '../inventory/select.ts';
import type { Workspace } from '../inventory/workspace.ts';
import type { Selection } from '../model/selection.ts';
import { type Chosen, planBatch, type SessionStep } from './batch.ts';
import { findSpareCopies } from './duplicates.ts';
import { holdingsOf } from './holdings.ts';
import { type KeptForks, keptForks } from './kept-forks.ts';
import type { Doubt } from './orphans.ts';
import { doubtsAbout, renamedFolders } from './orphans.ts';
import { missing, type Plan, Refusal, setAside, targetOf } from './plan.ts';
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
  /** Nobody will see the plan, so an orphan is taken only where nothing casts doubt on it. */
  unattended?: boolean;
}

export async function planDelete(
  workspace: Workspace,
  selection: Selection,
  options: DeleteOptions,
): Promise<Plan<DeleteStep>> {
  const choice = await choose(workspace, selection, { hidden: true, copies: options.dupes });
  const { inventory, rows, named, unmatched } = choice;
  const doubts = selection.filters.orphans ? await doubtsAbout(rows, workspace, inventory, selection.filters) : null;
  const spared = options.unattended && doubts ? doubts : new Map<Row, Doubt>();
  const forks = options.purge ? keptForks(workspace) : undefined;
  const plan = await planDeleteOf(
    rows.filter((row) => !spared.has(row)),
    named,
    inventory,
    options,
    forks,
  );
  for (const step of plan.planned) step.doubt = doubts?.get(step.row)?.reason;
  for (const [row, { reason }] of spared) {
    setAside(
      plan,
      { ...targetOf(row, named.has(row)), doubt: reason },
      new Refusal('doubtful', `${reason}: add --yes to take it`),
    );
  }
  plan.problems = [
    ...choice.problems().filter(({ incomplete }) => incomplete),
    ...plan.problems.filter(({ incomplete }) => !incomplete),
    ...renamedFolders(spared.values()),
  ];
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
