// Reads processes from /proc. `ps` would lose the boundaries of arguments, exact start times and descriptors.
import { closeSync, lstatSync, openSync, readdirSync, readFileSync, readlinkSync, readSync, statSync } from 'node:fs';
import { lazy } from '../../model/collections.ts';
import { attempt } from '../../model/errors.ts';
import type { Process } from '../../model/process.ts';
import { SECOND } from '../../model/time.ts';
import { identityAt } from '../common.ts';
import type { WrittenFile } from '../index.ts';
import { ProcessTable } from '../process-table.ts';

/** Linux reports times to programs in hundredths of a second, whatever the kernel's own clock. */
const TICK_MS = 10;
const KERNEL_THREAD = 0x00200000;
const EXITING = 0x00000004;
/** Positions in /proc/PID/stat, counted from the field after the name. */
const STAT = { state: 0, parent: 1, group: 2, terminal: 4, foregroundGroup: 5, flags: 6, startTicks: 19 } as const;

const scratch = Buffer.allocUnsafe(8192);

/** One read into a shared buffer is a third of readFileSync's cost on the small files that every process has. */
export function readSmall(path: string): string | null {
  return attempt(() => {
    const fd = openSync(path, 'r');
    try {
      const length = readSync(fd, scratch);
      return length < scratch.length ? scratch.toString('utf8', 0, length) : readFileSync(path, 'utf8');
    } finally {
      closeSync(fd);
    }
  });
}

function readLink(path: string): string | null {
  return attempt(() => readlinkSync(path).replace(/ \(deleted\)$/, ''));
}

class LinuxProcess implements Process {
  readonly parentPid: number;
  readonly groupId: number;
  readonly startTicks: number;
  readonly started: number;
  readonly state: string;
  readonly terminal: number | null;
  readonly foreground: boolean;
  readonly exiting: boolean;
  readonly argv: readonly string[];
  private environ?: string;
  private files?: string[];

  constructor(
    readonly pid: number,
    readonly name: string,
    stat: readonly string[],
    bootTime: number,
  ) {
    this.parentPid = Number(stat[STAT.parent]);
    this.groupId = Number(stat[STAT.group]);
    this.startTicks = Number(stat[STAT.startTicks]);
    this.started = bootTime + this.startTicks * TICK_MS;
    this.state = stat[STAT.state] ?? '';
    this.terminal = Number(stat[STAT.terminal]) || null;
    this.foreground = stat[STAT.foregroundGroup] === stat[STAT.group];
    this.exiting = (Number(stat[STAT.flags]) & EXITING) !== 0;
    this.argv = (readSmall(`/proc/${pid}/cmdline`) ?? '').split('\0');
    // A program that sets its own title pads it with NULs.
    this.argv = this.argv.slice(0, this.argv.findLastIndex(Boolean) + 1);
  }

  private status(field: string): number | null {
    const value = new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(readSmall(`/proc/${this.pid}/status`) ?? '')?.[1];
    return value === undefined ? null : Number(value);
  }

  uid(): number | null {
    return this.status('Uid');
  }

  rssBytes(): number {
    return (this.status('VmRSS') ?? 0) * 1024;
  }

  executable(): string | null {
    return readLink(`/proc/${this.pid}/exe`);
  }

  cwd(): string | null {
    return readLink(`/proc/${this.pid}/cwd`);
  }

  /** An environment holds secrets, so it is never handed out whole. */
  readonly env = (name: string): string | undefined => {
    this.environ ??= `\0${readSmall(`/proc/${this.pid}/environ`) ?? ''}\0`;
    const at = this.environ.indexOf(`\0${name}=`);
    const start = at + name.length + 2;
    return (at >= 0 && this.environ.slice(start, this.environ.indexOf('\0', start))) || undefined;
  };

  terminalUse(): { input: number; output: number } | null {
    const output = `/proc/${this.pid}/fd/1`;
    const stats = /^\/dev\/(pts\/|tty)\d+$/.test(attempt(() => readlinkSync(output)) ?? '')
      ? attempt(() => statSync(output))
      : null;
    return stats && { input: stats.atimeMs, output: stats.mtimeMs };
  }

  openFiles(): readonly string[] {
    const directory = `/proc/${this.pid}/fd`;
    this.files ??= (attempt(() => readdirSync(directory)) ?? []).flatMap((fd) => readLink(`${directory}/${fd}`) ?? []);
    return this.files;
  }
}

const readBootSecond = (): number => Number(/^btime (\d+)/m.exec(readFileSync('/proc/stat', 'utf8'))?.[1]);

/**
 * The boot from which start times count. /proc/stat has it to the second, and two clocks have it more exactly. Either
 * can be wrong: in an LXC container the uptime is the container's, and the monotonic clock stops during a suspend.
 */
function bootTimeNow(): number {
  const earliest = readBootSecond() * SECOND;
  const uptimes = [
    Number.parseFloat(readFileSync('/proc/uptime', 'utf8')) * SECOND,
    Number(process.hrtime.bigint()) / 1e6,
  ];
  const agrees = (boot: number): boolean => boot > earliest - 2 * TICK_MS && boot < earliest + SECOND + 2 * TICK_MS;
  return uptimes.map((uptime) => Date.now() - uptime).find(agrees) ?? earliest;
}

/** Null for a kernel thread, and for a process that has ended, whether or not its parent has noticed. */
function readProcess(pid: number, bootTime: number): LinuxProcess | null {
  const line = readSmall(`/proc/${pid}/stat`);
  if (!line) return null;
  // The name is in parentheses, and may itself hold spaces and parentheses.
  const nameEnd = line.lastIndexOf(')');
  const stat = line.slice(nameEnd + 2).split(' ', STAT.startTicks + 1);
  if (Number(stat[STAT.flags]) & KERNEL_THREAD || stat[STAT.state] === 'Z') return null;
  return new LinuxProcess(pid, line.slice(line.indexOf('(') + 1, nameEnd), stat, bootTime);
}

export function reread(process: Process): Process | null {
  const current = readProcess(process.pid, process.started - process.startTicks * TICK_MS);
  return current?.startTicks === process.startTicks ? current : null;
}

export function hasBegunToEnd({ pid, startTicks }: Process): boolean {
  const current = readProcess(pid, 0);
  return current?.startTicks !== startTicks || current.exiting;
}

const bootSecond = lazy(readBootSecond);

export const bootTime = (): number => bootSecond() * SECOND;

export function startSecond({ startTicks }: Process): number {
  return bootSecond() + Math.floor((startTicks * TICK_MS) / SECOND);
}

export function readProcesses(): ProcessTable {
  const bootTime = bootTimeNow();
  const processes = readdirSync('/proc').flatMap(
    (name) => (Number(name) > 0 && readProcess(Number(name), bootTime)) || [],
  );
  return new ProcessTable(processes, readLink('/proc/self/ns/pid') ?? '');
}

const OWNER_WRITES = 0o200;

/** Reads every descriptor of every other process that may be read. The link to a descriptor has its access mode. */
export function writtenFiles(table: ProcessTable): WrittenFile[] {
  return [...table.all].flatMap((process) => {
    const directory = `/proc/${process.pid}/fd`;
    const descriptors = process.pid === globalThis.process.pid ? null : attempt(() => readdirSync(directory));
    return (descriptors ?? []).flatMap((fd): WrittenFile[] => {
      const link = `${directory}/${fd}`;
      const path = readLink(link);
      if (!path?.startsWith('/') || !attempt(() => lstatSync(link).mode & OWNER_WRITES)) return [];
      return [{ process, path, is: (other) => (identityAt(link) ?? '') === identityAt(other) }];
    });
  });
}
