// `attach`: goes to a running session's terminal.

import { planAttach } from '../../../queries/resume.ts';
import { defineCommand, ONE_HOST, PRINT, theSession } from '../command.ts';
import { launchOrPrint } from '../launch.ts';

export default defineCommand({
  words: '<id>',
  completes: 'running',
  describe: "Go to a running session's terminal",
  options: { ...PRINT, ...ONE_HOST },
  examples: [['agentps attach 3f9c', 'Join its tmux pane']],
  async run(call) {
    const found = await theSession(call, { live: true });
    const { invocation } = await planAttach(found);
    return launchOrPrint(invocation, call.options, { agent: found.session.agent, session: found.session.id });
  },
});
