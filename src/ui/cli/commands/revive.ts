// `revive`: opens again what went down with the machine or a tmux server.

import { forgetAction, reviveAction } from '../../../actions/revive.ts';
import type { Target } from '../../../model/plan.ts';
import { shortId } from '../../../model/session.ts';
import { printable } from '../../../model/text.ts';
import { revivalLines } from '../../../view/revivals.ts';
import { flag } from '../../options.ts';
import { FILTERS, parseSelectionToActOn } from '../../selection.ts';
import { CONFIRMATION, defineCommand, ONE_HOST } from '../command.ts';
import { carryOut } from '../confirm.ts';

function summaryOf(count: string, done: readonly Target[]): string {
  const cut = done.flatMap(({ session, extra }) => (session && extra?.cut_turn ? shortId(session) : []));
  const places = printable(done.map(({ extra }) => extra?.where).join(', '));
  const note = cut.length > 0 ? `\nA turn that was cut short is not sent again: ${printable(cut.join(', '))}.` : '';
  return `Revived ${count}, in ${places}.${note}`;
}

export default defineCommand({
  words: '[selector..]',
  describe: 'Reopen what a reboot or a tmux crash ended',
  options: { ...CONFIRMATION, forget: flag('Dismiss them, and open nothing'), ...ONE_HOST, ...FILTERS },
  examples: [
    ['agentps revive', 'Bring them all back'],
    ['agentps revive --dry-run', 'See what was running'],
    ['agentps revive --forget 3f9c', 'Leave one closed'],
  ],
  run(call) {
    const { workspace, options } = call;
    const selection = parseSelectionToActOn(call);
    return carryOut((options.forget ? forgetAction : reviveAction)(workspace, selection), call, {
      table: (planned, table) => revivalLines(planned, workspace.places.home, table),
      nothing: 'there is nothing to revive',
      question: (count) => `${options.forget ? 'Forget' : 'Revive'} ${count}?`,
      result: options.forget ? (count) => `Forgot ${count}. Nothing was deleted.` : summaryOf,
    });
  },
});
