import { inspect } from '../../../queries/show.ts';
import { inspectionJson, inspectionLines } from '../../../view/inspection.ts';
import type { Run } from '../definitions/index.ts';
import { findOne } from '../one-session.ts';
import { print, printJson, reportProblems, tableOptionsFor } from '../output.ts';
import { withProgress } from '../progress.ts';
import { showTranscript } from '../transcript.ts';

export const run: Run = async (args, workspace) => {
  if (args.flag('transcript') || args.flag('follow') || args.text('tail') !== undefined)
    return showTranscript(args, workspace);
  const { row, inventory } = await findOne(args.words, workspace, { everything: true });
  const reported = inventory.problems.length;
  const inspection = await withProgress((progress) => inspect(workspace, inventory, row, { progress }));
  if (args.flag('json')) printJson(inspectionJson(inspection));
  else print(inspectionLines(inspection, workspace.config.ui.date, tableOptionsFor(process.stdout)));
  return reportProblems(inventory.problems.slice(reported));
};
