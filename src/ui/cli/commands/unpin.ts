// `unpin`: takes the pin off sessions.

import { unpinAction } from '../../../actions/pin.ts';
import { parseIds } from '../../selection.ts';
import { CONFIRMATION, defineCommand } from '../command.ts';
import { carryOut } from '../confirm.ts';

export default defineCommand({
  words: '<id..>',
  describe: 'Take the pin off sessions',
  options: CONFIRMATION,
  examples: [['agentps unpin 3f9c', 'Let sweeps take it again']],
  run: (call) =>
    carryOut(unpinAction(call.workspace, parseIds(call)), call, {
      doing: 'Unpinning',
      result: (count, done) =>
        `Unpinned ${count}.${done.some(({ trashId }) => trashId) ? ' A copy that differs from the store is now in the trash.' : ''}`,
    }),
});
