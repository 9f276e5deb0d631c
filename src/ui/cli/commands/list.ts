import { SORT_ORDERS } from '../../../config/config.ts';
import { choose } from '../../../inventory/choose.ts';
import type { Inventory } from '../../../inventory/inventory.ts';
import { sortRows } from '../../../inventory/order.ts';
import { isListed } from '../../../inventory/row.ts';
import { scopeOf } from '../../../inventory/select.ts';
import { UsageError } from '../../../model/errors.ts';
import { printable } from '../../../model/text.ts';
import { summariseStores } from '../../../queries/list.ts';
import { rowJson } from '../../../view/json.ts';
import type { Run } from '../definitions/index.ts';
import { printJsonRows } from '../json-rows.ts';
import { print, reportProblems, reportUnmatched, warn } from '../output.ts';
import { parseSelection } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const selection = parseSelection(args, workspace);
  const [json, quiet, traces] = [args.flag('json'), args.flag('quiet'), args.flag('traces')];
  const order = args.choice('sort', SORT_ORDERS) ?? workspace.config.ui.sort;
  const limit = args.count('limit');
  if (json && quiet) throw new UsageError('--json and --quiet exclude each other: give one');
  // A script that reads JSON should not wait for the code that draws.
  const table = json || quiet ? null : await (await import('../table-options.ts')).prepareTable(args, workspace);

  const selected = await choose(workspace, selection, { least: !traces, copies: true, loose: args.flag('all') });
  const { inventory } = selected;
  const rows = sortRows(selected.rows, order);
  if (json) printJsonRows(rows.slice(0, limit), rowJson);
  else if (quiet) print(rows.flatMap(({ id }) => (id === null ? [] : printable(id))).slice(0, limit));
  else if (rows.length > 0) table?.print(rows, limit);

  const hasNoSessions = !scopeOf(selection).past && !inventory.rows.some(isListed);
  if (traces) await printTraces(inventory, table ? process.stdout : process.stderr);
  else if (table && hasNoSessions) {
    warn('no sessions found. It looked in:');
    await printTraces(inventory, process.stderr);
  } else if (table && rows.length === 0 && selected.unmatched.length === 0) warn('no session matches');

  reportUnmatched(selected.unmatched, args.flag('json'));
  const status = reportProblems(selected.problems());
  return selected.unmatched.length > 0 ? 1 : status;
};

async function printTraces(inventory: Inventory, stream: NodeJS.WriteStream): Promise<void> {
  const { traceLines } = await import('../../../view/listing.ts');
  print([...(stream === process.stdout ? [''] : []), ...traceLines(summariseStores(inventory), Date.now())], stream);
}
