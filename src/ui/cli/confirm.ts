// The course of every action: show the plan, ask, apply, report.
import { createInterface } from 'node:readline';
import type { Workspace } from '../../config/workspace.ts';
import { type Outcome, outcomeOf, type Plan, type Progress, succeeded, type Target } from '../../model/plan.ts';
import type { JsonObject } from '../../view/json.ts';
import { countTargets, outcomeJson, planLines, refusalText } from '../../view/plans.ts';
import type { TableOptions } from '../../view/table.ts';
import type { Arguments } from './arguments.ts';
import { print, printJson, reportProblems, tableOptionsFor, warn } from './output.ts';
import { withProgress } from './progress.ts';

export interface Action {
  plan: Plan;
  /** Shows the plan in the place of the usual table. */
  table?(options: TableOptions): string[];
  apply(progress: Progress): Promise<Outcome>;
  /** Begins the line of progress, as in "Deleting". */
  doing?: string;
  /** Each takes a count such as "2 sessions (1.2M)". An action without a question never asks. */
  question?(count: string): string;
  result(count: string, done: readonly Target[]): string;
  /** Further keys for --json. */
  totals?(done: readonly Target[]): JsonObject;
  /** True where no answer is needed even without --yes. */
  unasked?: boolean;
}

/** One such session can take seconds, with no chance to show progress meanwhile. */
const LARGE_SESSION = 32 * 1024 * 1024;

async function ask(question: string): Promise<string | null> {
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false });
  const { value, done } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  process.stdin.destroy();
  if (done || !process.stdin.isTTY) process.stderr.write('\n');
  return done ? null : value;
}

async function isConfirmed(question: string): Promise<boolean> {
  const answer = await ask(question);
  if (answer !== null && /^y(es)?$/i.test(answer.trim())) return true;
  warn(answer === null ? 'no answer came, so nothing was done: add --yes to go ahead without one' : 'nothing was done');
  return false;
}

function reportRefusals({ skipped, failed }: Plan, reported?: Plan): void {
  for (const refusal of skipped.slice(reported?.skipped.length)) warn(refusalText(refusal, 'skipped'));
  for (const refusal of failed.slice(reported?.failed.length)) warn(refusalText(refusal, 'failed'));
}

/** Resolves to the exit status. With nothing to do it prints nothing, so that cron sends no mail. */
export async function carryOut(action: Action, args: Arguments, { places }: Workspace): Promise<number> {
  const { plan, question } = action;
  const [json, dryRun] = [args.flag('json'), args.flag('dry-run')];
  const asks = plan.planned.length > 0 && !dryRun && question && !action.unasked && !args.flag('yes');
  if (plan.planned.length > 0 && (!json || asks)) {
    const stream = json ? process.stderr : process.stdout;
    const options = tableOptionsFor(stream);
    print(action.table?.(options) ?? planLines(plan.planned, places.home, options), stream);
  }
  reportProblems(plan.problems);
  // A pin that holds, or an orphan in doubt, is no news, and would have cron send mail every night.
  const isQuiet = plan.planned.length === 0 && !dryRun && !process.stderr.isTTY;
  reportRefusals({
    ...plan,
    skipped: plan.skipped.filter(
      ({ code, named }) => named || (code === 'doubtful' ? dryRun : !isQuiet || code !== 'pinned'),
    ),
  });

  const declined = asks && !(await isConfirmed(question(countTargets(plan.planned))));
  const isLong = plan.planned.some(({ bytes }) => (bytes ?? 0) > LARGE_SESSION);
  const describe = (count: string): string => `${action.doing ?? 'Done'}: ${count} sessions`;
  const outcome = dryRun || declined ? outcomeOf(plan) : await withProgress(action.apply, describe, { isLong });
  reportProblems(outcome.problems.slice(plan.problems.length));
  reportRefusals(outcome, plan);
  if (json) printJson({ ...outcomeJson(outcome, dryRun), ...action.totals?.(outcome.done) });
  else if (outcome.done.length > 0) print([action.result(countTargets(outcome.done), outcome.done)]);
  else if (dryRun && plan.planned.length > 0) print([`Dry run: nothing was done to ${countTargets(plan.planned)}.`]);
  return !declined && succeeded(outcome) ? 0 : 1;
}
