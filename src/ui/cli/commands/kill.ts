import { applyKill, planKill } from '../../../actions/kill.ts';
import { type Action, carryOut } from '../confirm.ts';
import type { Run } from '../definitions/index.ts';
import { parseNarrowSelection } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const force = args.flag('force');
  const plan = await planKill(workspace, parseNarrowSelection(args, workspace));
  const action: Action = {
    plan,
    apply: () => applyKill(workspace, plan, force),
    question: (count) => (force ? `Kill ${count}, tools included?` : `Stop ${count}?`),
    result: (count) => `Stopped ${count}.`,
  };
  return carryOut(action, args, workspace);
};
