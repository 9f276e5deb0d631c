import { applyStopping, planStopping } from '../../../actions/leftovers.ts';
import { takeInventory } from '../../../inventory/inventory.ts';
import { select } from '../../../inventory/select.ts';
import { sum } from '../../../model/collections.ts';
import { UsageError } from '../../../model/errors.ts';
import { notFoundTarget } from '../../../model/plan.ts';
import { plural } from '../../../model/text.ts';
import type { Overview } from '../../../platform/index.ts';
import { platform } from '../../../platform/index.ts';
import { findLeftovers } from '../../../queries/leftovers/index.ts';
import { leftoverJson, leftoverLines } from '../../../view/leftovers.ts';
import { type Action, carryOut } from '../confirm.ts';
import type { Run } from '../definitions/index.ts';
import { print, printJson, reportProblems, tableOptionsFor, warn } from '../output.ts';
import { problemsIn } from '../running.ts';
import { checkPrefixes, parseSelection } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const [kill, force] = [args.flag('kill'), args.flag('force')];
  if (force && !kill) throw new UsageError('--force says how to stop them: add --kill');
  const selection = parseSelection(args, workspace);
  if (selection.selectors.some(({ kind }) => kind === 'pid'))
    throw new UsageError('leftovers go by session: give an id or a path');
  if (kill) checkPrefixes(selection.selectors);
  const inventory = await takeInventory(workspace);
  const all = findLeftovers(workspace, inventory);
  const { rows, unmatched } = select(
    all.map(({ row }) => row),
    selection,
    { unlisted: true, copies: true },
  );
  const leftovers = all.filter(({ row }) => rows.includes(row));
  const complaints = unmatched.map(({ typed }) => `no session that matches "${typed}" has left anything behind`);
  // Without ps, only the CPU column is missing.
  const overviews =
    (leftovers.length > 0 && (await platform.overview().catch(() => null))) || new Map<number, Overview>();

  if (kill) {
    const plan = planStopping(leftovers, { ...inventory, problems: problemsIn(inventory, selection) });
    plan.failed.push(...complaints.map(notFoundTarget));
    const processesOf = (steps: readonly { pids: number[] }[]): string =>
      plural(
        sum(steps, ({ pids }) => pids.length),
        'process',
        'processes',
      );
    const action: Action = {
      plan,
      table: (options) => leftoverLines(plan.planned, overviews, options),
      apply: () => applyStopping(workspace, plan, force),
      question: (count) => `${force ? 'Kill' : 'Stop'} ${processesOf(plan.planned)} of ${count}?`,
      result: (count, done) => `Stopped ${processesOf(done)} of ${count}.`,
    };
    return carryOut(action, args, workspace);
  }
  if (args.flag('json')) printJson(leftovers.map((leftover) => leftoverJson(leftover, overviews)));
  else if (leftovers.length > 0) print(leftoverLines(leftovers, overviews, tableOptionsFor(process.stdout)));
  else if (process.stderr.isTTY && complaints.length === 0) warn('nothing has been left behind');
  for (const complaint of complaints) warn(complaint);
  return Math.max(reportProblems(problemsIn(inventory, selection)), Math.min(1, complaints.length));
};
