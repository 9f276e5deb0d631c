// Stops what sessions have left behind.

import type { Workspace } from '../config/workspace.ts';
import { type Inventory, takeInventory } from '../inventory/inventory.ts';
import { keyOf } from '../inventory/row.ts';
import { changedSincePlan, emptyPlan, notFoundTarget, type Plan, setAside, type Target } from '../model/plan.ts';
import { identityOf } from '../model/process.ts';
import type { Selection } from '../model/selection.ts';
import { platform } from '../platform/index.ts';
import { chooseLeftovers, findLeftovers, type Leftover, leftNothing } from '../queries/leftovers/index.ts';
import { endedMeanwhile, planKill, stopProcesses, stopSession } from './kill.ts';
import { type Action, applyAtOnce } from './runner.ts';
import { targetOf } from './targets.ts';

export interface LeftoverStep extends Target, Leftover {}

export function stopLeftoversAction(workspace: Workspace, selection: Selection, force: boolean): Action<LeftoverStep> {
  return {
    async plan() {
      const { value, problems, unmatched, inventory } = await chooseLeftovers(workspace, selection);
      return planStopping(value, inventory, {
        ...emptyPlan(problems),
        failed: unmatched.map(leftNothing).map(notFoundTarget),
      });
    },
    planAgain: (confirmed) => planAgain(workspace, confirmed),
    apply: (steps, outcome) =>
      applyAtOnce(steps, outcome, ({ row, processes }) =>
        row.live ? stopSession(workspace, { row, live: row.live }, force) : stopProcesses(processes, force),
      ),
  };
}

/** An agent that is still running has all the protection that `kill` gives it. */
function planStopping(leftovers: readonly Leftover[], inventory: Inventory, start: Plan<never>): Plan<LeftoverStep> {
  const rows = leftovers.map(({ row }) => row).filter(({ live }) => live);
  const plan = planKill({ rows, named: new Set(), inventory, start });
  const allowed = leftovers.filter(({ row }) => !row.live || plan.planned.some((step) => step.row === row));
  const planned = allowed.map((leftover) => ({
    ...targetOf(leftover.row, false),
    ...leftover,
    pids: leftover.processes.map(({ pid }) => pid),
  }));
  return { ...plan, planned };
}

/** A PID may be another's by now, and a session may have been resumed. */
async function planAgain(workspace: Workspace, steps: readonly LeftoverStep[]): Promise<Plan<LeftoverStep>> {
  const inventory = await takeInventory(workspace);
  const [current, start] = [findLeftovers(workspace, inventory), emptyPlan<never>([])];
  const confirmed = steps.flatMap((step): Leftover[] => {
    const now = current.find(({ row, cause }) => keyOf(row) === keyOf(step.row) && cause === step.cause);
    const shown = step.processes.map(identityOf);
    const roots = now?.processes.filter((process) => shown.includes(identityOf(process))) ?? [];
    // A dev server's workers come and go, and are as much a part of it as those that were shown.
    const processes = inventory.scan.table.withDescendants(roots, (child) => !now?.processes.includes(child));
    if (now && processes.length > 0 && (!now.row.live || processes.length === now.processes.length))
      return [{ ...now, processes }];
    setAside(start, step, step.processes.some(platform.reread) ? changedSincePlan() : endedMeanwhile());
    return [];
  });
  return planStopping(confirmed, inventory, start);
}
