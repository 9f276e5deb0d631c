import { takeInventory } from '../../inventory/inventory.ts';
import { notFound, scopeOf, select } from '../../inventory/select.ts';
import { countsOf, parseFormat, statusLine } from '../../view/status.ts';
import type { Run } from '../definitions/index.ts';
import { print, printJson, reportProblems, warn } from '../output.ts';
import { liveOnly, problemsIn } from '../running.ts';
import { parseSelection } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const selection = liveOnly(parseSelection(args, workspace));
  const format = args.text('format');
  const lineOf = format === undefined ? statusLine : parseFormat(format);

  const inventory = await takeInventory(workspace, scopeOf(selection));
  const { rows, unmatched } = select(inventory.rows, selection, { copies: true });
  if (args.flag('json')) printJson(countsOf(rows));
  else print([lineOf(countsOf(rows))]);

  for (const selector of unmatched) warn(notFound(selector));
  const status = reportProblems(problemsIn(inventory, selection));
  return unmatched.length > 0 ? 1 : status;
};
