// `status`: one line for a status bar.

import { countRunning } from '../../../queries/list.ts';
import type { Today } from '../../../queries/today.ts';
import { needsFigures, parseFormat, statusLine } from '../../../view/status.ts';
import { text } from '../../options.ts';
import { FILTERS, parseSelection } from '../../selection.ts';
import { type Call, defineCommand, HOSTS } from '../command.ts';
import { finish, print, printJson } from '../output.ts';

async function todayOf(call: Call<typeof FILTERS>): Promise<Omit<Today, 'overlaps'>> {
  return (
    call.remote?.today() ?? (await import('../../../queries/today.ts')).readToday(call.workspace, parseSelection(call))
  );
}

export default defineCommand({
  words: '[selector..]',
  completes: 'running',
  describe: 'Count the running sessions, in one line for a status bar',
  options: {
    format: text(
      'TEXT',
      'Fill in {live}, {blocked}, {working}, {idle}, {unknown}, {done}, {failed}, {cost_today} and {quota}',
    ),
    ...HOSTS,
    ...FILTERS,
  },
  examples: [
    ["agentps status --format '{working}/{live}'", 'How many are at work'],
    ["agentps status --format '{blocked?{blocked}!}'", 'Nothing, unless one is blocked'],
    ["agentps status --format '{cost_today} {quota}'", "Today's spend, and how much of each quota is used"],
  ],
  async run(call) {
    const { json, format } = call.options;
    const lineOf = format === undefined ? statusLine : parseFormat(format);
    const answer = await (call.remote?.counts() ?? countRunning(call.reader, parseSelection(call)));
    const today = needsFigures(format ?? '') ? await todayOf(call) : null;
    const view = today && (await import('../../../view/quotas.ts'));
    if (json) printJson({ ...answer.value, ...(today && view?.todayJson(today)) });
    else if (!answer.isUnanswered) print([lineOf({ ...answer.value, ...(today && view?.figuresOf(today)) })]);
    return finish(answer, json);
  },
});
