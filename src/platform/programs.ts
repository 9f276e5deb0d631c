// Finds and runs other programs, for every real platform.

import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { accessSync, closeSync, constants, fstatSync, openSync, readSync, statSync, unlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { SIZE_LIMIT } from '../kit/files.ts';
import type { Variables } from '../kit/handler.ts';
import { errorMessage } from '../model/errors.ts';
import { SECOND } from '../model/time.ts';
import { makePrivateDirectory, PRIVATE_FILE, randomHex } from './writing.ts';

/** A program that has been found, with all that it needs to run. */
export interface Launch {
  path: string;
  /** The name by which it is run, where that is not its path. */
  name?: string;
  args: readonly string[];
  env?: Variables;
  cwd?: string;
}

export interface RunOptions {
  /** At this many milliseconds it is killed and not waited for, since it may be stuck for good. */
  timeout: number;
  input?: string;
  signal?: AbortSignal;
  /** It is killed once it has printed more MiB than this. */
  mostMib?: number;
  /** A folder for files that take its output, for a program that cuts its output short in a pipe. */
  filesIn?: string;
}

export interface Output {
  ok: boolean;
  /** Its exit status, or why it has none. */
  status: number | 'signal' | 'late' | 'too long' | 'error';
  stdout: string;
  stderr: string;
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

export async function startProgram(
  { path, name, args, env = {}, cwd }: Launch,
  options: SpawnOptions,
): Promise<ChildProcess> {
  const { spawn } = await import('node:child_process');
  return spawn(path, args, { ...options, argv0: name, cwd, env: applyVariables(cwd ? { ...env, PWD: cwd } : env) });
}

const MIB = 2 ** 20;
const MOST_MIB_OF_ERRORS = 1;

export async function runProgram(launch: Launch, options: RunOptions): Promise<Output> {
  const { timeout, input = '', signal, mostMib = Infinity, filesIn } = options;
  const files = filesIn ? [openNameless(filesIn), openNameless(filesIn)] : null;
  const child = await startProgram(launch, { stdio: ['pipe', ...(files ?? (['pipe', 'pipe'] as const))], signal });
  const chunks: Buffer[][] = [[], []];
  const [status, cause] = await new Promise<[Output['status'], string?]>((settle) => {
    const deadline = setTimeout(() => end('late', `no answer in ${timeout / SECOND} s`), timeout);
    const end = (...ending: [Output['status'], string?]): void => {
      clearTimeout(deadline);
      settle(ending);
    };
    for (const [at, stream] of [child.stdout, child.stderr].entries()) {
      const most = at === 0 ? mostMib : MOST_MIB_OF_ERRORS;
      let size = 0;
      stream?.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size > most * MIB) end('too long', `more than ${most} MiB`);
        else chunks[at]?.push(chunk);
      });
    }
    child.stdin?.on('error', () => {}).end(input);
    child.on('error', (error) => end('error', errorMessage(error)));
    child.on('close', (code) => end(code ?? 'signal'));
  });
  if (cause) {
    child.kill('SIGKILL');
    child.unref();
    for (const stream of child.stdio) stream?.destroy();
  }
  const [stdout = '', stderr = ''] = files?.map(readAndClose) ?? chunks.map((own) => Buffer.concat(own).toString());
  const lastLine = (stderr.trim() || (files ? '' : stdout.trim())).split('\n').at(-1);
  const complaint = cause ?? (lastLine || `it ended with ${child.signalCode ?? `status ${status}`}`);
  return { ok: status === 0, status, stdout, stderr, complaint };
}

/** The file has no name, since the output may hold secrets. */
function openNameless(directory: string): number {
  makePrivateDirectory(directory);
  const path = `${directory}/${randomHex(8)}.tmp`;
  const fd = openSync(path, 'wx+', PRIVATE_FILE);
  unlinkSync(path);
  return fd;
}

/** Past the size limit it gives the start alone, which no parser will take for the whole. */
function readAndClose(fd: number): string {
  try {
    const content = Buffer.allocUnsafe(Math.min(fstatSync(fd).size, SIZE_LIMIT));
    return content.toString('utf8', 0, readSync(fd, content, 0, content.length, 0));
  } finally {
    closeSync(fd);
  }
}
