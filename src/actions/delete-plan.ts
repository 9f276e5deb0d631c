import { type Inventory, takeInventory } from '../inventory/inventory.ts';
import { sortRows } from '../inventory/order.ts';
import { labelOf, type Row } from '../inventory/row.ts';
import { notFound, select } from '../inventory/select.ts';
import { strictStoreOf } from '../inventory/store.ts';
import type { Workspace } from '../inventory/workspace.ts';
import type { Dependency } from '../kit/handler.ts';
import { groupBy } from '../model/collections.ts';
import { shortId } from '../model/ids.ts';
import type { Selection } from '../model/selection.ts';
import { findSpareCopies } from './duplicates.ts';
import { holdingsOf } from './holdings.ts';
import { emptyPlan, missing, type Plan, Refusal, setAside, type Target, targetOf } from './plan.ts';
import { checkClosed } from './protection.ts';
import type { Holdings } from './trash/entry.ts';

export interface DeleteStep extends Target {
  row: Row;
  holdings: Holdings;
  /** The sessions that this one depends on. */
  needs: string[];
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
  const plan = await planDeleteOf(rows, named, inventory, options);
  plan.failed.push(...unmatched.map(notFound).map(missing));
  return plan;
}

/** Needs an inventory of everything, since a session that stays may depend on one that goes. */
export async function planDeleteOf(
  rows: readonly Row[],
  named: ReadonlySet<Row>,
  inventory: Inventory,
  { dupes, purge }: DeleteOptions,
): Promise<Plan<DeleteStep>> {
  const plan = emptyPlan<DeleteStep>(inventory.problems);
  const spare = dupes ? await findSpareCopies(inventory.rows) : null;
  const steps: DeleteStep[] = [];
  for (const row of sortRows(rows, 'date')) {
    // A sweep is after sessions, and a running agent that has stored none is not one.
    if ((spare && !spare.has(row)) || (!row.session && !named.has(row))) continue;
    const target = targetOf(row, named.has(row));
    try {
      if (spare?.get(row)) throw spare.get(row);
      const warning = checkClosed(row, target.named, inventory);
      if (purge) checkDependentsKnown(row, inventory);
      const holdings = await holdingsOf(row);
      for (const message of [warning, holdings.caveat && `${labelOf(row)} ${holdings.caveat}`]) {
        if (message) plan.problems.push({ agent: row.instance.name, message, incomplete: false });
      }
      steps.push({ ...target, bytes: holdings.bytes, row, holdings, needs: [] });
    } catch (error) {
      setAside(plan, target, error);
    }
  }
  for (const group of groupBy(steps, ({ row }) => row.instance).values()) {
    plan.planned.push(...(await inDependencyOrder(group, inventory, plan)));
  }
  return plan;
}

/** One bad file should not stop every delete. It does stop those that could not be undone. */
function checkDependentsKnown({ instance }: Row, { problems }: Inventory): void {
  const isPartlyUnread = problems.some(({ agent, incomplete }) => agent === instance.name && incomplete);
  if (isPartlyUnread && instance.handler.dependencies) {
    throw new Refusal('needed', 'may be needed by a session that cannot be read: delete it without --purge');
  }
}

/** The steps of one instance, each before those that it depends on. Any that a staying session needs is set aside. */
async function inDependencyOrder(
  steps: [DeleteStep, ...DeleteStep[]],
  inventory: Inventory,
  plan: Plan,
): Promise<DeleteStep[]> {
  const { instance } = steps[0].row;

  const sessions = inventory.rows.flatMap((row) => (row.instance === instance && row.session) || []);
  let dependencies: readonly Dependency[];
  try {
    dependencies = (await instance.handler.dependencies?.(sessions, strictStoreOf(instance))) ?? [];
  } catch (error) {
    for (const step of steps) setAside(plan, step, error);
    return [];
  }
  const dependentsOf = groupBy(dependencies, ({ needs }): string | null => needs);
  const basesOf = groupBy(dependencies, ({ session }): string | null => session);

  const ordered = new Map<string | null, DeleteStep>();
  const blockerOf = (step: DeleteStep): Dependency | undefined =>
    dependentsOf.get(step.session)?.find(({ session }) => !ordered.has(session));
  for (let before = -1; before < ordered.size; ) {
    before = ordered.size;
    for (const step of steps.filter((step) => !ordered.has(step.session) && !blockerOf(step))) {
      ordered.set(step.session, { ...step, needs: (basesOf.get(step.session) ?? []).map(({ needs }) => needs) });
    }
  }
  for (const step of steps) {
    const blocker = blockerOf(step);
    if (blocker) setAside(plan, step, neededBy(blocker.session));
  }
  return [...ordered.values()];
}

export function neededBy(dependent: string): Refusal {
  return new Refusal('needed', `holds history that ${shortId(dependent)} continues: delete both, or neither`);
}
