import { basename, dirname, join } from 'node:path';
import { planMove } from '../../../actions/move.ts';
import { recoverTrash } from '../../../actions/recover.ts';
import { applyRewrites } from '../../../actions/rewrite.ts';
import { realPath } from '../../../kit/files.ts';
import { unique } from '../../../model/collections.ts';
import { Failure, UsageError } from '../../../model/errors.ts';
import { isWithin } from '../../../model/paths.ts';
import { printable } from '../../../model/text.ts';
import { reachableDirectory } from '../../../platform/drives.ts';
import { type Action, carryOut } from '../confirm.ts';
import type { Run } from '../definitions/index.ts';
import { warn } from '../output.ts';
import { absolutePath, parseSelection, spellingsOf } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const [old, target] = args.words.filter((word) => word.trim() !== '').map((word) => absolutePath(word, workspace));
  if (!old || !target || args.words.length > 2) throw new UsageError('give the old directory and the new one');
  // The old name may by now be a symlink to the new, so only its parent is resolved.
  const move = { from: unique([old, join(realPath(dirname(old)), basename(old))]), to: realPath(target) };
  if (move.from.includes(move.to)) throw new UsageError('the old directory and the new one are the same');
  if (spellingsOf(workspace.places.home).some((home) => isWithin(home, old))) {
    throw new UsageError('that would be every session: give a directory below your home');
  }
  if (!(await reachableDirectory(move.to)))
    throw new Failure(`${target} is not a directory: move the project first, then its sessions`);

  const { filters } = parseSelection(args, workspace, []);
  if (!args.flag('dry-run')) await recoverTrash(workspace);
  const plan = await planMove(workspace, move, filters);
  if (plan.planned.length + plan.skipped.length + plan.failed.length === 0) warn(`no session is at or under ${old}`);
  const action: Action = {
    plan,
    apply: (progress) => applyRewrites(workspace, plan, progress),
    doing: 'Moving',
    question: (count) => printable(`Move ${count} to ${move.to}?`),
    result: (count) => printable(`Moved ${count} to ${move.to}. "agentps restore --last" undoes this.`),
  };
  return carryOut(action, args, workspace);
};
