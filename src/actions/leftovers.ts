// Stops what sessions have left behind.

import type { Workspace } from '../config/workspace.ts';
import { type Inventory, takeInventory } from '../inventory/inventory.ts';
import { keyOf } from '../inventory/row.ts';
import { type Outcome, outcomeOf, type Plan, Refusal, setAside, type Target } from '../model/plan.ts';
import { identityOf } from '../model/process.ts';
import { platform } from '../platform/index.ts';
import { findLeftovers, type Leftover } from '../queries/leftovers/index.ts';
import { targetOf } from './batch.ts';
import { planKillOf, stopAll, stopProcesses, stopSession } from './kill.ts';

export interface LeftoverStep extends Target, Leftover {}

/** An agent that is still running has all the protection that `kill` gives it. */
export function planStopping(leftovers: readonly Leftover[], inventory: Inventory): Plan<LeftoverStep> {
  const running = leftovers.map(({ row }) => row).filter(({ live }) => live);
  const plan = planKillOf(running, new Set(), inventory);
  const allowed = leftovers.filter(({ row }) => !row.live || plan.planned.some((step) => step.row === row));
  const planned = allowed.map((leftover) => ({
    ...targetOf(leftover.row, false),
    ...leftover,
    pids: leftover.processes.map(({ pid }) => pid),
  }));
  return { ...plan, planned };
}

export async function applyStopping(workspace: Workspace, plan: Plan<LeftoverStep>, force: boolean): Promise<Outcome> {
  const outcome = outcomeOf(plan);
  if (plan.planned.length === 0) return outcome;
  // Time has passed since the plan: a PID may be another's, and a session may have been resumed.
  const inventory = await takeInventory(workspace);
  const current = findLeftovers(workspace, inventory);
  const confirmed = plan.planned.flatMap((step): Leftover[] => {
    const now = current.find(({ row, cause }) => keyOf(row) === keyOf(step.row) && cause === step.cause);
    const shown = step.processes.map(identityOf);
    const roots = now?.processes.filter((process) => shown.includes(identityOf(process))) ?? [];
    // A dev server's workers come and go, and are as much a part of it as those that were shown.
    const processes = inventory.scan.table.withDescendants(roots, (child) => !now?.processes.includes(child));
    if (now && processes.length > 0 && (!now.row.live || processes.length === now.processes.length))
      return [{ ...now, processes }];
    if (step.processes.some(platform.reread))
      setAside(outcome, step, new Refusal('changed', 'has changed since the plan: try again'));
    else setAside(outcome, step, new Refusal('not_running', 'has ended meanwhile'));
    return [];
  });
  const again = planStopping(confirmed, inventory);
  outcome.skipped.push(...again.skipped);
  return stopAll(again.planned, outcome, ({ row, processes }) =>
    row.live ? stopSession(workspace, { row, live: row.live }, force) : stopProcesses(processes, force),
  );
}
