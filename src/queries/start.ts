// Works out how to start a new session: an empty one, or a fork of another.

import { type Invocation, installedVersion, invocationOf } from '../config/commands.ts';
import { type Instance, strictStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { labelOf, type Row } from '../inventory/row.ts';
import { agentOf, lastSighting } from '../inventory/running.ts';
import type { Beginning, BeginOptions, Command, Copying } from '../kit/handler.ts';
import { Failure } from '../model/errors.ts';
import { platform } from '../platform/index.ts';
import type { Found } from './reader.ts';
import { refuseOptionLikeId, startingDirectory } from './resume.ts';

/** An agent that is ready to start, in this terminal or in a window. */
export interface Starting {
  instance: Instance;
  invocation: Invocation;
  warnings?: readonly string[];
  /** The stored session that it opens, and the restrictions that are repeated for it. */
  resumes?: { row: Row; restrictions: readonly string[] };
  /** The id that a new session is certain to have. */
  session?: string;
  /** What a new session is to be given. */
  name?: string;
  parent?: string;
  /** True where it waits for the user's first prompt, and so may have no session for long. */
  isEmpty?: boolean;
}

export interface NewRequest extends Partial<Omit<BeginOptions, 'id'>> {
  instance: Instance;
  cwd: string;
  name?: string;
}

/** The agents that are installed. */
export function startableIn({ instances }: Workspace): Instance[] {
  return instances.filter(({ enabled, handler, env }) => enabled && platform.findProgram(handler.command, env('PATH')));
}

/** It adds no option that bears on permissions: those are the user's to type. */
export function planNew({ instance, cwd, prompt, args = [], name }: NewRequest): Starting {
  const { handler } = instance;
  if (prompt && !handler.begin)
    throw new Failure(`${instance.name} takes no first prompt: start it without one, and type the prompt there`);
  const beginning: Beginning = handler.begin?.({ prompt, args, id: name && crypto.randomUUID() }) ?? {
    program: handler.command,
    args: [...(handler.newArgs ?? []), ...args],
  };
  const { session, warning } = beginning;
  const invocation = invocationOf(instance, beginning, cwd);
  return { instance, invocation, warnings: warning ? [warning] : [], session, name, isEmpty: !prompt };
}

export const restricted = <C extends Command>(command: C, restrictions: readonly string[]): C => ({
  ...command,
  args: [...command.args, ...restrictions],
});

export interface Fork {
  /** A command that opens the fork, or one that only makes it. */
  how: Beginning | Copying;
  cwd: string;
  /** Those that the original has, or had when it went down. */
  restrictions: readonly string[];
}

/** The original may be running, since a fork only reads it. A command that is printed for later gets no fixed id. */
export async function planFork(
  { places }: Workspace,
  { row, inventory }: Found,
  { directory, isPrinted }: { directory?: string; isPrinted?: boolean } = {},
): Promise<Fork> {
  const { instance, session } = row;
  if (!instance.handler.fork)
    throw new Failure(
      `${instance.name} cannot fork a session: "agentps handoff ${labelOf(row)} --to AGENT" comes nearest`,
    );
  if (!session) throw new Failure(`${labelOf(row)} has recorded no conversation yet`);
  refuseOptionLikeId(row);
  const cwd = await startingDirectory(row, directory);
  const options = {
    cwd,
    id: isPrinted ? undefined : crypto.randomUUID(),
    installedVersion: () => installedVersion(instance),
  };
  return {
    how: await instance.handler.fork(session, options, strictStoreOf(instance)),
    cwd,
    restrictions: (agentOf(row, inventory.scan) ?? lastSighting(places, row))?.restrictions ?? [],
  };
}
