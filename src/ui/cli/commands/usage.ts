// `usage`: tokens, cost and quotas.

import { UsageError } from '../../../model/errors.ts';
import { plural, printable } from '../../../model/text.ts';
import { readQuotas } from '../../../queries/quotas.ts';
import { GROUPINGS, sumUsage } from '../../../queries/usage.ts';
import { quotaJson, quotaLines } from '../../../view/quotas.ts';
import { withHostColumn } from '../../../view/table.ts';
import { deletedNotes, usageJson, usageLines, usageNotes } from '../../../view/usage.ts';
import { choice, flag } from '../../options.ts';
import { FILTERS, onBranch, parseSelection } from '../../selection.ts';
import { type Call, defineCommand, HOSTS, homeOf } from '../command.ts';
import { finish, print, printJson, printNotes, tableOptionsFor, warn } from '../output.ts';

const OPTIONS = {
  by: choice(
    'GROUP',
    'By day, week, month, block (five hours), model, agent, project, repo, branch or session',
    GROUPINGS,
  ),
  all: flag('Count deleted sessions too'),
  limits: flag('Show the quota windows that agents have recorded'),
  'update-prices': flag('Fetch the current price list first'),
  ...HOSTS,
  ...FILTERS,
};

async function showQuotas(call: Call<typeof OPTIONS>): Promise<number> {
  const answer = await (call.remote?.quotas() ?? readQuotas(call.reader, parseSelection(call)));
  const quotas = answer.value;
  if (call.options.json) printJson(quotas.map(quotaJson));
  else if (quotas.length > 0)
    print(withHostColumn(quotas, tableOptionsFor(process.stdout), (table) => quotaLines(quotas, table)));
  else if (!answer.isUnanswered) warn('no agent has recorded its quota: "agentps statusline --help" tells of one way');
  return finish(answer, call.options.json);
}

async function showUsage(call: Call<typeof OPTIONS>): Promise<number> {
  const { json, all, by = 'day' } = call.options;
  const answer = await (call.remote?.usage(by, all) ??
    sumUsage(call.reader, { selection: parseSelection(call), by, withDeleted: all }));
  const report = answer.value;
  if (json) printJson(usageJson(report));
  else if (report.rows.length > 0) {
    const table = tableOptionsFor(process.stdout);
    print(withHostColumn(report.rows, table, (rest) => usageLines(report, homeOf(call), rest)));
    printNotes(usageNotes(report));
  } else if (deletedNotes(report).length > 0) printNotes(deletedNotes(report));
  else if (!answer.isUnanswered && answer.unmatched.length === 0)
    warn(`no request was recorded${onBranch(call.options)}: "agentps list" shows what there is`);
  return finish(answer, json);
}

export default defineCommand({
  words: '[selector..]',
  describe: 'Sum up tokens and estimated cost',
  options: OPTIONS,
  examples: [
    ['agentps usage --by model --since 30d', 'The last month, by model'],
    ['agentps usage --by repo --all', 'What each repository has cost, ever'],
  ],
  async run(call) {
    if (call.options['update-prices']) {
      if (call.remote) throw new UsageError('--update-prices is about one machine: run it there, without --host');
      const { address, models } = await (await import('../../../actions/update-prices.ts')).updatePrices(
        call.workspace,
      );
      warn(`got the prices of ${plural(models, 'model')} from ${printable(address)}`);
    }
    return call.options.limits ? showQuotas(call) : showUsage(call);
  },
});
