// `wait`: returns when sessions have stopped working.

import { printable } from '../../../model/text.ts';
import { nameOf } from '../../../model/view.ts';
import { GOALS, type Stage, waitFor } from '../../../queries/wait.ts';
import { sessionJson } from '../../../view/json.ts';
import { duration, flag, names } from '../../options.ts';
import { FILTERS, parseSelection } from '../../selection.ts';
import { DELAY, defineCommand } from '../command.ts';
import { print, printJson, reportProblems, warn } from '../output.ts';

const NOT_WORKING: readonly Stage[] = ['blocked', 'idle', 'exited'];

export default defineCommand({
  words: '[selector..]',
  completes: 'running',
  describe: 'Wait until sessions have stopped working',
  options: {
    until: names('STAGES', 'Until they are idle, blocked, working or exited', GOALS),
    any: flag('Return as soon as one gets there'),
    timeout: duration('Give up after this long, with status 1: 30s, 10m'),
    ...DELAY,
    ...FILTERS,
  },
  examples: [
    ['agentps wait . && npm test', "Test once this directory's agents are done"],
    ['agentps wait 3f9c --until exited --timeout 10m', 'Until its process has gone'],
  ],
  async run(call) {
    const { json, any, delay, until: goals = NOT_WORKING, timeout = Infinity } = call.options;
    const { sessions, failure } = await waitFor(call.reader, {
      selection: parseSelection(call),
      goals,
      any,
      delay,
      timeout,
      report: reportProblems,
    });
    if (json) printJson(sessions.map(({ session }) => sessionJson(session)));
    else
      print(sessions.map(({ session, stage }) => printable(`${nameOf(session)}  ${stage}  ${session.title ?? '-'}`)));
    if (failure) warn(failure);
    return failure ? 1 : 0;
  },
});
