import { choose } from '../../../inventory/choose.ts';
import { countsOf, parseFormat, statusLine } from '../../../view/status.ts';
import type { Run } from '../definitions/index.ts';
import { print, printJson, reportProblems, reportUnmatched } from '../output.ts';
import { liveOnly } from '../running.ts';
import { parseSelection } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const selection = liveOnly(parseSelection(args, workspace));
  const format = args.text('format');
  const lineOf = format === undefined ? statusLine : parseFormat(format);

  const { rows, unmatched, problems } = await choose(workspace, selection, { least: true, copies: true });

  if (args.flag('json')) printJson(countsOf(rows));
  else print([lineOf(countsOf(rows))]);

  reportUnmatched(unmatched, args.flag('json'));
  const status = reportProblems(problems());
  return unmatched.length > 0 ? 1 : status;
};
