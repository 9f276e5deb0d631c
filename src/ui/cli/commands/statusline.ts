// `statusline`: records an agent's quota and context, and prints its status line.

import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { recordStatus } from '../../../actions/status-line.ts';
import type { Workspace } from '../../../config/workspace.ts';
import type { StatusReport } from '../../../kit/handler.ts';
import { isObject, parseJson } from '../../../kit/json.ts';
import { errorMessage, Failure, UsageError } from '../../../model/errors.ts';
import { platform } from '../../../platform/index.ts';
import { reportJson, reportLine } from '../../../view/status.ts';
import { defineCommand } from '../command.ts';
import { print, printJson, warn } from '../output.ts';

const SETTING = '"statusLine": {"type": "command", "command": "agentps statusline"}';

function record(workspace: Workspace, input: Buffer): StatusReport {
  const fields = parseJson(new TextDecoder().decode(input));
  if (!isObject(fields)) throw new UsageError('its input is not a JSON object');
  return recordStatus(workspace, fields);
}

/** One word is shell code, as it would be in the agent's setting. Several are a program and its arguments. */
async function runOwnCommand([first = '', ...args]: readonly string[], input: Buffer): Promise<number> {
  const path = args.length > 0 ? platform.findProgram(first) : '/bin/sh';
  if (!path) throw new Failure(`${first} is not on PATH`);
  const launch = { path, args: args.length > 0 ? args : ['-c', first] };
  const child = await platform.start(launch, { stdio: ['pipe', 'inherit', 'inherit'] });
  child.stdin?.on('error', () => {}).end(input);
  const [code] = await once(child, 'close');
  return code ?? 1;
}

export default defineCommand({
  words: '[-- command..]',
  passesOn: true,
  describe: "Be Claude Code's status line, and record its quota and context",
  options: {},
  examples: [
    ['agentps statusline', `In Claude's settings.json: ${SETTING}`],
    ['agentps statusline -- ~/bin/my-line', 'Keep the status line that you have'],
  ],
  async run({ words, passed, options, workspace }) {
    if (words.length > 0) throw new UsageError('put your own command after --');
    if (process.stdin.isTTY) throw new UsageError(`Claude Code runs this for you: put ${SETTING} in its settings.json`);
    const input = await buffer(process.stdin);
    if (passed.length === 0) {
      const report = record(workspace, input);
      if (options.json) printJson(reportJson(report));
      else print([reportLine(report)]);
      return 0;
    }
    try {
      record(workspace, input);
    } catch (error) {
      warn(`nothing is recorded: ${errorMessage(error)}`);
    }
    return runOwnCommand(passed, input);
  },
});
