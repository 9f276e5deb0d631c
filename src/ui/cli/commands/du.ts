import { choose } from '../../../inventory/choose.ts';
import { DISK_GROUPINGS, sharesOf } from '../../../queries/du/index.ts';
import { measureDisk } from '../../../queries/du/measure.ts';
import { estimateSavings } from '../../../queries/du/savings.ts';
import { duJson, duLines } from '../../../view/du.ts';
import type { Run } from '../definitions/index.ts';
import { print, printJson, reportProblems, reportUnmatched, tableOptionsFor } from '../output.ts';
import { parseSelection } from '../selection.ts';

const TERMINAL_LINES = 20;

export const run: Run = async (args, workspace) => {
  const by = args.choice('by', DISK_GROUPINGS) ?? 'agent';
  const json = args.flag('json');
  const limit = args.count('limit') ?? (process.stdout.isTTY && !json ? TERMINAL_LINES : Infinity);
  const selection = parseSelection(args, workspace);
  const { inventory, rows, unmatched, problems } = await choose(workspace, selection, { unlisted: true, copies: true });
  const selected = new Set(rows);
  const disk = await measureDisk(workspace, inventory);

  // What belongs to no session has no age or directory to be selected by.
  const { agents, places, ...others } = selection.filters;
  const isWholeStores = selection.selectors.length + places.length === 0 && !Object.values(others).some(Boolean);
  const sessions = disk.sessions.filter(({ row }) => selected.has(row));
  const rests = disk.rests.filter(({ instance }) => isWholeStores && (agents?.includes(instance.name) ?? true));
  const shares = sharesOf({ sessions, rests, own: isWholeStores && !agents ? disk.own : [] }, by);
  const report = { by, shares, limit, savings: await estimateSavings(sessions, inventory) };

  if (json) printJson(duJson(report));
  else print(duLines(report, workspace.places.home, tableOptionsFor(process.stdout)));
  reportUnmatched(unmatched, args.flag('json'));
  return Math.max(reportProblems(problems()), Math.min(1, unmatched.length));
};
