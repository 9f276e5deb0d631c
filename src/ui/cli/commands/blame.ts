// `blame`: which sessions wrote a file or made a commit.

import { UsageError } from '../../../model/errors.ts';
import { blame } from '../../../queries/blame.ts';
import { blameJson, blameLines } from '../../../view/log.ts';
import { FILTERS, parseBlame } from '../../selection.ts';
import { defineCommand } from '../command.ts';
import { finish, print, printJson, tableOptionsFor, warn } from '../output.ts';

export default defineCommand({
  words: '<file|commit>',
  describe: 'Find the sessions that wrote a file or made a commit',
  options: FILTERS,
  examples: [
    ['agentps blame src/db.ts', 'Who wrote it, in any worktree, and why?'],
    ['agentps blame HEAD~2', 'Which session made that commit?'],
  ],
  async run(call) {
    const { words, options, workspace } = call;
    const [typed, another] = words;
    if (typed === undefined || another !== undefined) throw new UsageError('give one file or commit');
    const answer = await blame(call.reader, parseBlame(typed, call));
    const { blamed, whyNone } = answer.value;
    if (options.json) printJson(blamed.map(blameJson));
    else if (blamed.length > 0) print(blameLines(blamed, workspace.config.ui.date, tableOptionsFor(process.stdout)));
    if (whyNone) warn(whyNone);
    return Math.max(finish(answer, options.json), whyNone ? 1 : 0);
  },
});
