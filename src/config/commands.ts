// Prepares an agent's own commands, always in its instance's environment.

import { parseVersion } from '../kit/arguments.ts';
import type { Command, Version } from '../kit/handler.ts';
import { Failure } from '../model/errors.ts';
import { SECOND } from '../model/time.ts';
import { platform } from '../platform/index.ts';
import type { Launch } from '../platform/programs.ts';
import type { Instance } from './instances.ts';
import type { Workspace } from './workspace.ts';

/** A command with its environment and directory, ready to run or to print. */
export interface Invocation extends Command {
  cwd?: string;
}

export function invocationOf(instance: Instance, command: Command, cwd?: string): Invocation {
  const { program, args, fallback } = command;
  return { program, args, fallback, cwd, env: { ...instance.variables(), ...command.env } };
}

export function findLaunch({ program, args, env, cwd, fallback }: Invocation): Launch | null {
  const path = platform.findProgram(program, env?.PATH ?? undefined) ?? (fallback && platform.findProgram(fallback));
  return path ? { path, name: program, args, env, cwd } : null;
}

export function requireLaunch(invocation: Invocation): Launch {
  const launch = findLaunch(invocation);
  if (!launch) throw new Failure(`${invocation.program} is not on PATH: install it, or add its directory to PATH`);
  return launch;
}

const versions = new WeakMap<Instance, Promise<Version | null>>();

export function installedVersion(instance: Instance): Promise<Version | null> {
  const ask = async (): Promise<Version | null> => {
    const launch = findLaunch(invocationOf(instance, { program: instance.handler.command, args: ['--version'] }));
    const output = launch && (await platform.run(launch, { timeout: 20 * SECOND }));
    return output?.ok ? parseVersion(output.stdout) : null;
  };
  const version = versions.get(instance) ?? ask();
  versions.set(instance, version);
  return version;
}

/** The installed agents that a session can be handed to. */
export function successorsIn({ instances }: Workspace): Instance[] {
  return instances.filter(
    ({ enabled, handler, env }) => enabled && handler.start && platform.findProgram(handler.command, env('PATH')),
  );
}
