// What delete, mv and compact share: they touch only closed sessions, in the order of their dependencies, and check
// all of that again after the confirmation.

import { strictStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { type Inventory, LIVE_ONLY, takeInventory } from '../inventory/inventory.ts';
import { checkClosed, checkUnpinned } from '../inventory/protection.ts';
import { isStored, keyOf, type Row, type StoredRow, viewOf } from '../inventory/row.ts';
import type { Dependency, Wanted } from '../kit/handler.ts';
import { groupBy, unique } from '../model/collections.ts';
import { isDiskFull } from '../model/errors.ts';
import { changedSincePlan, emptyPlan, type Outcome, type Plan, Refusal, setAside, type Target } from '../model/plan.ts';
import { shortId } from '../model/session.ts';
import { SECOND } from '../model/time.ts';
import { sortSessions } from '../model/view.ts';
import type { EntryLabel } from '../storage/trash/entry.ts';
import { newId } from '../storage/trash/trash.ts';
import { type Chosen, planFor, targetOf, whyMissing } from './targets.ts';

export interface SessionStep extends Target {
  row: StoredRow;
  /** The sessions that this one depends on. */
  needs: string[];
  /** A move loses nothing, so it is the one change that a pin allows. */
  reason?: EntryLabel['reason'];
}

/** Completes a closed session's step. It throws to set the session aside, and gives null where there is nothing to do. */
export type Prepare<Step> = (step: SessionStep, warn: (message: string) => void) => Promise<Step | null>;

export async function planBatch<Step extends SessionStep>(chosen: Chosen, prepare: Prepare<Step>): Promise<Plan<Step>> {
  const { rows, named, inventory } = chosen;
  const plan = planFor<Step>(chosen);
  const steps: Step[] = [];
  const inOrder = sortSessions(
    rows.map((row) => ({ ...viewOf(row), row })),
    'date',
  );
  for (const { row } of inOrder) {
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
  const stepOf = new Map(steps.map((step) => [step.session, step]));
  const waitsFor = new Map(steps.map(({ session }) => [session, dependentsOf.get(session)?.length ?? 0]));
  const ready = steps.filter(({ session }) => waitsFor.get(session) === 0);
  for (const step of ready) {
    const needs = (basesOf.get(step.session) ?? []).map(({ needs }) => needs);
    ordered.set(step.session, { ...step, needs });
    for (const base of needs.flatMap((id) => stepOf.get(id) ?? [])) {
      waitsFor.set(base.session, (waitsFor.get(base.session) ?? 0) - 1);
      if (waitsFor.get(base.session) === 0) ready.push(base);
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
const LOOK_LIFE = SECOND / 2;

/** One run through a confirmed plan. */
export class Batch {
  readonly id = newId();
  private agents: string[] = [];
  private lookedAt = 0;
  /** The sessions that have to stay, each with the dependent that did. */
  private readonly stillNeeded = new Map<string, string>();

  private latest?: Inventory;

  constructor(private readonly workspace: Workspace) {}

  /** The confirmed sessions as they are now. Only one that is unchanged since can go on. */
  async chooseAgain(confirmed: readonly SessionStep[]): Promise<Chosen> {
    this.agents = unique(confirmed.map(({ row }) => row.instance.name));
    const inventory = await this.look();
    const current = new Map(inventory.rows.map((row) => [keyOf(row), row]));
    const [named, start] = [new Set<Row>(), emptyPlan<never>([])];
    const rows = confirmed.flatMap((step) => {
      const row = current.get(keyOf(step.row));
      const isAsPlanned =
        row?.session?.source.stamp === step.row.session.source.stamp && row.cwdMissing === step.row.cwdMissing;
      if (row && step.named) named.add(row);
      if (row && (row.live || isAsPlanned)) return [row];
      setAside(start, step, row ? changedSincePlan() : whyMissing(viewOf(step.row), inventory));
      return [];
    });
    return { rows, named, inventory, start };
  }

  private async look(past?: Wanted): Promise<Inventory> {
    this.lookedAt = performance.now();
    this.latest = await takeInventory(this.workspace, { past, agents: this.agents });
    return this.latest;
  }

  /** What runs now, or did a moment ago. */
  async running(): Promise<Inventory> {
    return this.latest && performance.now() - this.lookedAt <= LOOK_LIFE ? this.latest : this.look(LIVE_ONLY);
  }

  /** To be called just before a session is touched. */
  async checkClosed({ row, named, reason }: SessionStep): Promise<void> {
    const inventory = await this.running();
    checkClosed(row, named, inventory);
    if (reason !== 'move') checkUnpinned(row, inventory);
  }

  /** Does a step, or a part of one. If that fails the step is set aside, and so later are those that it depends on. */
  async attempt(outcome: Outcome, step: SessionStep, work: () => Promise<void>): Promise<void> {
    const { instance, session } = step.row;
    try {
      const dependent = this.stillNeeded.get(`${instance.name} ${session.id}`);
      if (dependent) throw neededBy(dependent);
      await work();
    } catch (error) {
      for (const base of step.needs) this.stillNeeded.set(`${instance.name} ${base}`, session.id);
      setAside(outcome, step, error);
    }
  }
}

export function explainFullDisk(error: unknown, reason: string): unknown {
  return isDiskFull(error) ? new Refusal('error', reason) : error;
}
