// `resume`: opens a past session in its agent.

import { UsageError } from '../../../model/errors.ts';
import { type Found, findLatest } from '../../../queries/reader.ts';
import { planResume, pruningNotice } from '../../../queries/resume.ts';
import { flag } from '../../options.ts';
import { absolutePath, isPath, parseSelector } from '../../selection.ts';
import { type Call, defineCommand, ONE_HOST, PRINT, START_IN, theSession } from '../command.ts';
import { launchOrPrint } from '../launch.ts';
import { reportProblems, warn } from '../output.ts';

const OPTIONS = {
  last: flag('Take the latest past session here, or under the path that is given'),
  ...PRINT,
  ...START_IN,
  ...ONE_HOST,
};

async function latestSession({ words, reader, workspace }: Call<typeof OPTIONS>): Promise<Found> {
  const [word = '.', ...others] = words;
  if (others.length > 0 || !isPath(word)) throw new UsageError('--last takes one path or none, and no id');
  const found = await findLatest(reader, parseSelector(word, workspace));
  reportProblems(found.problems);
  return found;
}

export default defineCommand({
  words: '[id]',
  describe: 'Open a session in its agent again',
  options: OPTIONS,
  examples: [
    ['agentps resume 3f9c', 'Carry on where it left off'],
    ['agentps resume --last', 'The latest session in this directory, of any agent'],
    ['agentps resume 3f9c --in .', 'When its directory is gone'],
  ],
  async run(call) {
    const { options, workspace } = call;
    const found = await (options.last ? latestSession(call) : theSession(call));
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
