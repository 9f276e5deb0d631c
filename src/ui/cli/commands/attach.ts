// `attach`: goes to a running session's terminal.

import { markSeen } from '../../../actions/seen.ts';
import { Failure, UsageError } from '../../../model/errors.ts';
import { EVERYTHING, liveOnly } from '../../../model/selection.ts';
import { inOrderOfNeed, type SessionView } from '../../../model/view.ts';
import { listSessions } from '../../../queries/list.ts';
import { type Found, findAgain } from '../../../queries/reader.ts';
import { planAttach } from '../../../queries/resume.ts';
import { flag } from '../../options.ts';
import { type Call, defineCommand, ONE_HOST, PRINT, theSession } from '../command.ts';
import { launchOrPrint } from '../launch.ts';
import { reportProblems } from '../output.ts';

const OPTIONS = { next: flag('Go to whoever has waited longest: blocked, failed, then done'), ...PRINT, ...ONE_HOST };

async function longestWaiting({ words, reader }: Call<typeof OPTIONS>): Promise<Found> {
  if (words.length > 0) throw new UsageError('--next chooses the session: give it no id');
  const { value, problems } = await listSessions(reader, { selection: liveOnly(EVERYTHING), order: 'date' });
  reportProblems(problems);
  const waiting = inOrderOfNeed(value.sessions);
  // A failure stays until the next prompt, and must not hold up the others once it has been seen.
  const isNews = ({ live }: SessionView): boolean => live?.status === 'blocked' || live?.isUnseen === true;
  const reachable = waiting.filter(({ live }) => live?.pane || live?.canJoin);
  const next = reachable.find(isNews) ?? reachable[0] ?? waiting[0];
  if (!next) throw new Failure('no session is waiting for you');
  return findAgain(reader, next);
}

export default defineCommand({
  words: '[id]',
  completes: 'running',
  describe: "Go to a running session's terminal",
  options: OPTIONS,
  examples: [
    ['agentps attach 3f9c', 'Join its tmux pane'],
    ['agentps attach --next', 'Whoever needs you most'],
  ],
  async run(call) {
    const { next, json, print } = call.options;
    const found = await (next ? longestWaiting(call) : theSession(call, { live: true, picks: 'live' }));
    const { invocation } = await planAttach(found);
    if (!json && !print) markSeen(call.workspace, found.session);
    return launchOrPrint(invocation, call.options, { agent: found.session.agent, session: found.session.id });
  },
});
