import { isatty } from 'node:tty';
import { applyDelete } from '../../../actions/delete.ts';
import { planDelete } from '../../../actions/delete-plan.ts';
import { recoverTrash } from '../../../actions/recover.ts';
import { type Action, carryOut } from '../confirm.ts';
import type { Run } from '../definitions/index.ts';
import { parseNarrowSelection } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const options = { dupes: args.flag('dupes'), purge: args.flag('purge') };
  const selection = parseNarrowSelection(args, workspace, options.dupes);
  if (!args.flag('dry-run')) await recoverTrash(workspace);
  // This is the one that is made for cron, and it can be undone.
  const unattended =
    selection.filters.orphans && !options.purge && !args.flag('ask') && !args.flag('yes') && !isatty(0);
  const plan = await planDelete(workspace, selection, { ...options, unattended });
  const action: Action = {
    plan,
    apply: (progress) => applyDelete(workspace, plan, options, progress),
    doing: 'Deleting',
    question: (count) => (options.purge ? `Destroy ${count} for good?` : `Move ${count} to the trash?`),
    result: (count) =>
      options.purge ? `Destroyed ${count}.` : `Moved ${count} to the trash. "agentps restore --last" undoes this.`,
    unasked: unattended,
  };
  return carryOut(action, args, workspace);
};
