// `leftovers`: lists or stops what sessions left running.

import { stopLeftoversAction } from '../../../actions/leftovers.ts';
import { sum } from '../../../model/collections.ts';
import { UsageError } from '../../../model/errors.ts';
import type { Target } from '../../../model/plan.ts';
import { plural } from '../../../model/text.ts';
import { chooseLeftovers, describeLeftovers, leftNothing } from '../../../queries/leftovers/index.ts';
import { leftoverJson, leftoverLines } from '../../../view/leftovers.ts';
import { flag } from '../../options.ts';
import { FILTERS, parseSelection, parseSelectionToActOn } from '../../selection.ts';
import { CONFIRMATION, defineCommand } from '../command.ts';
import { carryOut } from '../confirm.ts';
import { print, printJson, reportProblems, tableOptionsFor, warn } from '../output.ts';

const countProcesses = (steps: readonly Target[]): string =>
  plural(
    sum(steps, ({ pids }) => pids.length),
    'process',
    'processes',
  );

export default defineCommand({
  words: '[selector..]',
  describe: 'List or stop processes that sessions left behind',
  options: { ...CONFIRMATION, kill: flag('Stop them'), force: flag('With --kill, use SIGKILL', '9'), ...FILTERS },
  examples: [['agentps leftovers --kill', 'Show them, ask, and stop them']],
  async run(call) {
    const { kill, force, json } = call.options;
    if (force && !kill) throw new UsageError('--force says how to stop them: add --kill');
    const selection = (kill ? parseSelectionToActOn : parseSelection)(call);
    if (kill) {
      return carryOut(stopLeftoversAction(call.workspace, selection, force), call, {
        table: async (planned, table) => leftoverLines(await describeLeftovers(planned), table),
        question: (count, planned) => `${force ? 'Kill' : 'Stop'} ${countProcesses(planned)} of ${count}?`,
        result: (count, done) => `Stopped ${countProcesses(done)} of ${count}.`,
      });
    }
    const { value, problems, unmatched } = await chooseLeftovers(call.workspace, selection);
    const leftovers = await describeLeftovers(value);
    if (json) printJson(leftovers.map(leftoverJson));
    else if (leftovers.length > 0) print(leftoverLines(leftovers, tableOptionsFor(process.stdout)));
    else if (process.stderr.isTTY && unmatched.length + problems.length === 0) warn('nothing has been left behind');
    for (const selector of unmatched) warn(leftNothing(selector));
    return Math.max(reportProblems(problems), Math.min(1, unmatched.length));
  },
});
