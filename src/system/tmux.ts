import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { unique } from '../model/collections.ts';
import type { Problem } from '../model/errors.ts';
import { errorMessage } from '../model/errors.ts';
import type { Process } from '../model/process.ts';
import { SECOND } from '../model/time.ts';
import type { ProcessTable } from './processes.ts';
import { hasBegunToEnd } from './processes.ts';
import { capture, findProgram } from './programs.ts';

export interface Pane {
  /** `work:1.0` */
  target: string;
  /** `%3`, which stays the same when windows are renamed or moved. */
  id: string;
  title: string;
  /** The process that the pane was started with. */
  pid: number;
  server: { pid: number; socket: string; program: string };
}

const FORMAT = ['#{pane_pid}', '#{pane_id}', '#{session_name}:#{window_index}.#{pane_index}', '#{pane_title}'].join(
  '\t',
);
const LISTENING_SOCKET = /^\S+ \S+ \S+ 00010000 \S+ \S+ +(\d+) (.+)$/gm;

const PATIENCE = 3 * SECOND;

/** A tmux whose program has another name is known by what it tells its panes: its own PID, in `TMUX`. */
export function isTmuxServer({ pid, name, terminal }: Process, table: ProcessTable): boolean {
  if (name.startsWith('tmux: server')) return true;
  return terminal === null && table.children(pid).some((child) => child.env('TMUX')?.split(',').at(-2) === `${pid}`);
}

/**
 * The pane that each of these processes runs in, on whichever server. Only servers that host one are asked.
 * A process has no pane of its own if it has given up its terminal, or runs under one that `isAgent`.
 */
export async function findPanes(
  processes: readonly Process[],
  table: ProcessTable,
  isAgent: (process: Process) => boolean,
  problems: Problem[],
): Promise<Map<number, Pane>> {
  const hosted = processes.flatMap((process) => {
    const ancestors = table.ancestors(process.pid);
    const at = ancestors.findIndex((ancestor) => isTmuxServer(ancestor, table));
    const [server, inPane] = [ancestors[at], ancestors.slice(0, at)];
    if (!server || process.terminal === null || inPane.some(isAgent)) return [];
    return { process, server, first: inPane.at(-1) ?? process };
  });
  const ask = (server: Process): Promise<Pane[]> =>
    panesOn(server).catch((error: unknown) => {
      const message = `tmux (PID ${server.pid}) cannot be asked, so its agents show no pane: ${errorMessage(error)}`;
      const isNews = !hasBegunToEnd(server) && !problems.some((known) => known.message === message);
      if (isNews) problems.push({ agent: null, message, incomplete: false });
      return [];
    });
  const panes = (await Promise.all(unique(hosted.map(({ server }) => server)).map(ask))).flat();
  const byFirstProcess = new Map(panes.map((pane) => [pane.pid, pane]));
  return new Map(
    hosted.flatMap(({ process, first }) => {
      const pane = byFirstProcess.get(first.pid);
      return pane ? [[process.pid, pane]] : [];
    }),
  );
}

async function panesOn(process: Process): Promise<Pane[]> {
  // Another user's server is not ours to ask.
  if (process.openFiles().length === 0) return [];
  const socket = socketOf(process);
  // A client must match its server's version, and cron's PATH may have neither.
  const program = findProgram(process.executable() ?? 'tmux') ?? findProgram('tmux');
  if (!socket || !program) throw new Error(`its ${socket ? 'program' : 'socket'} was not found`);
  const launch = { path: program, args: ['-u', '-S', socket, 'list-panes', '-a', '-F', FORMAT] };
  const { ok, stdout, complaint } = await capture(launch, PATIENCE);
  if (!ok) throw new Error(complaint);
  return stdout.split('\n').flatMap((line) => {
    const [pid, id, target, ...title] = line.split('\t');
    const server = { pid: process.pid, socket, program };
    return id && target ? [{ pid: Number(pid), id, target, title: title.join(' ').trim(), server }] : [];
  });
}

function socketOf(server: Process): string | null {
  const open = new Set(server.openFiles());
  try {
    const sockets = [...readFileSync(`/proc/${server.pid}/net/unix`, 'utf8').matchAll(LISTENING_SOCKET)];
    const path = sockets.find(([, inode]) => open.has(`socket:[${inode}]`))?.[2];
    return path ? resolve(server.cwd() ?? '/', path) : null;
  } catch {
    // The server has just exited.
    return null;
  }
}
