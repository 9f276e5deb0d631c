// `du`: where the disk space goes.

import { DISK_GROUPINGS, measureUse } from '../../../queries/du/index.ts';
import { duJson, duLines } from '../../../view/du.ts';
import { choice, count } from '../../options.ts';
import { FILTERS, parseSelection } from '../../selection.ts';
import { defineCommand } from '../command.ts';
import { finish, print, printJson, tableOptionsFor } from '../output.ts';

const TERMINAL_LINES = 20;

export default defineCommand({
  words: '[selector..]',
  describe: 'Show where the disk space goes',
  options: {
    by: choice('WHAT', 'By agent, project or session', DISK_GROUPINGS),
    limit: count('At most this many of them, or "all"'),
    ...FILTERS,
  },
  examples: [['agentps du --by session --limit 10', 'The ten largest']],
  async run(call) {
    const { json, by = 'agent', limit = process.stdout.isTTY && !json ? TERMINAL_LINES : Infinity } = call.options;
    const answer = await measureUse(call.reader, parseSelection(call), by);
    const report = { ...answer.value, limit };
    if (json) printJson(duJson(report));
    else print(duLines(report, call.workspace.places.home, tableOptionsFor(process.stdout)));
    return finish(answer, json);
  },
});
