// The course of every action: plan, wait for the answer, plan again, apply. Time passes while the question is open,
// so only what the second plan still has goes ahead.

import type { Workspace } from '../config/workspace.ts';
import type { Awaitable } from '../kit/handler.ts';
import { Failure, type Problem } from '../model/errors.ts';
import { type Outcome, outcomeOf, type Plan, type Progress, Refusal, setAside, type Target } from '../model/plan.ts';
import { platform } from '../platform/index.ts';
import type { Trash } from '../storage/trash/trash.ts';

export interface Action<Step extends Target = Target> {
  /** True where it can lose no conversation and stops no process. Any other is refused on the portable platform. */
  isHarmless?: boolean;
  /** True where what a crash left half done must be taken back first. */
  recovers?: boolean;
  plan(progress?: Progress): Promise<Plan<Step>>;
  /** Runs once it is confirmed, even if there is nothing to do. */
  before?(plan: Plan<Step>): Promise<Problem[]>;
  /** Its lock is held from the second plan to the end of `apply`. */
  trash?: Trash;
  /** Left out only where `apply` checks each step for itself, or a change since could do no harm. */
  planAgain?(confirmed: readonly Step[]): Promise<Plan<Step>>;
  /** Puts each step in the outcome. */
  apply(steps: readonly Step[], outcome: Outcome, progress?: Progress): Promise<void>;
  /** Runs last, even if there was nothing to do. */
  after?(done: readonly Step[]): Promise<Problem[]>;
}

/** A plan that is ready to be shown. */
export interface Proposal<Step extends Target = Target> {
  plan: Plan<Step>;
  /** To be called once the user has said yes. */
  apply(progress?: Progress): Promise<Outcome>;
}

export const UNSAFE_HERE =
  'without /proc, agentps cannot be sure what is open, so it removes, rewrites and stops nothing';

export async function propose<Step extends Target>(
  workspace: Workspace,
  action: Action<Step>,
  { dryRun = false, progress }: { dryRun?: boolean; progress?: Progress } = {},
): Promise<Proposal<Step>> {
  if (platform.name === 'portable' && !action.isHarmless && !dryRun)
    throw new Failure(`${UNSAFE_HERE}: --dry-run shows the plan`);
  if (action.recovers && !dryRun) await (await import('./recover.ts')).recoverTrash(workspace);
  const plan = await action.plan(progress);
  return { plan, apply: (applying) => apply(action, plan, applying) };
}

const keyOfTarget = ({ agent, session, pids }: Target): string => `${agent} ${session ?? pids[0]}`;

async function apply<Step extends Target>(
  action: Action<Step>,
  plan: Plan<Step>,
  progress?: Progress,
): Promise<Outcome> {
  const outcome = outcomeOf(plan);
  outcome.problems.push(...((await action.before?.(plan)) ?? []));
  const work = async (): Promise<void> =>
    action.apply(await stillPlanned(action, plan.planned, outcome), outcome, progress);
  if (plan.planned.length > 0) await (action.trash ? action.trash.locked(work) : work());
  outcome.problems.push(...((await action.after?.(doneAmong(plan.planned, outcome))) ?? []));
  return outcome;
}

/** Each confirmed step that the second plan leaves out is put in the outcome, with the reason. */
async function stillPlanned<Step extends Target>(
  action: Action<Step>,
  confirmed: readonly Step[],
  outcome: Outcome,
): Promise<readonly Step[]> {
  if (!action.planAgain) return confirmed;
  const { planned, skipped, failed } = await action.planAgain(confirmed);
  outcome.skipped = outcome.skipped.concat(skipped);
  outcome.failed = outcome.failed.concat(failed);
  const settled = new Set([...planned, ...skipped, ...failed].map(keyOfTarget));
  for (const step of confirmed.filter((step) => !settled.has(keyOfTarget(step)))) {
    setAside(outcome, step, new Refusal('changed', 'is no longer one of those that were asked for'));
  }
  const doubts = new Map(confirmed.map((step) => [keyOfTarget(step), step.doubt]));
  return planned.map((step) => ({ ...step, doubt: doubts.get(keyOfTarget(step)) }));
}

export function doneAmong<Step extends Target>(steps: readonly Step[], { done }: Outcome): Step[] {
  const identities = new Set(done.map(keyOfTarget));
  return steps.filter((step) => identities.has(keyOfTarget(step)));
}

/** Gives the steps that went well, and sets the others aside. */
export async function applyInTurn<Step extends Target>(
  steps: readonly Step[],
  outcome: Outcome,
  work: (step: Step) => Awaitable<void>,
  progress?: Progress,
): Promise<Step[]> {
  const done: Step[] = [];
  for (const [at, step] of steps.entries()) {
    progress?.(at, steps.length);
    try {
      await work(step);
      done.push(step);
    } catch (error) {
      setAside(outcome, step, error);
    }
  }
  return done;
}

/** For steps that each wait, as for a process to exit. */
export async function applyAtOnce<Step extends Target>(
  steps: readonly Step[],
  outcome: Outcome,
  work: (step: Step) => Promise<void>,
): Promise<void> {
  const running = new Map(steps.map((step) => [step, work(step)]));
  await Promise.allSettled(running.values());
  outcome.done = await applyInTurn(steps, outcome, (step) => running.get(step));
}
