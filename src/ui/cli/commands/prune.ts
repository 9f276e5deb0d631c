import { applyDelete } from '../../../actions/delete.ts';
import { refreshCopies } from '../../../actions/pin-copies.ts';
import { type Policy, planPrune } from '../../../actions/prune.ts';
import { recoverTrash } from '../../../actions/recover.ts';
import { choose } from '../../../inventory/choose.ts';
import { lazy, sum } from '../../../model/collections.ts';
import { UsageError } from '../../../model/errors.ts';
import type { Target } from '../../../model/plan.ts';
import { plural } from '../../../model/text.ts';
import { Trash } from '../../../storage/trash/trash.ts';
import { formatBytes } from '../../../view/format.ts';
import { planLines } from '../../../view/plans.ts';
import type { Arguments } from '../arguments.ts';
import { type Action, carryOut } from '../confirm.ts';
import type { Run } from '../definitions/index.ts';
import { reportProblems } from '../output.ts';
import { parseNarrowSelection } from '../selection.ts';

function parsePolicy(args: Arguments): Policy {
  const [hidden, another] = (['empty', 'archived'] as const).filter((kind) => args.flag(kind));
  if (another) throw new UsageError('options only narrow, and no session is both empty and archived: prune twice');
  return { keep: args.count('keep') ?? 0, largerThan: args.size('larger-than'), hidden, purge: args.flag('purge') };
}

const freedBy = (done: readonly Target[]): number => sum(done, ({ freed = 0 }) => freed);

export const run: Run = async (args, workspace) => {
  const policy = parsePolicy(args);
  const { purge } = policy;
  const selection = parseNarrowSelection(args, workspace, Boolean(policy.keep || policy.largerThan || policy.hidden));
  const dryRun = args.flag('dry-run');
  if (!dryRun) await recoverTrash(workspace);
  const { inventory } = await choose(workspace, selection, { unlisted: true });
  const plan = await planPrune(workspace, inventory, selection, policy);
  const inTrash = lazy(() => sum(new Trash(workspace.places).entries(), ({ bytes }) => bytes));

  const action: Action = {
    plan,
    table: (options) => planLines(plan.planned, workspace.places.home, options, workspace.config.ui.date),
    apply: (progress) => applyDelete(workspace, plan, { dupes: false, purge }, progress),
    doing: 'Deleting',
    question: (count) => (purge ? `Destroy ${count} for good?` : `Move ${count} to the trash?`),
    result(count, done) {
      const trashed = `The trash holds ${formatBytes(inTrash())}`;
      if (!purge) {
        const days = plural(workspace.config.trashDays, 'day');
        return `Moved ${count} to the trash, which frees nothing yet. ${trashed}, for ${days} or until "agentps trash empty". "agentps restore --last" undoes this.`;
      }
      const isAllFreed = done.every(({ bytes, freed }) => bytes === freed);
      const rest = isAllFreed
        ? ''
        : ': the rest has other hard links, or was in a database, whose file does not shrink';
      return `Destroyed ${count}, which freed ${formatBytes(freedBy(done))}${rest}. ${trashed}.`;
    },
    totals: (done) => ({ freed_bytes: freedBy(done), trash_bytes: inTrash() }),
  };
  const status = await carryOut(action, args, workspace);
  // This comes last, since on a full disk it needs the room that a purge has made.
  return dryRun ? status : Math.max(status, reportProblems(await refreshCopies(workspace, inventory)));
};
