import { recoverTrash } from '../../../actions/recover.ts';
import { applyEmptying, planEmptying } from '../../../actions/restore.ts';
import type { Workspace } from '../../../config/workspace.ts';
import { type Problem, UsageError } from '../../../model/errors.ts';
import { expiriesOf } from '../../../storage/trash/expiry.ts';
import { restoredIds } from '../../../storage/trash/restored.ts';
import { Trash } from '../../../storage/trash/trash.ts';
import { entryJson, trashLines } from '../../../view/trash.ts';
import type { Arguments } from '../arguments.ts';
import { type Action, carryOut } from '../confirm.ts';
import type { Run } from '../definitions/index.ts';
import { print, printJson, reportProblems, tableOptionsFor, warn } from '../output.ts';

export const run: Run = async (args, workspace) => {
  const trash = new Trash(workspace.places);
  const verb = args.words.join(' ');
  if (verb === 'empty') return empty(trash, args, workspace);
  if (verb !== '' && verb !== 'list')
    throw new UsageError(`trash does not know "${verb}": use "trash" or "trash empty"`);

  const problems: Problem[] = [];
  const all = trash.entries(problems);
  const [expiries, restored] = [expiriesOf(all, workspace.config.trashDays), restoredIds(workspace.places.data)];
  const entries = all.map((entry) => ({
    ...entry,
    expires: expiries.get(entry) ?? 0,
    restored: restored.has(entry.id),
  }));
  if (args.flag('json')) printJson(entries.map(entryJson));
  else if (entries.length > 0) print(trashLines(entries, workspace, tableOptionsFor(process.stdout)));
  else if (problems.length === 0) warn('the trash is empty');
  return reportProblems(problems);
};

async function empty(trash: Trash, args: Arguments, workspace: Workspace): Promise<number> {
  // An entry left by a crash may hold the only copy of a part of a session that is still listed.
  if (!args.flag('dry-run')) await recoverTrash(workspace);
  const plan = planEmptying(trash);
  const action: Action = {
    plan,
    apply: (progress) => applyEmptying(trash, plan, progress),
    doing: 'Destroying',
    question: (count) => `Destroy ${count} for good?`,
    result: (count) => `Destroyed ${count}.`,
  };
  return carryOut(action, args, workspace);
}
