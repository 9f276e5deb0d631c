import type { Workspace } from '../../../config/workspace.ts';
import { UsageError } from '../../../model/errors.ts';
import { SECOND } from '../../../model/time.ts';
import { runTop } from '../../tui/app.ts';
import { localSource, type RowSource } from '../../tui/source.ts';
import type { Arguments } from '../arguments.ts';
import type { Run } from '../definitions/index.ts';
import { durationOf } from '../running.ts';
import { parseSelection } from '../selection.ts';

interface Rows {
  source(local: () => RowSource): RowSource;
  /** Prints them, where there is no screen to draw on. */
  list(): Promise<number>;
}

export async function openTop(args: Arguments, workspace: Workspace, rows: Rows): Promise<number> {
  if (args.words.length > 0) throw new UsageError('top takes no selector: narrow it with a filter, such as --cwd');
  const delay = (durationOf(args, 'delay') ?? workspace.config.ui.delay * SECOND) / SECOND;
  const canDraw = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';
  if (!canDraw || args.flag('json')) return rows.list();
  const source = rows.source(() => localSource(workspace, parseSelection(args, workspace)));
  return runTop({ workspace, source, delay, configPath: args.text('config') });
}

export const run: Run = (args, workspace) =>
  openTop(args, workspace, {
    source: (local) => local(),
    list: async () => (await import('./list.ts')).run(args, workspace),
  });
