// Runs an agent or tmux in our place, or says what would run.

import { constants } from 'node:os';
import { type Invocation, requireLaunch } from '../../config/commands.ts';
import type { JsonObject } from '../../model/view.ts';
import { type Ending, handOver } from '../../platform/hand-over.ts';
import { shellLine } from '../../view/shell.ts';
import { print, printJson } from './output.ts';

/** Ends as the program does. With --print or --json it starts nothing. */
export async function launchOrPrint(
  invocation: Invocation,
  options: { json: boolean; print?: boolean },
  about: JsonObject,
): Promise<number> {
  if (!options.json && !options.print) return endAs(await handOver(requireLaunch(invocation)));
  printLaunch(invocation, options, about);
  return 0;
}

/** `first` is a command that has to run before it. */
export function printLaunch(
  invocation: Invocation,
  { json }: { json: boolean },
  about: JsonObject,
  first?: Invocation | null,
): void {
  const { program, args, cwd = null, env = {} } = invocation;
  const command = (first ? [first, invocation] : [invocation]).map(shellLine).join(' && ');
  if (json) printJson({ ...about, command, argv: [program, ...args], cwd, env });
  else print([command]);
}

/** Gives the exit status of a program that had the terminal, or dies of the same signal. */
export function endAs(ending: Ending): number {
  if ('code' in ending) return ending.code;
  // A shell tells a death by signal from an exit. Node keeps SIGUSR1 for its debugger.
  if (ending.signal !== 'SIGUSR1') process.kill(process.pid, ending.signal);
  return 128 + constants.signals[ending.signal];
}
