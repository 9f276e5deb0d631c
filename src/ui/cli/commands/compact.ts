import { planCompact } from '../../../actions/compact.ts';
import { recoverTrash } from '../../../actions/recover.ts';
import { applyRewrites } from '../../../actions/rewrite.ts';
import { sum } from '../../../model/collections.ts';
import { USUAL_MIN_SIZE } from '../../../queries/du/savings.ts';
import { formatBytes } from '../../../view/format.ts';
import { type Action, carryOut } from '../confirm.ts';
import type { Run } from '../definitions/index.ts';
import { withProgress } from '../progress.ts';
import { parseNarrowSelection } from '../selection.ts';

export const run: Run = async (args, workspace) => {
  const minSize = args.size('min-size');
  const selection = parseNarrowSelection(args, workspace, minSize !== undefined);
  if (!args.flag('dry-run')) await recoverTrash(workspace);
  const plan = await withProgress(
    (progress) => planCompact(workspace, selection, minSize ?? USUAL_MIN_SIZE, progress),
    (count) => `Measuring: ${count} sessions`,
  );
  const action: Action = {
    plan,
    apply: (progress) => applyRewrites(workspace, plan, progress),
    doing: 'Compacting',
    question: (count) => `Compact ${count}?`,
    result: (count, done) =>
      `Compacted ${count} by ${formatBytes(sum(done, ({ freed = 0 }) => freed))}. The originals take up their space until the trash lets them go, and "agentps restore --last" undoes this.`,
  };
  return carryOut(action, args, workspace);
};
