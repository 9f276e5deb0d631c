import { applyUnpin, planUnpin } from '../../../actions/pin.ts';
import { type Action, carryOut } from '../confirm.ts';
import type { Run } from '../definitions/index.ts';
import { parseIds } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const plan = await planUnpin(workspace, parseIds(args, workspace));
  const action: Action = {
    plan,
    apply: (progress) => applyUnpin(workspace, plan, progress),
    doing: 'Unpinning',
    result: (count, done) =>
      `Unpinned ${count}.${done.some(({ trashId }) => trashId) ? ' A copy that differs from the store is now in the trash.' : ''}`,
  };
  return carryOut(action, args, workspace);
};
