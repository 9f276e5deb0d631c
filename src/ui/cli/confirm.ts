// Takes an action through the command line: shows its plan, asks, and reports the outcome.

import { createInterface } from 'node:readline';
import { type Action, propose } from '../../actions/runner.ts';
import type { Awaitable } from '../../kit/handler.ts';
import { outcomeOf, type Plan, succeeded, type Target } from '../../model/plan.ts';
import type { JsonObject } from '../../model/view.ts';
import { countTargets, outcomeJson, planLines, refusalText } from '../../view/plans.ts';
import type { TableOptions } from '../../view/table.ts';
import type { Call, CONFIRMATION } from './command.ts';
import { print, printJson, progressLine, reportProblems, tableOptionsFor, warn } from './output.ts';

/** What to say about an action. */
export interface Wording<Step extends Target> {
  /** Shows the plan in the place of the usual table. */
  table?(planned: readonly Step[], options: TableOptions): Awaitable<string[]>;
  /** Begin the lines of progress, as in "Deleting". */
  planning?: string;
  doing?: string;
  /** Said where the plan has nothing at all. */
  nothing?: string;
  /** Each takes a count such as "2 sessions (1.2M)". An action without a question never asks. */
  question?(count: string, planned: readonly Step[]): string;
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
export async function carryOut<Step extends Target>(
  action: Action<Step>,
  { options, workspace }: Call<typeof CONFIRMATION>,
  wording: Wording<Step>,
): Promise<number> {
  const { json, 'dry-run': dryRun } = options;
  const { question, planning = 'Planning', doing = 'Done' } = wording;
  const { plan, apply } = await propose(workspace, action, {
    dryRun,
    progress: progressLine((count) => `${planning}: ${count} sessions`),
  });
  if (wording.nothing && plan.planned.length + plan.skipped.length + plan.failed.length === 0) warn(wording.nothing);
  const asks = plan.planned.length > 0 && !dryRun && question && !wording.unasked && !options.yes;
  if (plan.planned.length > 0 && (!json || asks)) {
    const stream = json ? process.stderr : process.stdout;
    const table = tableOptionsFor(stream);
    print(
      (await wording.table?.(plan.planned, table)) ?? planLines(plan.planned, workspace.places.home, table),
      stream,
    );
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

  const declined = asks && !(await isConfirmed(question(countTargets(plan.planned), plan.planned)));
  const isLong = plan.planned.some(({ bytes }) => (bytes ?? 0) > LARGE_SESSION);
  const progress = progressLine((count) => `${doing}: ${count} sessions`, isLong ? 0 : undefined);
  const outcome = dryRun || declined ? outcomeOf(plan) : await apply(progress);
  reportProblems(outcome.problems.slice(plan.problems.length));
  reportRefusals(outcome, plan);
  if (json) printJson({ ...outcomeJson(outcome, dryRun), ...wording.totals?.(outcome.done) });
  else if (outcome.done.length > 0) print([wording.result(countTargets(outcome.done), outcome.done)]);
  else if (dryRun && plan.planned.length > 0) print([`Dry run: nothing was done to ${countTargets(plan.planned)}.`]);
  return !declined && succeeded(outcome) ? 0 : 1;
}
