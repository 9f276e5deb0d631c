import { applyPin, planPin } from '../../../actions/pin.ts';
import { type Action, carryOut } from '../confirm.ts';
import type { Run } from '../definitions/index.ts';
import { parseIds } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const plan = await planPin(workspace, parseIds(args, workspace));
  const action: Action = {
    plan,
    apply: (progress) => applyPin(workspace, plan, progress),
    doing: 'Copying',
    result: (count) => `Pinned ${count}.`,
  };
  return carryOut(action, args, workspace);
};
