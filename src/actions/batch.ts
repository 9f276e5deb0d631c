// What delete, mv and compact share: they touch only closed sessions, in the order of their dependencies, and check
// all of that again after the confirmation.
import { type Inventory, LIVE_ONLY, takeInventory } from '../inventory/inventory.ts';
import { sortRows } from '../inventory/order.ts';
import { keyOf, type Row } from '../inventory/row.ts';
import { strictStoreOf } from '../inventory/store.ts';
import type { Workspace } from '../inventory/workspace.ts';
import type { Dependency } from '../kit/handler.ts';
import { groupBy } from '../model/collections.ts';
import { errorCode } from '../model/errors.ts';
import { shortId } from '../model/ids.ts';
import type { Session } from '../model/session.ts';
import { SECOND } from '../model/time.ts';
import { emptyPlan, type Outcome, type Plan, Refusal, setAside, type Target, targetOf } from './plan.ts';
import { checkClosed, checkUnpinned } from './protection.ts';
import type { Label } from './trash/entry.ts';
import { newId } from './trash/trash.ts';

export type StoredRow = Row & { session: Session };

export interface SessionStep extends Target {
  row: StoredRow;
  /** The sessions that this one depends on. */
  needs: string[];
  /** A move loses nothing, so it is the one change that a pin allows. */
  reason?: Label['reason'];
}

/** The sessions to act on. The inventory is of everything, since a session that stays may depend on one that goes. */
export interface Chosen {
  rows: readonly Row[];
  named: ReadonlySet<Row>;
  inventory: Inventory;
}

/** Completes a closed session's step. It throws to set the session aside, and gives null where there is nothing to do. */
export type Prepare<Step> = (step: SessionStep, warn: (message: string) => void) => Promise<Step | null>;

export const isStored = (row: Row): row is StoredRow => row.session !== null;

export async function planBatch<Step extends SessionStep>(
  { rows, named, inventory }: Chosen,
  prepare: Prepare<Step>,
): Promise<Plan<Step>> {
  const plan = emptyPlan<Step>(inventory.problems);
  const steps: Step[] = [];
  for (const row of sortRows(rows, 'date')) {
    // A sweep is after sessions, and a running agent that has stored none is not one.
    if (!row.session && !named.has(row)) continue;
    const target = targetOf(row, named.has(row));
    const warn = (message: string): void =>
      void plan.problems.push({ agent: target.agent, message, incomplete: false });
    try {
      const warning = checkClosed(row, target.named, inventory);
      const step = isStored(row) ? await prepare({ ...target, row, needs: [] }, warn) : null;
      if (step && step.reason !== 'move') checkUnpinned(row, inventory);
      if (step) steps.push(step);
      if (step && warning) warn(warning);
    } catch (error) {
      // One line says this better than one for each session.
      if (error === inventory.pins) throw error;
      setAside(plan, target, error);
    }
  }
  for (const group of groupBy(steps, ({ row }) => row.instance).values()) {
    plan.planned = plan.planned.concat(await inDependencyOrder(group, inventory, plan));
  }
  return plan;
}

/** The steps of one instance, each before those that it depends on. Any that a staying session needs is set aside. */
async function inDependencyOrder<Step extends SessionStep>(
  steps: [Step, ...Step[]],
  inventory: Inventory,
  plan: Plan,
): Promise<Step[]> {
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

  const ordered = new Map<string | null, Step>();
  const blockerOf = (step: Step): Dependency | undefined =>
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

function neededBy(dependent: string): Refusal {
  return new Refusal('needed', `holds history that ${shortId(dependent)} continues: select both, or neither`);
}

/** How long a look at the running agents is trusted during a long batch. */
const ACTIVITY_LIFE = SECOND / 2;

/** One run through a confirmed plan. */
export class Batch {
  readonly id = newId();
  private lookedAt = Date.now();

  private constructor(
    private readonly workspace: Workspace,
    private readonly outcome: Outcome,
    public inventory: Inventory,
  ) {}

  static async begin(workspace: Workspace, outcome: Outcome): Promise<Batch> {
    return new Batch(workspace, outcome, await takeInventory(workspace));
  }

  /** Plans the confirmed sessions again. Only one that is unchanged since can go on. */
  async replan<Step extends SessionStep>(
    confirmed: readonly Step[],
    plan: (chosen: Chosen) => Promise<Plan<Step>>,
  ): Promise<Step[]> {
    const { inventory, outcome } = this;
    const current = new Map(inventory.rows.map((row) => [keyOf(row), row]));
    const named = new Set<Row>();
    const rows = confirmed.flatMap((step) => {
      const row = current.get(keyOf(step.row));
      const isAsPlanned =
        row?.session?.source.stamp === step.row.session.source.stamp && row.cwdMissing === step.row.cwdMissing;
      if (row && step.named) named.add(row);
      if (row && (row.live || isAsPlanned)) return [row];
      setAside(
        outcome,
        step,
        new Refusal('changed', row ? 'has changed since the plan: try again' : 'is already gone'),
      );
      return [];
    });
    const again = await plan({ rows, named, inventory });
    outcome.skipped.push(...again.skipped);
    outcome.failed.push(...again.failed);
    const nameOf = ({ agent, session }: Target): string => `${agent} ${session}`;
    const settled = new Set([...again.planned, ...outcome.skipped, ...outcome.failed].map(nameOf));
    for (const step of confirmed.filter((step) => !settled.has(nameOf(step)))) {
      setAside(outcome, step, new Refusal('changed', 'is no longer one of those that were asked for'));
    }
    return again.planned;
  }

  /** To be called just before a session is touched. */
  async checkClosed({ row, named, reason }: SessionStep): Promise<void> {
    if (Date.now() - this.lookedAt > ACTIVITY_LIFE) {
      this.lookedAt = Date.now();
      this.inventory = await takeInventory(this.workspace, { past: LIVE_ONLY });
    }
    checkClosed(row, named, this.inventory);
    if (reason !== 'move') checkUnpinned(row, this.inventory);
  }

  /** `apply` resolves to the step's trash id. A session whose dependent had to stay is left alone too. */
  async run<Step extends SessionStep>(
    steps: readonly Step[],
    apply: (step: Step) => Promise<string | null>,
  ): Promise<void> {
    const stayed: Step[] = [];
    for (const step of steps) {
      try {
        const dependent = stayed.find(({ needs }) => needs.includes(step.row.session.id));
        if (dependent) throw neededBy(dependent.row.session.id);
        this.outcome.done.push({ ...step, trashId: await apply(step) });
      } catch (error) {
        stayed.push(step);
        setAside(this.outcome, step, error);
      }
    }
  }
}

export function explainFullDisk(error: unknown, reason: string): unknown {
  return ['ENOSPC', 'EDQUOT', 'SQLITE_FULL'].includes(errorCode(error) ?? '') ? new Refusal('error', reason) : error;
}
