// `restore`: brings sessions back from the trash.

import { restoreAction } from '../../../actions/restore.ts';
import { UsageError } from '../../../model/errors.ts';
import { flag } from '../../options.ts';
import { checkPrefixes, parseSelector } from '../../selection.ts';
import { CONFIRMATION, defineCommand, ONE_HOST } from '../command.ts';
import { carryOut } from '../confirm.ts';

export default defineCommand({
  words: '[selector..]',
  completes: 'trashed',
  describe: 'Bring sessions back from the trash',
  options: { ...CONFIRMATION, last: flag('Undo the last delete, prune, mv or compact'), ...ONE_HOST },
  examples: [
    ['agentps restore 3f9c', 'Bring one back'],
    ['agentps restore --last', 'Undo the last delete'],
  ],
  run(call) {
    const { last } = call.options;
    const selectors = call.words.map((word) => parseSelector(word, call.workspace));
    if (last && selectors.length > 0) throw new UsageError('give either ids or --last, not both');
    if (!last && selectors.length === 0)
      throw new UsageError('give the ids to restore, or --last: "agentps trash" shows them');
    checkPrefixes(selectors);
    return carryOut(restoreAction(call.workspace, last ? 'last' : selectors), call, {
      doing: 'Restoring',
      nothing: 'there is nothing to restore',
      question: (count) => `Restore ${count}?`,
      result: (count) => `Restored ${count}.`,
      unasked: !last && selectors.every(({ kind }) => kind === 'id'),
    });
  },
});
