// A platform that is fed from plain data, so that tests can run in process and touch no real process or program.
// Files stay real. The data is read at every call, so a test may change it as it goes.

import type { ChildProcess } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { Failure } from '../model/errors.ts';
import { isWithin } from '../model/paths.ts';
import type { Process } from '../model/process.ts';
import { epochSeconds } from '../model/time.ts';
import type { Mount, Platform, Traits } from './index.ts';
import { withLock } from './lock.ts';
import type { PaneView, Typing } from './panes.ts';
import { ProcessTable } from './process-table.ts';
import type { Launch, Output } from './programs.ts';
import type { Pane } from './tmux.ts';
import { ownUid } from './users.ts';

export interface FakeProcess {
  pid: number;
  argv: string[];
  /** By default the last part of `argv[0]`. */
  name?: string;
  parentPid?: number;
  groupId?: number;
  /** Epoch milliseconds. By default the machine's boot. */
  started?: number;
  state?: string;
  terminal?: number;
  foreground?: boolean;
  terminalUse?: { input: number; output: number };
  uid?: number;
  rssBytes?: number;
  cpu?: number;
  executable?: string;
  /** Left out, it cannot be read. */
  cwd?: string;
  env?: Record<string, string>;
  reads?: string[];
  writes?: string[];
  traits?: { [Name in keyof Traits]?: ReturnType<Traits[Name]> };
  /** The signals that it outlives. */
  ignores?: NodeJS.Signals[];
  /** Gains each signal that it is sent. */
  signals?: NodeJS.Signals[];
  /** For a tmux server: its panes, or why it cannot be asked. */
  panes?: FakePane[] | string;
  /** For a tmux server. */
  socket?: string;
}

interface FakePane extends Pick<Pane, 'target' | 'id' | 'title' | 'pid'> {
  session?: string;
  window?: string;
  isVisible?: boolean;
  /** Asked at each look. */
  view?(): PaneView | undefined;
  type?(typing: Typing): void;
}

export interface FakeMachine {
  processes: FakeProcess[];
  /** Epoch milliseconds. */
  boot: number;
  /** Ours, as `pid:[4026531836]`. */
  pidNamespace?: string;
  /** What cannot be read here. */
  unknown?: ('processes' | 'mounts' | 'written files')[];
  hidesProcesses?: boolean;
  mounted?: Mount[];
  expectedMounts?: Mount[];
  /** Directories at and under which nothing answers. */
  hung?: string[];
  /** By name: what each program on PATH does when it is run. */
  programs?: Record<string, (launch: Launch) => Partial<Output> | undefined>;
}

const FAKE_PID_NAMESPACE = 'pid:[4026531836]';

export const startTicksOf = ({ started }: FakeProcess, { boot }: FakeMachine): number =>
  Math.round(((started ?? boot) - boot) / 10);

function processOf(data: FakeProcess, machine: FakeMachine): Process {
  const { pid, argv, reads = [], writes = [] } = data;
  return {
    pid,
    argv,
    name: data.name ?? basename(argv[0] ?? '').slice(0, 15),
    parentPid: data.parentPid ?? 1,
    groupId: data.groupId ?? pid,
    started: data.started ?? machine.boot,
    startTicks: startTicksOf(data, machine),
    state: data.state ?? 'S',
    terminal: data.terminal ?? null,
    foreground: data.foreground ?? data.terminal !== undefined,
    uid: () => data.uid ?? ownUid(),
    rssBytes: () => data.rssBytes ?? 0,
    executable: () => data.executable ?? null,
    cwd: () => data.cwd ?? null,
    env: (name) => data.env?.[name] || undefined,
    openFiles: () => [...reads, ...writes],
    terminalUse: () => data.terminalUse ?? null,
  };
}

function isSameFile(...paths: [string, string]): boolean {
  const [one, other] = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  return one !== undefined && one.dev === other?.dev && one.ino === other.ino;
}

function run(launch: Launch, { programs }: FakeMachine): Output {
  const { status = 0, stdout = '', stderr = '' } = programs?.[basename(launch.path)]?.(launch) ?? {};
  return { ok: status === 0, status, stdout, stderr, complaint: stderr.trim() || `it ended with status ${status}` };
}

export function fakePlatform(machine: FakeMachine): Platform {
  const dataOf = ({ pid, startTicks }: Process): FakeProcess | undefined =>
    machine.processes.find((data) => data.pid === pid && startTicksOf(data, machine) === startTicks);
  const paneData = ({ id, server }: Pane): FakePane | undefined => {
    const panes = machine.processes.find(({ pid }) => pid === server.pid)?.panes;
    return typeof panes === 'string' ? undefined : panes?.find((data) => data.id === id);
  };
  return {
    name: 'linux',
    limits: () => [],
    processes() {
      if (machine.unknown?.includes('processes')) throw new Failure('processes cannot be seen here');
      return new ProcessTable(
        machine.processes.map((data) => processOf(data, machine)),
        machine.pidNamespace ?? FAKE_PID_NAMESPACE,
      );
    },
    reread(process) {
      const data = dataOf(process);
      return data ? processOf(data, machine) : null;
    },
    hasBegunToEnd: (process) => !dataOf(process),
    startSecond: ({ started }) => epochSeconds(started),
    bootId: () => `boot-${machine.boot}`,
    bootTime: () => machine.boot,
    traitsOf(process) {
      const traits = dataOf(process)?.traits;
      return {
        pidNamespace: () => (traits?.pidNamespace === undefined ? FAKE_PID_NAMESPACE : traits.pidNamespace),
        hasLostTerminal: () => traits?.hasLostTerminal ?? false,
        readsTerminal: () => traits?.readsTerminal ?? false,
        providesTerminal: () => traits?.providesTerminal ?? false,
        mayHaveWindows: () => traits?.mayHaveWindows ?? false,
        listeningPorts: () => traits?.listeningPorts ?? [],
        service: () => traits?.service ?? null,
      };
    },
    hiderOfProcesses: () => (machine.hidesProcesses ? 'the system' : null),
    writtenFiles(table) {
      if (machine.unknown?.includes('written files')) return null;
      return [...table.all].flatMap((process) =>
        (dataOf(process)?.writes ?? []).map((path) => ({
          process,
          path,
          is: (other: string) => isSameFile(other, path),
        })),
      );
    },
    overview: async () =>
      new Map(machine.processes.map(({ pid, argv, cpu = 0 }) => [pid, { pid, commandLine: argv.join(' '), cpu }])),
    signal(pid, signal) {
      const data = machine.processes.find((other) => other.pid === pid);
      if (!data) throw Object.assign(new Error('no such process'), { code: 'ESRCH' });
      if ((data.uid ?? ownUid()) !== ownUid()) throw Object.assign(new Error('not permitted'), { code: 'EPERM' });
      data.signals?.push(signal);
      if (signal === 'SIGCONT' || signal === 'SIGSTOP') data.state = signal === 'SIGCONT' ? 'S' : 'T';
      else if (!data.ignores?.includes(signal)) machine.processes.splice(machine.processes.indexOf(data), 1);
    },
    mounts: () =>
      machine.unknown?.includes('mounts')
        ? null
        : { mounted: machine.mounted ?? [], expected: machine.expectedMounts ?? [] },
    hungPaths: async (paths) => new Set(paths.filter((path) => machine.hung?.some((place) => isWithin(path, place)))),
    async panesOn(process) {
      const { panes = [], socket = '/fake/socket' } = dataOf(process) ?? {};
      if (typeof panes === 'string') throw new Error(panes);
      return panes.map((pane) => ({
        session: pane.target.replace(/:[^:]*$/, ''),
        window: 'sh',
        isVisible: false,
        ...pane,
        server: { pid: process.pid, socket, program: '/fake/tmux' },
      }));
    },
    viewPanes: async (panes) =>
      new Map(
        panes.flatMap((pane) => [paneData(pane)?.view?.()].flatMap((view) => (view ? [[pane, view] as const] : []))),
      ),
    typeInto: async (pane, typing) => paneData(pane)?.type?.(typing),
    lock: withLock,
    findProgram: (name) => (machine.programs?.[basename(name)] ? `/fake/${basename(name)}` : null),
    run: async (launch) => run(launch, machine),
    async start(launch, { stdio }) {
      if (stdio !== 'inherit') throw new Error(`the streams of ${launch.path} need a real machine`);
      const child = Object.assign(new EventEmitter(), { kill: () => false });
      setImmediate(() => child.emit('exit', run(launch, machine).status, null));
      // Whoever hands over the terminal uses no more of a child than this.
      return child as unknown as ChildProcess;
    },
  };
}
