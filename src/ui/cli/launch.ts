import { constants } from 'node:os';
import { type Invocation, requireLaunch } from '../../config/commands.ts';
import { handOver } from '../../platform/hand-over.ts';
import type { JsonObject } from '../../view/json.ts';
import { shellLine } from '../../view/shell.ts';
import type { Arguments } from './arguments.ts';
import { print, printJson } from './output.ts';

/** Runs a program in our place and ends as it does. With --print or --json, says what would run. */
export async function launchOrPrint(invocation: Invocation, args: Arguments, about: JsonObject): Promise<number> {
  if (args.flag('json')) {
    const { program, cwd = null, env = {} } = invocation;
    printJson({ ...about, command: shellLine(invocation), argv: [program, ...invocation.args], cwd, env });
  } else if (args.flag('print')) {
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
