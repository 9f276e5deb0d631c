// `delete`: moves sessions to the trash.

import { isatty } from 'node:tty';
import { deleteAction } from '../../../actions/delete.ts';
import { planDelete } from '../../../actions/delete-plan.ts';
import { flag } from '../../options.ts';
import { FILTERS, parseNarrowSelection } from '../../selection.ts';
import { CONFIRMATION, defineCommand, ONE_HOST } from '../command.ts';
import { carryOut } from '../confirm.ts';

export default defineCommand({
  words: '[selector..]',
  describe: 'Move sessions to the trash',
  options: {
    ...CONFIRMATION,
    ask: flag('Ask about --orphans even without a terminal'),
    dupes: flag('Only spare copies of a session that is in several instances'),
    purge: flag('Destroy them, with no way back'),
    ...ONE_HOST,
    ...FILTERS,
  },
  examples: [
    ['agentps delete --orphans', 'Those whose directory is gone'],
    ['agentps delete . --older-than 90d', "This directory's old ones"],
  ],
  run(call) {
    const { dupes, purge, ask, yes, orphans } = call.options;
    const selection = parseNarrowSelection(call, dupes);
    // This is the one that is made for cron, and it can be undone.
    const options = { dupes, purge, unattended: orphans && !purge && !ask && !yes && !isatty(0) };
    return carryOut(
      deleteAction(call.workspace, options, () => planDelete(call.workspace, selection, options)),
      call,
      {
        doing: 'Deleting',
        question: (count) => (purge ? `Destroy ${count} for good?` : `Move ${count} to the trash?`),
        result: (count) =>
          purge ? `Destroyed ${count}.` : `Moved ${count} to the trash. "agentps restore --last" undoes this.`,
        unasked: options.unattended,
      },
    );
  },
});
