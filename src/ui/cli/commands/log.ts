// `log`: what was done, by day and repository.

import { readLog } from '../../../queries/log.ts';
import { logJson, logLines } from '../../../view/log.ts';
import { themeFor } from '../../../view/theme.ts';
import { FILTERS, onBranch, parseSelection } from '../../selection.ts';
import { defineCommand, homeOf, ONE_HOST } from '../command.ts';
import { finish, print, printJson, warn } from '../output.ts';

export default defineCommand({
  words: '[selector..]',
  describe: 'Tell what was done, by day and repository',
  options: { ...ONE_HOST, ...FILTERS },
  examples: [
    ['agentps log', 'Since yesterday, for a stand-up note'],
    ['agentps log --repo . --since 7d', "This repository's last week"],
  ],
  async run(call) {
    const { json, since } = call.options;
    const answer = await readLog(call.reader, parseSelection(call));
    if (json) printJson(answer.value.map(logJson));
    else if (answer.value.length > 0) print(logLines(answer.value, homeOf(call), themeFor(process.stdout.isTTY)));
    else if (answer.unmatched.length === 0)
      warn(
        `nothing was done${onBranch(call.options)} ${since === undefined ? 'since yesterday: try --since 7d' : 'in that time'}`,
      );
    return finish(answer, json);
  },
});
