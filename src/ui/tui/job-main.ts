// The program of the view's child process. It does one job, and tells the view in messages.

import { constants, getPriority, setPriority } from 'node:os';
import { markSeen } from '../../actions/seen.ts';
import { openWorkspace, type Workspace } from '../../config/workspace.ts';
import { errorMessage } from '../../model/errors.ts';
import { EVERYTHING, type Selection } from '../../model/selection.ts';
import type { SessionView } from '../../model/view.ts';
import { directReader, findAgain } from '../../queries/reader.ts';
import { searchSessions } from '../../queries/search.ts';
import { type Inspection, inspect } from '../../queries/show.ts';
import { readToday } from '../../queries/today.ts';
import { inspectionLines } from '../../view/inspection.ts';
import { figuresOf } from '../../view/quotas.ts';
import { themeFor } from '../../view/theme.ts';
import type { Order } from './jobs.ts';
import type { ViewMessage } from './state.ts';

const tell = (message: ViewMessage): Promise<void> => new Promise((sent) => process.send?.(message, () => sent()));

async function describe(workspace: Workspace, row: SessionView, width: number): Promise<void> {
  const show = (inspection: Inspection, isCounting: boolean): Promise<void> => {
    const lines = inspectionLines(inspection, workspace.config.ui.date, { width, theme: themeFor(true), isCounting });
    return tell({ kind: 'detail', key: row.key, lines, isPartial: isCounting });
  };
  const reader = directReader(workspace);
  const found = await findAgain(reader, row);
  markSeen(workspace, row);
  const { value } = await inspect(reader, found, (early) => show(early, true));
  await show(value, false);
}

async function find(workspace: Workspace, query: string): Promise<void> {
  let percent = 0;
  const progress = (done: number, total: number): void => {
    if (Math.floor((100 * done) / total) === percent) return;
    percent = Math.floor((100 * done) / total);
    void tell({ kind: 'indexing', query, progress: done / total });
  };
  const { value } = await searchSessions(directReader(workspace, progress), {
    text: query,
    selection: EVERYTHING,
    limit: Infinity,
    fuzzy: true,
  });
  await tell({
    kind: 'hits',
    query,
    loosened: value.loosened,
    hits: value.hits.map(({ session, snippets }) => [session.key, snippets.slice(0, 1)]),
  });
}

async function lookAtToday(workspace: Workspace, selection: Selection): Promise<void> {
  const today = await readToday(workspace, selection);
  const overlaps = Object.fromEntries(today.overlaps);
  await tell({ kind: 'today', today: { figures: figuresOf(today), overlaps, isPartial: today.isPartial } });
}

async function serve({ job, configPath }: Order): Promise<void> {
  try {
    const workspace = await openWorkspace(configPath);
    if (job.kind === 'detail') await describe(workspace, job.row, job.width);
    else if (job.kind === 'search') await find(workspace, job.query);
    else await lookAtToday(workspace, job.selection);
  } catch (error) {
    await tell({ kind: 'failed', work: job.kind, reason: errorMessage(error) });
  }
  process.exit();
}

// The view's keys come first.
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
process.once('message', (order: Order) => void serve(order));
process.once('disconnect', () => process.exit());
