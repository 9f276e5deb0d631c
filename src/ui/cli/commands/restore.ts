import { restorableCopies } from '../../../actions/pin-copies.ts';
import { applyRestore, planRestore, withoutDoubles } from '../../../actions/restore.ts';
import { UsageError } from '../../../model/errors.ts';
import { Trash } from '../../../storage/trash/trash.ts';
import { type Action, carryOut } from '../confirm.ts';
import type { Run } from '../definitions/index.ts';
import { warn } from '../output.ts';
import { checkPrefixes, parseSelector } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const selectors = args.words.map((word) => parseSelector(word, workspace));
  const last = args.flag('last');
  if (last && selectors.length > 0) throw new UsageError('give either ids or --last, not both');
  if (!last && selectors.length === 0) {
    throw new UsageError('give the ids to restore, or --last: "agentps trash" shows them');
  }
  checkPrefixes(selectors);
  const trash = new Trash(workspace.places);
  const found = last ? planRestore(trash, 'last') : planRestore(trash, selectors, await restorableCopies(workspace));
  const plan = await withoutDoubles(workspace, found);
  if (plan.planned.length + plan.skipped.length + plan.failed.length === 0) warn('the trash holds nothing of the kind');
  const action: Action = {
    plan,
    apply: (progress) => applyRestore(workspace, trash, plan, progress),
    doing: 'Restoring',
    question: (count) => `Restore ${count}?`,
    result: (count) => `Restored ${count}.`,
    unasked: !last && selectors.every(({ kind }) => kind === 'id'),
  };
  return carryOut(action, args, workspace);
};
