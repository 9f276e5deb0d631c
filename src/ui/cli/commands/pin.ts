// `pin`: protects sessions from every sweep.

import { pinAction } from '../../../actions/pin.ts';
import { parseIds } from '../../selection.ts';
import { CONFIRMATION, defineCommand } from '../command.ts';
import { carryOut } from '../confirm.ts';

export default defineCommand({
  words: '<id..>',
  describe: 'Protect sessions from being deleted, and keep a copy',
  options: CONFIRMATION,
  examples: [['agentps pin 3f9c', 'Keep it, even if its agent does not']],
  run: (call) =>
    carryOut(pinAction(call.workspace, parseIds(call)), call, {
      doing: 'Copying',
      result: (count) => `Pinned ${count}.`,
    }),
});
