// `status`: one line for a status bar.

import { countRunning } from '../../../queries/list.ts';
import { parseFormat, statusLine } from '../../../view/status.ts';
import { text } from '../../options.ts';
import { FILTERS, parseSelection } from '../../selection.ts';
import { defineCommand, HOSTS } from '../command.ts';
import { finish, print, printJson } from '../output.ts';

export default defineCommand({
  words: '[selector..]',
  completes: 'running',
  describe: 'Count the running sessions, in one line for a status bar',
  options: {
    format: text('TEXT', 'Fill in {live}, {blocked}, {working}, {idle}, {unknown}, {done} and {failed}'),
    ...HOSTS,
    ...FILTERS,
  },
  examples: [
    ["agentps status --format '{working}/{live}'", 'How many are at work'],
    ["agentps status --format '{blocked?{blocked}!}'", 'Nothing, unless one is blocked'],
  ],
  async run(call) {
    const { json, format } = call.options;
    const lineOf = format === undefined ? statusLine : parseFormat(format);
    const answer = await (call.remote?.counts() ?? countRunning(call.reader, parseSelection(call)));
    if (json) printJson(answer.value);
    else if (!answer.isUnanswered) print([lineOf(answer.value)]);
    return finish(answer, json);
  },
});
