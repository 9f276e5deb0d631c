// `trash`: lists the trash, or empties it.

import { emptyTrashAction } from '../../../actions/restore.ts';
import { UsageError } from '../../../model/errors.ts';
import { listTrash } from '../../../queries/trash.ts';
import { entryJson, trashLines } from '../../../view/trash.ts';
import { CONFIRMATION, defineCommand } from '../command.ts';
import { carryOut } from '../confirm.ts';
import { finish, print, printJson, tableOptionsFor, warn } from '../output.ts';

export default defineCommand({
  words: '[empty]',
  describe: 'List the trash, or empty it',
  options: CONFIRMATION,
  examples: [['agentps trash empty', 'Destroy all that is in it']],
  async run(call) {
    const [verb, { workspace, options }] = [call.words.join(' '), call];
    if (verb === 'empty') {
      return carryOut(emptyTrashAction(workspace), call, {
        doing: 'Destroying',
        question: (count) => `Destroy ${count} for good?`,
        result: (count) => `Destroyed ${count}.`,
      });
    }
    if (verb !== '' && verb !== 'list')
      throw new UsageError(`trash does not know "${verb}": use "trash" or "trash empty"`);

    const answer = listTrash(workspace);
    if (options.json) printJson(answer.value.map(entryJson));
    else if (answer.value.length > 0) print(trashLines(answer.value, workspace, tableOptionsFor(process.stdout)));
    else if (answer.problems.length === 0) warn('the trash is empty');
    return finish(answer, options.json);
  },
});
