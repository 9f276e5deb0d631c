// `watch`: a line of JSON for each change.

import { once } from 'node:events';
import { errorMessage } from '../../../model/errors.ts';
import type { JsonObject } from '../../../model/view.ts';
import { platform } from '../../../platform/index.ts';
import { watchSessions } from '../../../queries/changes.ts';
import { changeJson, changeVariables, jsonText } from '../../../view/json.ts';
import { flag, text } from '../../options.ts';
import { FILTERS, parseSelection } from '../../selection.ts';
import { DELAY, defineCommand } from '../command.ts';
import { reportProblems, warn } from '../output.ts';
import { stream } from '../pager.ts';

/** The command's output goes to standard error, so that ours stays JSON. */
async function execute(command: string, change: JsonObject): Promise<void> {
  try {
    const launch = { path: '/bin/sh', args: ['-c', command], env: changeVariables(change) };
    const child = await platform.start(launch, { stdio: ['pipe', 2, 2] });
    child.stdin?.on('error', () => {}).end(`${jsonText(change)}\n`);
    const [code, signal] = await once(child, 'exit');
    if (code !== 0) warn(`the --exec command ended with ${signal ?? `status ${code}`}`);
  } catch (error) {
    warn(`cannot run the --exec command: ${errorMessage(error)}`);
  }
}

export default defineCommand({
  words: '[selector..]',
  completes: 'running',
  describe: 'Print a line of JSON when a session starts, changes or ends',
  options: {
    exec: text('COMMAND', 'Run this for each, with the fields in $AGENTPS_TITLE and so on'),
    initial: flag('Begin with the sessions that are running already'),
    ...DELAY,
    ...FILTERS,
  },
  examples: [
    [`agentps watch --exec 'notify-send -- "$AGENTPS_TITLE"'`, 'A notification for each change'],
    ['agentps watch --status blocked', 'Only when one needs you'],
  ],
  async run(call) {
    const { exec } = call.options;
    // Commands run in order, and a slow one does not hold up the next look.
    let commands = Promise.resolve();
    for await (const { value, problems } of watchSessions(call.reader, parseSelection(call), call.options)) {
      reportProblems(problems);
      const events = value.map((change) => changeJson(change));
      if (!(await stream(events.map((event) => jsonText(event))))) break;
      if (exec) for (const event of events) commands = commands.then(() => execute(exec, event));
    }
    return commands.then(() => 0);
  },
});
