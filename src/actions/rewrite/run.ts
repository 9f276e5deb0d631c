import type { Workspace } from '../../inventory/workspace.ts';
import { Batch, type Prepare, planBatch } from '../batch.ts';
import { type Outcome, outcomeOf, type Plan, type Progress } from '../plan.ts';
import { expire } from '../trash/expiry.ts';
import { Trash } from '../trash/trash.ts';
import { type RewriteStep, readBack, type Swapped, swap, verify } from './apply.ts';

export interface RewritePlan extends Plan<RewriteStep> {
  /** What made the plan, to make it again after the confirmation. */
  prepare: Prepare<RewriteStep>;
  /** The trash entries that the plan has told the user to restore. */
  recommended?: ReadonlySet<string>;
}

/** Reading sessions back means listing their store, so that is done about this often, however many they are. */
const ROUNDS = 10;

export async function applyRewrites(workspace: Workspace, plan: RewritePlan, progress?: Progress): Promise<Outcome> {
  const outcome = outcomeOf(plan);
  if (plan.planned.length === 0) return outcome;
  const trash = new Trash(workspace.places);
  outcome.problems.push(...(await expire(workspace, ({ id }) => plan.recommended?.has(id) === true)));
  await trash.locked(async () => {
    const batch = await Batch.begin(workspace, outcome);
    const steps = await batch.replan(plan.planned, (chosen) => planBatch(chosen, plan.prepare));
    let started = 0;
    for (const round of roundsOf(steps)) {
      const swapped: Swapped[] = [];
      for (const step of round) {
        progress?.(started++, steps.length);
        await batch.attempt(step, async () => void swapped.push(await swap(workspace, trash, step, batch)));
      }
      const sessions = await readBack(workspace, round[0].row.instance, swapped);
      for (const one of swapped) {
        await batch.attempt(one.step, async () => {
          await verify(trash, one, sessions.get(one.entry.session));
          outcome.done.push({ ...one.step, trashId: one.entry.id });
        });
      }
    }
  });
  return outcome;
}

type Round = [RewriteStep, ...RewriteStep[]];

/** A round is of one instance. A session waits for a later round than those that depend on it. */
function roundsOf(steps: readonly RewriteStep[]): Round[] {
  const rounds: Round[] = [];
  const needed = new Set<string | null>();
  for (const step of steps) {
    const round = rounds.at(-1);
    if (round?.[0].agent === step.agent && round.length < steps.length / ROUNDS && !needed.has(step.session))
      round.push(step);
    else {
      rounds.push([step]);
      needed.clear();
    }
    for (const base of step.needs) needed.add(base);
  }
  return rounds;
}
