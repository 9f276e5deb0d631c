// Runs an agent or tmux in our place, or says what would run.

import { constants } from 'node:os';
import { type Invocation, requireLaunch } from '../../config/commands.ts';
import type { JsonObject } from '../../model/view.ts';
import { handOver } from '../../platform/hand-over.ts';
import { shellLine } from '../../view/shell.ts';
import { print, printJson } from './output.ts';

/** Ends as the program does. With --print or --json it starts nothing. */
export async function launchOrPrint(
  invocation: Invocation,
  { json, print: isPrinted }: { json: boolean; print?: boolean },
  about: JsonObject,
): Promise<number> {
  if (json) {
    const { program, cwd = null, env = {} } = invocation;
    printJson({ ...about, command: shellLine(invocation), argv: [program, ...invocation.args], cwd, env });
  } else if (isPrinted) {
    print([shellLine(invocation)]);
  } else {
    const ending = await handOver(requireLaunch(invocation));
    if ('code' in ending) return ending.code;
    // A shell tells a death by signal from an exit. Node keeps SIGUSR1 for its debugger.
    if (ending.signal !== 'SIGUSR1') process.kill(process.pid, ending.signal);
    return 128 + constants.signals[ending.signal];
  }
  return 0;
}
