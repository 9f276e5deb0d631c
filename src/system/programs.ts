// The one door to other programs.
import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Variables } from '../kit/handler.ts';
import { errorMessage } from '../model/errors.ts';
import { ProcessTable } from './processes.ts';

/** A program that has been found, with all that it needs to run. */
export interface Launch {
  path: string;
  /** The name by which it is run, where that is not its path. */
  name?: string;
  args: readonly string[];
  env?: Variables;
  cwd?: string;
}

export interface Output {
  ok: boolean;
  stdout: string;
  /** Why it failed, in one line. */
  complaint: string;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findProgram(name: string, searchPath = process.env.PATH ?? '/usr/bin:/bin'): string | null {
  const candidates = name.includes('/')
    ? [name]
    : searchPath
        .split(':')
        .filter(Boolean)
        .map((directory) => `${directory}/${name}`);
  return candidates.map((path) => resolve(path)).find(isExecutable) ?? null;
}

function applyVariables(variables: Variables): NodeJS.ProcessEnv {
  const entries = Object.entries({ ...process.env, ...variables });
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}

export async function start({ path, name, args, env = {}, cwd }: Launch, options: SpawnOptions): Promise<ChildProcess> {
  const { spawn } = await import('node:child_process');
  return spawn(path, args, { ...options, argv0: name, cwd, env: applyVariables(cwd ? { ...env, PWD: cwd } : env) });
}

/** Runs a program for its output. At the deadline it is killed and not waited for, since it may be stuck for good. */
export async function capture(launch: Launch, timeoutMs: number, input = ''): Promise<Output> {
  const child = await start(launch, { stdio: 'pipe' });
  const printed = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream]?.setEncoding('utf8').on('data', (text: string) => {
      printed[stream] += text;
    });
  }
  child.stdin?.on('error', () => {}).end(input);

  return new Promise((settle) => {
    const finish = (ok: boolean, complaint: string): void => {
      clearTimeout(deadline);
      settle({ ok, stdout: printed.stdout, complaint });
    };
    const deadline = setTimeout(() => {
      child.kill('SIGKILL');
      child.unref();
      for (const stream of child.stdio) stream?.destroy();
      finish(false, `no answer in ${timeoutMs / 1000} s`);
    }, timeoutMs);
    child.on('error', (error) => finish(false, errorMessage(error)));
    child.on('close', (code, signal) => {
      const lastLine = (printed.stderr.trim() || printed.stdout.trim()).split('\n').at(-1);
      finish(code === 0, lastLine || `it ended with ${signal ?? `status ${code}`}`);
    });
  });
}

export type Ending = { code: number } | { signal: NodeJS.Signals };

/** Gives the terminal to a program until it ends. */
export async function handOver(launch: Launch): Promise<Ending> {
  const child = await start(launch, { stdio: 'inherit' });
  // The terminal sends these two to the child as well, and they are the child's to act on.
  const ignore = (): void => {};
  const forward = (signal: NodeJS.Signals): void => void child.kill(signal);
  // A full-screen program handles Ctrl-Z itself, and may stop only itself. The shell is waiting for us to stop.
  const stopTogether = (): void => {
    if (new ProcessTable().get(child.pid ?? 0)?.state === 'T') process.kill(process.pid, 'SIGTSTP');
  };
  const listeners = Object.entries({
    SIGINT: ignore,
    SIGQUIT: ignore,
    SIGTERM: forward,
    SIGHUP: forward,
    SIGCHLD: stopTogether,
  });
  for (const [signal, listener] of listeners) process.on(signal, listener);
  try {
    return await new Promise((settle, reject) => {
      child.on('error', reject).on('exit', (code, signal) => settle(signal ? { signal } : { code: code ?? 1 }));
    });
  } finally {
    for (const [signal, listener] of listeners) process.off(signal, listener);
  }
}
