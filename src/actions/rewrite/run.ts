import type { Workspace } from '../../inventory/workspace.ts';
import { Batch, type Prepare, planBatch } from '../batch.ts';
import { type Outcome, outcomeOf, type Plan } from '../plan.ts';
import { Trash } from '../trash/trash.ts';
import { type RewriteStep, rewrite } from './apply.ts';

export interface RewritePlan extends Plan<RewriteStep> {
  /** What made the plan, to make it again after the confirmation. */
  prepare: Prepare<RewriteStep>;
}

export async function applyRewrites(workspace: Workspace, plan: RewritePlan): Promise<Outcome> {
  const outcome = outcomeOf(plan);
  if (plan.planned.length === 0) return outcome;
  const trash = new Trash(workspace.places.data);
  await trash.expire(workspace.config.trashDays);
  await trash.locked(async () => {
    const batch = await Batch.begin(workspace, outcome);
    const steps = await batch.replan(plan.planned, (chosen) => planBatch(chosen, plan.prepare));
    await batch.run(steps, (step) => rewrite(workspace, trash, step, batch));
  });
  return outcome;
}
