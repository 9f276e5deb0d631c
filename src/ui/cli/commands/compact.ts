// `compact`: shrinks large sessions.

import { compactAction } from '../../../actions/compact.ts';
import { freedBy } from '../../../model/plan.ts';
import { formatBytes } from '../../../view/format.ts';
import { size } from '../../options.ts';
import { FILTERS, parseNarrowSelection } from '../../selection.ts';
import { CONFIRMATION, defineCommand } from '../command.ts';
import { carryOut } from '../confirm.ts';

export default defineCommand({
  words: '[selector..]',
  describe: 'Shrink large sessions by cutting tool output and images',
  options: { ...CONFIRMATION, 'min-size': size('Only sessions over this size: 1M by default'), ...FILTERS },
  examples: [
    ['agentps compact --older-than 14d', 'Those that you are done with'],
    ['agentps compact --min-size 50M --dry-run', 'What would the largest free?'],
  ],
  run(call) {
    const minSize = call.options['min-size'];
    return carryOut(compactAction(call.workspace, parseNarrowSelection(call, minSize !== undefined), minSize), call, {
      planning: 'Measuring',
      doing: 'Compacting',
      question: (count) => `Compact ${count}?`,
      result: (count, done) =>
        `Compacted ${count} by ${formatBytes(freedBy(done))}. The originals take up their space until the trash lets them go, and "agentps restore --last" undoes this.`,
    });
  },
});
