// Reads processes with ps, and looks closer at some with lsof. No option that both systems have gives an environment.

import { statSync } from 'node:fs';
import { attempt } from '../../model/errors.ts';
import type { Process } from '../../model/process.ts';
import { quickHash } from '../../model/text.ts';
import { SECOND } from '../../model/time.ts';
import { identityAt } from '../common.ts';
import type { WrittenFile } from '../index.ts';
import { ProcessTable } from '../process-table.ts';
import { findProgram } from '../programs.ts';
import { ownUid } from '../users.ts';
import {
  type Listed,
  LSOF_FIELDS,
  type OpenFile,
  PS_KEYWORDS,
  parseLsof,
  parsePs,
  splitCommandLine,
} from './output.ts';

const PATIENCE = 10 * SECOND;
const MOST_OUTPUT = 256 * 2 ** 20;

/** macOS keeps lsof and mount where cron does not look. */
export const findTool = (name: string): string | null =>
  findProgram(name, `${process.env.PATH ?? '/usr/bin:/bin'}:/usr/sbin:/sbin`);

/** What a tool prints, or why it did not run. ps and lsof end with 1 when a process has gone, so that is no failure. */
export function runTool(name: string, args: readonly string[], locale: NodeJS.ProcessEnv): Buffer | string {
  const path = findTool(name);
  if (!path) return `${name} is not on PATH`;
  const { spawnSync }: typeof import('node:child_process') = require('node:child_process');
  const env = { PATH: process.env.PATH, TZ: 'UTC', ...locale };
  const { stdout, stderr, status, error } = spawnSync(path, args, {
    env,
    timeout: PATIENCE,
    killSignal: 'SIGKILL',
    maxBuffer: MOST_OUTPUT,
  });
  if (error) return `${name} failed: ${error.message}`;
  const complaint = stderr.toString().trim().split('\n')[0];
  const hasFailed = status !== 0 && stdout.length === 0 && (status !== 1 || complaint);
  return hasFailed ? `${name} failed: ${complaint || `status ${status}`}` : stdout;
}

/** In the C locale, ps would hide the letters that are not ASCII. */
const PS_LOCALE = { LC_CTYPE: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8' };

function list(...choice: string[]): Listed[] | string {
  const output = runTool(
    'ps',
    [...choice, '-ww', ...PS_KEYWORDS.flatMap((keyword) => ['-o', `${keyword}=`])],
    PS_LOCALE,
  );
  return typeof output === 'string' ? output : parsePs(output.toString()).filter(({ state }) => !state.startsWith('Z'));
}

/** `-b` keeps lsof off mounts that could hang, and `-n -P` keep it off the network. */
function listOpenFiles(...choice: string[]): Map<number, OpenFile[]> | string {
  const output = runTool('lsof', ['-b', '-w', '-n', '-P', '-F', LSOF_FIELDS, ...choice], { LC_ALL: 'C' });
  return typeof output === 'string' ? output : parseLsof(output.toString('latin1'));
}

const TMUX_SERVER = 'tmux: server';

/** lsof takes as long for one process as for twenty. So a question about one is asked of all that may be wanted. */
class CloserLook {
  readonly gaps = new Set<string>();
  private readonly files = new Map<number, OpenFile[] | null>();
  private readonly expected = new Set<Process>();
  all: readonly Process[] = [];

  expect(processes: Iterable<Process>): void {
    for (const process of processes) this.expected.add(process);
  }

  /** Null where they cannot be known. */
  filesOf(asker: Process): OpenFile[] | null {
    if (!this.files.has(asker.pid)) {
      const isWanted = (other: Process): boolean =>
        this.expected.has(other) || [asker.name, TMUX_SERVER].includes(other.name);
      const pids = [asker, ...this.all.filter(isWanted)].map(({ pid }) => pid).filter((pid) => !this.files.has(pid));
      const found = listOpenFiles('-p', [...new Set(pids)].join(','));
      if (typeof found === 'string')
        this.gaps.add(`the directories, open files and panes of running agents are unknown: ${found}`);
      for (const pid of pids) this.files.set(pid, typeof found === 'string' ? null : (found.get(pid) ?? null));
    }
    return this.files.get(asker.pid) ?? null;
  }
}

const isFile = (path: string): boolean => attempt(() => statSync(path).isFile()) === true;
const SAME_AS: Readonly<Record<string, string>> = { U: 'D' };

export class PortableProcess implements Process {
  readonly pid: number;
  readonly parentPid: number;
  readonly groupId: number;
  readonly started: number;
  readonly startTicks: number;
  readonly isRough = true;
  readonly state: string;
  readonly name: string;
  readonly argv: readonly string[];
  readonly terminal: number | null;
  readonly foreground: boolean;
  readonly exiting: boolean;

  constructor(
    private readonly listed: Listed,
    private readonly closer: CloserLook,
  ) {
    const { state, tty, name } = listed;
    ({ pid: this.pid, parentPid: this.parentPid, groupId: this.groupId, started: this.started } = listed);
    this.startTicks = this.started / 10;
    this.state = SAME_AS[state.charAt(0)] ?? state.charAt(0);
    // On macOS, tmux cannot rename itself. Its server is the one that has left its terminal and its parent.
    this.name = name === 'tmux' && tty === null && listed.parentPid === 1 ? TMUX_SERVER : name;
    this.argv = splitCommandLine(listed.commandLine, isFile);
    this.terminal = tty === null ? null : quickHash(tty);
    this.foreground = tty !== null && listed.foregroundGroup === listed.groupId;
    this.exiting = state.includes('E');
  }

  /** Null where they cannot be known. */
  descriptors(): OpenFile[] | null {
    return this.closer.filesOf(this);
  }

  private nameOf(descriptor: string): string | null {
    return this.descriptors()?.find((file) => file.descriptor === descriptor)?.name || null;
  }

  uid = (): number => this.listed.uid;
  rssBytes = (): number => this.listed.rssBytes;
  executable = (): string | null => this.nameOf('txt');
  cwd = (): string | null => this.nameOf('cwd');
  env = (): undefined => undefined;

  openFiles(): string[] {
    return (this.descriptors() ?? []).flatMap(({ descriptor, name }) => (/^\d+$/.test(descriptor) && name) || []);
  }

  terminalUse(): { input: number; output: number } | null {
    const stats = this.listed.tty === null ? null : attempt(() => statSync(`/dev/${this.listed.tty}`));
    return stats && { input: stats.atimeMs, output: stats.mtimeMs };
  }
}

export function readProcesses(): ProcessTable {
  const listed = list('-A');
  // We are there ourselves, so none at all means that its output was not understood.
  if (typeof listed === 'string' || listed.length === 0)
    return new ProcessTable([], '', { whyUnseen: typeof listed === 'string' ? listed : 'ps listed no process' });
  const closer = new CloserLook();
  closer.all = listed.map((one) => new PortableProcess(one, closer));
  return new ProcessTable(closer.all, '', { gaps: closer.gaps, expect: (processes) => closer.expect(processes) });
}

export function readProcess(pid: number): PortableProcess | null {
  const listed = list('-p', String(pid));
  return typeof listed === 'string' || !listed[0] ? null : new PortableProcess(listed[0], new CloserLook());
}

export function writtenFiles(table: ProcessTable): WrittenFile[] | null {
  const found = table.whyUnseen ?? listOpenFiles('-u', String(ownUid()));
  if (typeof found === 'string' || found.size === 0) return null;
  return [...found].flatMap(([pid, files]) => {
    const holder = pid === process.pid ? undefined : table.get(pid);
    const written = files.filter(({ isWritten, name }) => isWritten && name.startsWith('/'));
    return holder
      ? written.map(({ name: path }) => ({
          process: holder,
          path,
          is: (other: string) => (identityAt(path) ?? '') === identityAt(other),
        }))
      : [];
  });
}
