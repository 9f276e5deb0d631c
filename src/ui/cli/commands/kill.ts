// `kill`: stops running sessions.

import { killAction } from '../../../actions/kill.ts';
import { flag } from '../../options.ts';
import { FILTERS, parseNarrowSelection } from '../../selection.ts';
import { CONFIRMATION, defineCommand, ONE_HOST } from '../command.ts';
import { carryOut } from '../confirm.ts';

export default defineCommand({
  words: '[selector..]',
  completes: 'running',
  describe: 'Stop running sessions',
  options: { ...CONFIRMATION, force: flag('Use SIGKILL, on their tools too', '9'), ...ONE_HOST, ...FILTERS },
  examples: [
    ['agentps kill 3f9c', 'Stop one session'],
    ['agentps kill --status idle --older-than 1d', 'Stop the forgotten ones'],
  ],
  run(call) {
    const { force } = call.options;
    return carryOut(killAction(call.workspace, parseNarrowSelection(call), force), call, {
      question: (count) => (force ? `Kill ${count}, tools included?` : `Stop ${count}?`),
      result: (count) => `Stopped ${count}.`,
    });
  },
});
