// What delete, mv and compact share: they touch only closed sessions, in the order of their dependencies, and check
// all of that again after the confirmation.

import { lstatSync } from 'node:fs';
import { strictStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { type Inventory, LIVE_ONLY, takeInventory } from '../inventory/inventory.ts';
import { sortRows } from '../inventory/order.ts';
import { checkClosed, checkUnpinned } from '../inventory/protection.ts';
import type { StoredRow } from '../inventory/row.ts';
import { isStored, keyOf, pidsOf, type Row } from '../inventory/row.ts';
import type { Dependency } from '../kit/handler.ts';
import { groupBy } from '../model/collections.ts';
import { errorCode } from '../model/errors.ts';
import { emptyPlan, type Outcome, type Plan, type Progress, Refusal, setAside, type Target } from '../model/plan.ts';
import { shortId } from '../model/session.ts';
import { SECOND } from '../model/time.ts';
import type { EntryLabel } from '../storage/trash/entry.ts';
import { newId } from '../storage/trash/trash.ts';

export interface SessionStep extends Target {
  row: StoredRow;
  /** The sessions that this one depends on. */
  needs: string[];
  /** A move loses nothing, so it is the one change that a pin allows. */
  reason?: EntryLabel['reason'];
}

/** The sessions to act on. The inventory is of everything, since a session that stays may depend on one that goes. */
export interface Chosen {
  rows: readonly Row[];
  named: ReadonlySet<Row>;
  inventory: Inventory;
}

/** Completes a closed session's step. It throws to set the session aside, and gives null where there is nothing to do. */
export type Prepare<Step> = (step: SessionStep, warn: (message: string) => void) => Promise<Step | null>;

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

/** Why a session that was seen earlier is not in this inventory. It is gone only if its store could be read. */
export function whyMissing({ instance, session }: Row, { problems }: Inventory): Refusal {
  const path = session?.source.path ?? instance.dir;
  const own = problems.filter(({ agent }) => agent === instance.name);
  const cause = own.find(({ message }) => message.includes(path)) ?? own.find(({ incomplete }) => incomplete);
  return cause && !isSurelyAbsent(path)
    ? new Refusal('error', `was left as it is: ${cause.message}`)
    : new Refusal('changed', 'is already gone');
}

function isSurelyAbsent(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) === undefined;
  } catch {
    return false;
  }
}

/** How long a look at the running agents is trusted during a long batch. */
const ACTIVITY_LIFE = SECOND / 2;

/** One run through a confirmed plan. */
export class Batch {
  readonly id = newId();
  private lookedAt = performance.now();
  /** The sessions that have to stay, each with the dependent that did. */
  private readonly stillNeeded = new Map<string, string>();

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
        row ? new Refusal('changed', 'has changed since the plan: try again') : whyMissing(step.row, inventory),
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
    const doubts = new Map(confirmed.map((step) => [nameOf(step), step.doubt]));
    return again.planned.map((step) => ({ ...step, doubt: doubts.get(nameOf(step)) }));
  }

  /** To be called just before a session is touched. */
  async checkClosed({ row, named, reason }: SessionStep): Promise<void> {
    if (performance.now() - this.lookedAt > ACTIVITY_LIFE) {
      this.lookedAt = performance.now();
      this.inventory = await takeInventory(this.workspace, { past: LIVE_ONLY });
    }
    checkClosed(row, named, this.inventory);
    if (reason !== 'move') checkUnpinned(row, this.inventory);
  }

  /** Does a step, or a part of one. If that fails the step is set aside, and so later are those that it depends on. */
  async attempt(step: SessionStep, work: () => Promise<void>): Promise<void> {
    const { instance, session } = step.row;
    try {
      const dependent = this.stillNeeded.get(`${instance.name} ${session.id}`);
      if (dependent) throw neededBy(dependent);
      await work();
    } catch (error) {
      for (const base of step.needs) this.stillNeeded.set(`${instance.name} ${base}`, session.id);
      setAside(this.outcome, step, error);
    }
  }

  /** `apply` resolves to the step's trash id. */
  async run<Step extends SessionStep>(
    steps: readonly Step[],
    apply: (step: Step, at: number) => Promise<string | null>,
    progress?: Progress,
  ): Promise<void> {
    for (const [at, step] of steps.entries()) {
      progress?.(at, steps.length);
      await this.attempt(step, async () => void this.outcome.done.push({ ...step, trashId: await apply(step, at) }));
    }
  }
}

export function explainFullDisk(error: unknown, reason: string): unknown {
  return ['ENOSPC', 'EDQUOT', 'SQLITE_FULL'].includes(errorCode(error) ?? '') ? new Refusal('error', reason) : error;
}

export function targetOf(row: Row, named: boolean): Target {
  const { instance, id, title, cwd } = row;
  const lastUsed = row.session?.lastUsed;
  return {
    agent: instance.name,
    session: id,
    pids: pidsOf(row),
    title,
    cwd,
    bytes: null,
    lastUsed,
    trashId: null,
    named,
  };
}
