// `new`: starts an agent.

import { makeWorktree, planWorktree } from '../../../actions/worktree.ts';
import { requireLaunch } from '../../../config/commands.ts';
import { Failure, UsageError } from '../../../model/errors.ts';
import { reachableDirectory } from '../../../platform/drives.ts';
import { planNew } from '../../../queries/start.ts';
import { text } from '../../options.ts';
import { absolutePath, enabledNames } from '../../selection.ts';
import { defineCommand, PRINT, WINDOW } from '../command.ts';
import { printLaunch } from '../launch.ts';
import { isPrinted, NAME, start } from '../starting.ts';

async function requireDirectory(path: string): Promise<string> {
  if (!(await reachableDirectory(path))) throw new Failure(`${path} is not a directory`);
  return path;
}

export default defineCommand({
  words: '<agent> [prompt] [-- args..]',
  passesOn: true,
  describe: 'Start an agent',
  options: {
    in: text('DIR', 'Start here instead of in the current directory'),
    worktree: text('BRANCH', "Start in this branch's git worktree, and make it if it is missing"),
    ...NAME,
    ...WINDOW,
    ...PRINT,
  },
  examples: [
    ['agentps new claude', 'Start it here'],
    ["agentps new codex 'Fix the login' --worktree login --window", 'Give it a branch and a tmux window'],
    ['agentps new claude -- --model opus', "Pass on the agent's own options"],
  ],
  async run(call) {
    const { options, workspace } = call;
    const [agent, prompt, ...others] = call.words;
    const instance = workspace.instances.find(({ name, enabled }) => enabled && name === agent);
    if (!instance)
      throw new UsageError(
        `${agent ? `there is no agent "${agent}"` : 'name an agent'}: use ${enabledNames(workspace).join(', ')}`,
      );
    if (others.length > 0) throw new UsageError("put the prompt in quotes, and the agent's own options after --");
    if (prompt?.trim() === '') throw new UsageError('the prompt is empty: give one, or leave it out');
    const startsNothing = isPrinted(options);

    const directory = await requireDirectory(absolutePath(options.in ?? '.', workspace));
    const worktree = options.worktree ? await planWorktree(directory, options.worktree) : null;
    const cwd = worktree?.making ? worktree.path : await requireDirectory(worktree?.path ?? directory);
    const starting = planNew({ instance, cwd, prompt, args: call.passed, name: options.name });
    if (startsNothing) {
      printLaunch(starting.invocation, options, { agent: instance.name, session: null }, worktree?.making);
      return 0;
    }
    // No worktree is made for an agent that cannot start.
    requireLaunch(starting.invocation);
    if (worktree) await makeWorktree(worktree);
    return start(call, [starting]);
  },
});
