import { UsageError } from '../../model/errors.ts';
import { runTop } from '../../tui/app.ts';
import { localSource } from '../../tui/source.ts';
import type { Arguments } from '../arguments.ts';
import type { Run } from '../definitions/index.ts';
import { parseSelection } from '../selection.ts';

function delayOf(args: Arguments): number | undefined {
  const typed = args.text('delay');
  if (typed === undefined) return undefined;
  if (!/^(\d+\.?\d*|\.\d+)$/.test(typed)) throw new UsageError(`--delay takes seconds, 0 or more, not "${typed}"`);
  return Number(typed);
}

export const run: Run = async (args, workspace) => {
  if (args.words.length > 0) throw new UsageError('top takes no selector: narrow it with a filter, such as --cwd');
  const delay = delayOf(args) ?? workspace.config.ui.delay;
  const selection = parseSelection(args, workspace);
  const canDraw = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';
  if (!canDraw || args.flag('json')) return (await import('./list.ts')).run(args, workspace);
  return runTop({ workspace, source: localSource(workspace, selection), delay, configPath: args.text('config') });
};
