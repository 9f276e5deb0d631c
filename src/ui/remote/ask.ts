// Asking agentps on one host for JSON. Whatever comes back, or fails to, becomes a reply.

import type { Readable } from 'node:stream';
import { type Invocation, requireLaunch } from '../../config/commands.ts';
import type { Host } from '../../config/config.ts';
import { parseJson } from '../../kit/json.ts';
import { errorMessage, Failure, type Problem } from '../../model/errors.ts';
import { abridge } from '../../model/text.ts';
import { platform } from '../../platform/index.ts';
import type { Output } from '../../platform/programs.ts';
import { lacksAgentps, NOT_FOUND, SSH_FAILED, sshInvocation, timeoutOf } from './ssh.ts';

export interface Question<T> {
  /** The command and its arguments. */
  words: readonly string[];
  /** Throws if the JSON is not what it should be. */
  read(json: unknown, host: Host): T;
  /** As the user gave it. It is for this machine alone. */
  configPath?: string;
  signal?: AbortSignal;
}

export interface Reply<T> {
  host: Host;
  /** Null if there was none. With status 1 it may be incomplete. */
  value: T | null;
  status: 0 | 1 | 2;
  /** What its agentps warned of, or why there is no value. */
  notes: string[];
}

const MIB = 2 ** 20;
/** Room for some 90,000 rows. */
const LARGEST_ANSWER = 64 * MIB;
const LONGEST_NOTE = 500;
const OWN_LINE = /^agentps: /;

export const nonsense = (cause: string): string => `it answers nonsense: ${cause}`;

export async function readAll(stream: Readable | null, most = LARGEST_ANSWER): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    size += chunk.length;
    if (size > most) throw new Failure(nonsense(`more than ${most / MIB} MiB`));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function invocationFor(host: Host, { words: [name = '', ...rest], configPath }: Question<unknown>): Invocation {
  if (host.ssh !== null) return sshInvocation(host, [name, '--json', ...rest], 'question');
  const config = configPath === undefined ? [] : [`--config=${configPath}`];
  return { program: process.execPath, args: [process.argv[1] ?? '', name, '--json', ...config, ...rest] };
}

function interpret<T>(host: Host, read: Question<T>['read'], { stdout, stderr, status, complaint }: Output): Reply<T> {
  if (status === 'late') throw new Failure(`${complaint}: --host-timeout allows more`);
  if (status === 'too long') throw new Failure(nonsense(complaint));
  if (status === 'error') throw new Failure(complaint);
  const lines = stderr.split(/[\r\n]+/).flatMap((line) => abridge(line.trim(), LONGEST_NOTE) || []);
  // The other lines are ssh's, the login shell's or a banner.
  const notes = lines.flatMap((line) => (OWN_LINE.test(line) ? line.replace(OWN_LINE, '') : []));
  const lastLine = lines.length > 0 ? ` (${lines.at(-1)})` : '';
  if (status === SSH_FAILED) throw new Failure(`ssh cannot reach it${lastLine}`);
  if (status === NOT_FOUND) throw new Failure(lacksAgentps(host) + lastLine);
  if (status !== 0 && status !== 1 && status !== 2)
    throw new Failure(nonsense(`it ended with ${status === 'signal' ? 'a signal' : `status ${status}`}${lastLine}`));
  if (stdout === '' && status !== 0 && notes.length > 0) return { host, value: null, status, notes };

  const json = parseJson(stdout);
  if (json === undefined)
    throw new Failure(nonsense(stdout ? `"${abridge(stdout.trim(), 60)}" is not JSON` : `no output${lastLine}`));
  try {
    return { host, value: read(json, host), status: status === 0 ? 0 : 1, notes };
  } catch (error) {
    throw new Failure(nonsense(errorMessage(error)));
  }
}

export async function ask<T>(host: Host, question: Question<T>): Promise<Reply<T>> {
  try {
    const options = { timeout: timeoutOf(host), signal: question.signal, mostMib: LARGEST_ANSWER / MIB };
    const printed = await platform.run(requireLaunch(invocationFor(host, question)), options);
    const answer = interpret(host, question.read, printed);
    const isUnexplained = answer.status !== 0 && answer.notes.length === 0;
    return isUnexplained
      ? { ...answer, notes: ['it failed without saying why, so its answer may be partial'] }
      : answer;
  } catch (error) {
    return { host, value: null, status: 1, notes: [errorMessage(error)] };
  }
}

export function problemsOf({ host, notes, status }: Reply<unknown>): Problem[] {
  return notes.map((message) => ({ agent: host.name, message, incomplete: status !== 0 }));
}
