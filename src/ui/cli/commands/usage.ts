// `usage`: tokens, cost and quotas.

import { GROUPINGS, readQuotas, sumUsage } from '../../../queries/usage.ts';
import { withHostColumn } from '../../../view/table.ts';
import { quotaJson, quotaLines, usageJson, usageLines, usageNotes } from '../../../view/usage.ts';
import { choice, flag } from '../../options.ts';
import { FILTERS, parseSelection } from '../../selection.ts';
import { defineCommand, HOSTS, homeOf } from '../command.ts';
import { finish, print, printJson, printNotes, tableOptionsFor, warn } from '../output.ts';

export default defineCommand({
  words: '[selector..]',
  describe: 'Sum up tokens and estimated cost',
  options: {
    by: choice('GROUP', 'By day, week, month, model, agent, project or session', GROUPINGS),
    limits: flag('Show the quota windows that agents have recorded'),
    ...HOSTS,
    ...FILTERS,
  },
  examples: [['agentps usage --by model --since 30d', 'The last month, by model']],
  async run(call) {
    const { json, limits, by = 'day' } = call.options;
    if (limits) {
      const answer = await (call.remote?.quotas() ?? readQuotas(call.reader, parseSelection(call)));
      const quotas = answer.value;
      if (json) printJson(quotas.map(quotaJson));
      else if (quotas.length > 0)
        print(withHostColumn(quotas, tableOptionsFor(process.stdout), (table) => quotaLines(quotas, table)));
      else if (!answer.isUnanswered) warn('no agent has recorded its quota');
      return finish(answer, json);
    }
    const answer = await (call.remote?.usage(by) ?? sumUsage(call.reader, parseSelection(call), by));
    const report = answer.value;
    if (json) printJson(usageJson(report));
    else if (report.rows.length > 0) {
      print(
        withHostColumn(report.rows, tableOptionsFor(process.stdout), (table) =>
          usageLines(report, homeOf(call), table),
        ),
      );
      printNotes(usageNotes(report.total));
    } else if (!answer.isUnanswered) warn('no request was recorded');
    return finish(answer, json);
  },
});
