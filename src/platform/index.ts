// The machine behind one interface. A reader that cannot answer gives null or throws, and never "nothing":
// its callers then protect whatever is in doubt.

import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Awaitable } from '../kit/handler.ts';
import type { Process } from '../model/process.ts';
import { linux } from './linux/index.ts';
import type { PaneView, Typing } from './panes.ts';
import { portable } from './portable/index.ts';
import type { ProcessTable } from './process-table.ts';
import type { Launch, Output, RunOptions } from './programs.ts';
import type { Pane } from './tmux.ts';

export interface Platform {
  /** The portable one has no environments, no bounds of arguments, and starts to the second alone. */
  name: 'linux' | 'portable';
  /** What it cannot do, for `doctor`. */
  limits(): string[];
  processes(): ProcessTable;
  /** The same process as it is now, or null if it has ended, even if its PID is in use again. */
  reread(process: Process): Process | null;
  /** A process that is on its way out loses its environment and its files, and can pass for something else. */
  hasBegunToEnd(process: Process): boolean;
  /** Its start as `ps` gives it: up to a second early, but the same on every run. */
  startSecond(process: Process): number;
  /** Names this run of the machine. */
  bootId(): string | null;
  /** Epoch milliseconds, good to a second. */
  bootTime(): number;
  traitsOf(process: Process): Traits;
  /** What hides some processes from us, if anything does. */
  hiderOfProcesses(): string | null;
  /** What every other process has open for writing, as far as each may be read. */
  writtenFiles(table: ProcessTable): WrittenFile[] | null;
  /** Every process as `ps` shows it. That is several times slower than `processes`, so only some views ask. */
  overview(): Promise<Map<number, Overview>>;
  /** Throws as `process.kill` does. */
  signal(pid: number, signal: NodeJS.Signals): void;

  mounts(): { mounted: Mount[]; expected: Mount[] } | null;
  /** The paths among these that would hang whoever opened them. */
  hungPaths(paths: readonly string[]): Promise<Set<string>>;

  /** Throws, with the cause, if this tmux server cannot be asked. */
  panesOn(server: Process): Promise<Pane[]>;
  /** Leaves out a pane that has gone or cannot be read. */
  viewPanes(panes: readonly Pane[]): Promise<Map<Pane, PaneView>>;
  typeInto(pane: Pane, typing: Typing): Promise<void>;

  /** Runs `work` while no other agentps changes the data in `directory`. Throws if it has to wait past `patience`. */
  lock<T>(directory: string, work: () => Awaitable<T>, patience?: number): Promise<T>;

  findProgram(name: string, searchPath?: string): string | null;
  /** Runs a program for its output. */
  run(launch: Launch, options: RunOptions): Promise<Output>;
  /** Starts a program whose streams the caller handles. */
  start(launch: Launch, options: SpawnOptions): Promise<ChildProcess>;
}

/** What is known of a process beyond what every listing needs. Each is read when it is asked for. */
export interface Traits {
  pidNamespace(): string | null;
  /** Whether its input and output are both a terminal that no longer exists. */
  hasLostTerminal(): boolean;
  /** Whether its input is a terminal. */
  readsTerminal(): boolean;
  /** True for whatever gives other programs a terminal: an emulator, a multiplexer, an editor with a shell in it. */
  providesTerminal(): boolean;
  /** True also where that cannot be read. */
  mayHaveWindows(): boolean;
  listeningPorts(): number[];
  /** The system service that it is part of. */
  service(): string | null;
}

/** A file that a process has open for writing. */
export interface WrittenFile {
  process: Process;
  /** As that process sees it, which differs in a container. */
  path: string;
  /** Whether it is the file that we know by this path. */
  is(path: string): boolean;
}

export interface Overview {
  pid: number;
  commandLine: string;
  /** Percent of one core, averaged over its life. */
  cpu: number;
}

export interface Mount {
  point: string;
  type: string;
}

const isPortable =
  process.env.AGENTPS_PLATFORM === 'portable' || process.platform !== 'linux' || !existsSync('/proc/self/stat');

export let platform: Platform = isPortable ? portable : linux;

/** For tests, which put a fake in the machine's place. */
export function usePlatform(other: Platform): void {
  platform = other;
}
