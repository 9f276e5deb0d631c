// `resume`: opens a past session in its agent.

import { planResume, pruningNotice } from '../../../queries/resume.ts';
import { absolutePath } from '../../selection.ts';
import { defineCommand, ONE_HOST, PRINT, START_IN, theSession } from '../command.ts';
import { launchOrPrint } from '../launch.ts';
import { warn } from '../output.ts';

export default defineCommand({
  words: '<id>',
  describe: 'Open a session in its agent again',
  options: { ...PRINT, ...START_IN, ...ONE_HOST },
  examples: [
    ['agentps resume 3f9c', 'Carry on where it left off'],
    ['agentps resume 3f9c --in .', 'When its directory is gone'],
  ],
  async run(call) {
    const { options, workspace } = call;
    const found = await theSession(call);
    const opening = await planResume(found, options.in && absolutePath(options.in, workspace));
    for (const warning of opening.warnings) warn(warning);
    const trashId = opening.needsBackup
      ? await (await import('../../../actions/open.ts')).backUp(workspace, found)
      : null;
    if (trashId) warn(pruningNotice(opening));
    return launchOrPrint(opening.invocation, options, {
      agent: found.session.agent,
      session: found.session.id,
      trash_id: trashId,
    });
  },
});
