// What `new`, `resume` and `handoff` share: they start an agent here or in a window, or only print its command.

import { startHere } from '../../actions/start.ts';
import type { Workspace } from '../../config/workspace.ts';
import { UsageError } from '../../model/errors.ts';
import { printable } from '../../model/text.ts';
import { handOver } from '../../platform/hand-over.ts';
import { requireTmux } from '../../platform/windows.ts';
import type { Starting } from '../../queries/start.ts';
import { sessionJson } from '../../view/json.ts';
import { text } from '../options.ts';
import { endAs } from './launch.ts';
import { print, printJson, warn } from './output.ts';

export const NAME = { name: text('NAME', 'Give the new session this name') };

interface Manner {
  json: boolean;
  window: boolean;
  print: boolean;
  name?: string;
}

/** Whether nothing is to start. Throws for options that contradict each other, or cannot be met. */
export function isPrinted({ json, window, print, name }: Manner): boolean {
  if (print && window) throw new UsageError('--print starts nothing, and --window does: give one of them');
  if (window) requireTmux();
  const startsNothing = print || (json && !window);
  if (startsNothing && name)
    throw new UsageError('--name needs agentps to start the session: add --window, or leave out --print and --json');
  return startsNothing;
}

/** Resolves to the exit status. Without --window there is one agent, and it gets this terminal. */
export async function start(
  { workspace, options }: { workspace: Workspace; options: Manner },
  startings: readonly Starting[],
): Promise<number> {
  for (const warning of startings.flatMap(({ warnings = [] }) => warnings)) warn(warning);
  if (!options.window && startings[0]) return endAs(await startHere(workspace, startings[0], handOver));

  const { openInWindows, whyNotOpened } = await import('../../actions/windows.ts');
  const results = await openInWindows(workspace, startings);
  const opened = startings.flatMap((starting, at) => {
    const result = results[at];
    if (result && !(result instanceof Error)) return { ...result, agent: starting.instance.name };
    warn(whyNotOpened(starting, result));
    return [];
  });
  for (const { agent, where, session } of opened) if (!session) warn(`${agent} has no row yet: see ${where}`);
  if (options.json) printJson(opened.flatMap(({ session }) => (session ? [sessionJson(session)] : [])));
  else print(opened.map(({ agent, where }) => printable(`Opened ${agent} in ${where}.`)));
  return opened.length < startings.length ? 1 : 0;
}
