// `prune`: deletes sessions by policy.

import { pruneAction } from '../../../actions/prune.ts';
import { lazy, sum } from '../../../model/collections.ts';
import { UsageError } from '../../../model/errors.ts';
import { freedBy } from '../../../model/plan.ts';
import { plural } from '../../../model/text.ts';
import { listTrash } from '../../../queries/trash.ts';
import { formatBytes } from '../../../view/format.ts';
import { planLines } from '../../../view/plans.ts';
import { count, flag, size } from '../../options.ts';
import { FILTERS, parseNarrowSelection } from '../../selection.ts';
import { CONFIRMATION, defineCommand } from '../command.ts';
import { carryOut } from '../confirm.ts';

export default defineCommand({
  words: '[selector..]',
  describe: 'Delete sessions by policy',
  options: {
    ...CONFIRMATION,
    keep: count('Spare the newest N sessions of each project'),
    'larger-than': size('Only sessions over this size, such as 50M'),
    empty: flag('Only sessions in which nothing was said'),
    archived: flag('Only archived sessions'),
    purge: flag('Destroy them, with no way back'),
    ...FILTERS,
  },
  examples: [
    ['agentps prune --older-than 90d --keep 5', 'Old ones, but five stay in each project'],
    ['agentps prune --larger-than 1G --purge', 'Make room on a full disk'],
  ],
  run(call) {
    const { options, workspace } = call;
    const { keep = 0, 'larger-than': largerThan, purge } = options;
    const [hidden, another] = (['empty', 'archived'] as const).filter((kind) => options[kind]);
    if (another) throw new UsageError('options only narrow, and no session is both empty and archived: prune twice');
    const selection = parseNarrowSelection(call, Boolean(keep || largerThan || hidden));
    const inTrash = lazy(() => sum(listTrash(workspace).value, ({ bytes }) => bytes));

    return carryOut(pruneAction(workspace, selection, { keep, largerThan, hidden, purge }), call, {
      table: (planned, table) => planLines(planned, workspace.places.home, table, workspace.config.ui.date),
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
    });
  },
});
