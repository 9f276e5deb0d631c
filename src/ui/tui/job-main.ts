// The program of the view's child process. It does one job, and tells the view in messages.
import { constants, getPriority, setPriority } from 'node:os';
import { openWorkspace, type Workspace } from '../../config/workspace.ts';
import { takeInventory } from '../../inventory/inventory.ts';
import { isListed, keyOf } from '../../inventory/row.ts';
import { errorMessage, Failure } from '../../model/errors.ts';
import { withIndex } from '../../queries/indexed.ts';
import { search } from '../../queries/search.ts';
import { type Inspection, inspect } from '../../queries/show.ts';
import { parseQuery } from '../../queries/terms.ts';
import { inspectionLines } from '../../view/inspection.ts';
import { themeFor } from '../../view/theme.ts';
import type { Order } from './jobs.ts';
import type { ViewMessage } from './state.ts';

const tell = (message: ViewMessage): Promise<void> => new Promise((sent) => process.send?.(message, () => sent()));

async function describe(workspace: Workspace, key: string, width: number): Promise<void> {
  const inventory = await takeInventory(workspace);
  const row = inventory.rows.find((other) => keyOf(other) === key);
  if (!row) throw new Failure('This session is no longer there.');
  const show = (inspection: Inspection, isCounting: boolean): Promise<void> => {
    const lines = inspectionLines(inspection, workspace.config.ui.date, { width, theme: themeFor(true), isCounting });
    return tell({ kind: 'detail', key, lines, isPartial: isCounting });
  };
  await show(await inspect(workspace, inventory, row, { beforeUsage: (early) => show(early, true) }), false);
}

async function find(workspace: Workspace, typed: string): Promise<void> {
  const query = parseQuery(typed);
  if (query.required.length === 0) throw new Failure('give a word to search for');
  const inventory = await takeInventory(workspace);
  let percent = 0;
  const progress = (done: number, total: number): void => {
    if (Math.floor((100 * done) / total) === percent) return;
    percent = Math.floor((100 * done) / total);
    void tell({ kind: 'indexing', query: typed, progress: done / total });
  };
  const rows = inventory.rows.filter(isListed);
  const { hits } = await withIndex(workspace, inventory, { progress }, (index) =>
    search(index, { query, rows, limit: Infinity }),
  );
  await tell({ kind: 'hits', query: typed, hits: hits.map(({ row, snippets }) => [keyOf(row), snippets.slice(0, 1)]) });
}

async function serve({ job, configPath }: Order): Promise<void> {
  try {
    const workspace = await openWorkspace(configPath);
    await (job.kind === 'detail' ? describe(workspace, job.key, job.width) : find(workspace, job.query));
  } catch (error) {
    await tell({ kind: 'failed', work: job.kind, reason: errorMessage(error) });
  }
  process.exit();
}

// The view's keys come first.
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
process.once('message', (order: Order) => void serve(order));
process.once('disconnect', () => process.exit());
