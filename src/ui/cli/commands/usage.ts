import { BILLED, choose, untimed } from '../../../inventory/choose.ts';
import type { Row } from '../../../inventory/row.ts';
import { withIndex } from '../../../queries/indexed.ts';
import { GROUPINGS, groupUsage, quotasOf, spendingOf, totalOf } from '../../../queries/usage.ts';
import { quotaJson, quotaLines, usageJson, usageLines, usageNotes } from '../../../view/usage.ts';
import type { Run } from '../definitions/index.ts';
import { print, printJson, printNotes, reportProblems, reportUnmatched, tableOptionsFor, warn } from '../output.ts';
import { withProgress } from '../progress.ts';
import { parseSelection } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const grouping = args.choice('by', GROUPINGS) ?? 'day';
  const selection = parseSelection(args, workspace);
  const { inventory, rows, unmatched, problems } = await choose(workspace, untimed(selection), BILLED);
  const selected = rows.length === inventory.rows.length ? null : new Set(rows);
  const isSelected = (row: Row): boolean => selected?.has(row) ?? true;
  const json = args.flag('json');

  if (args.flag('limits')) {
    const quotas = await withProgress((progress) =>
      withIndex(workspace, inventory, { progress }, (index) => quotasOf(index, isSelected)),
    );
    if (json) printJson(quotas.map(quotaJson));
    else if (quotas.length > 0) print(quotaLines(quotas, tableOptionsFor(process.stdout)));
    else warn('no agent has recorded its quota');
  } else {
    const spending = await withProgress((progress) =>
      withIndex(workspace, inventory, { progress }, (index) =>
        spendingOf(index, isSelected, selection.filters, workspace.config.prices),
      ),
    );
    const [groups, total] = [groupUsage(spending, grouping), totalOf(spending)];
    if (json) printJson(usageJson(groups, total, grouping));
    else if (groups.length > 0)
      print(usageLines(groups, total, grouping, workspace.places.home, tableOptionsFor(process.stdout)));
    else warn('no request was recorded');
    if (!json && groups.length > 0) printNotes(usageNotes(total));
  }
  reportUnmatched(unmatched, args.flag('json'));
  return Math.max(reportProblems(problems()), Math.min(1, unmatched.length));
};
