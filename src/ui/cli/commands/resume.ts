// `resume`: opens a past session in its agent, or a fork of any session.

import { prepareFork, prepareResume } from '../../../actions/open.ts';
import { UsageError } from '../../../model/errors.ts';
import { type Found, findLatest } from '../../../queries/reader.ts';
import { flag } from '../../options.ts';
import { absolutePath, isPath, parseSelector } from '../../selection.ts';
import { type Call, defineCommand, ONE_HOST, PRINT, START_IN, theSession, WINDOW } from '../command.ts';
import { printLaunch } from '../launch.ts';
import { reportProblems, warn } from '../output.ts';
import { isPrinted, NAME, start } from '../starting.ts';

const OPTIONS = {
  last: flag('Take the latest past session here, or under the path that is given'),
  fork: flag('Open a copy of it, as a new session'),
  ...NAME,
  ...WINDOW,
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

async function chosenSessions(call: Call<typeof OPTIONS>): Promise<Found[]> {
  const { words, options } = call;
  if (options.last) return [await latestSession(call)];
  if (words.length <= 1) return [await theSession(call, { picks: options.fork ? 'all' : 'past' })];
  if (!options.window) throw new UsageError('give one session id, or add --window to open each in a window');
  if (options.name) throw new UsageError('--name is for one session: give one id');
  const found = new Map<string, Found>();
  for (const word of words) {
    const one = await theSession({ ...call, words: [word] });
    found.set(one.session.key, one);
  }
  return [...found.values()];
}

export default defineCommand({
  words: '[id..]',
  describe: 'Open a session in its agent again',
  options: OPTIONS,
  examples: [
    ['agentps resume 3f9c', 'Carry on where it left off'],
    ['agentps resume --last', 'The latest session in this directory, of any agent'],
    ['agentps resume 3f9c 81ab --window', 'Open each in a tmux window'],
    ['agentps resume 3f9c --fork', 'Try another way, and keep the original'],
    ['agentps resume 3f9c --in .', 'When its directory is gone'],
  ],
  async run(call) {
    const { options, workspace } = call;
    if (options.name && !options.fork)
      throw new UsageError('--name is for a fork: add --fork, or use "agentps rename"');
    const how = {
      directory: options.in && absolutePath(options.in, workspace),
      name: options.name,
      isPrinted: isPrinted(options),
    };
    const startings = [];
    for (const found of await chosenSessions(call)) {
      const starting = await (options.fork ? prepareFork : prepareResume)(workspace, found, how);
      if (how.isPrinted) {
        for (const warning of starting.warnings ?? []) warn(warning);
        printLaunch(starting.invocation, options, {
          agent: found.session.agent,
          session: found.session.id,
          trash_id: starting.trashId,
        });
        return 0;
      }
      startings.push(starting);
    }
    return start(call, startings);
  },
});
