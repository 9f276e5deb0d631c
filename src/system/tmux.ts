import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Process } from '../model/process.ts';
import { SECOND } from '../model/time.ts';
import type { ProcessTable } from './processes.ts';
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

export function isTmuxServer({ name }: Process): boolean {
  return name.startsWith('tmux: server');
}

/** The pane that each of these processes runs in, on whichever server. Only servers that host one are asked. */
export async function findPanes(processes: readonly Process[], table: ProcessTable): Promise<Map<number, Pane>> {
  const lineages = processes.map((process) => [process, ...table.ancestors(process.pid)]);
  const servers = new Set(lineages.flatMap((lineage) => lineage.find(isTmuxServer) ?? []));
  const panes = (await Promise.all([...servers].map(panesOn))).flat();
  const byFirstProcess = new Map(panes.map((pane) => [pane.pid, pane]));
  return new Map(
    lineages.flatMap((lineage) => {
      const pane = byFirstProcess.get(lineage[lineage.findIndex(isTmuxServer) - 1]?.pid ?? 0);
      return pane && lineage[0] ? [[lineage[0].pid, pane]] : [];
    }),
  );
}

async function panesOn(process: Process): Promise<Pane[]> {
  const socket = socketOf(process);
  // A client must match its server's version, and cron's PATH may have neither.
  const program = findProgram(process.executable() ?? 'tmux') ?? findProgram('tmux');
  if (!socket || !program) return [];
  const { stdout } = await capture(
    { path: program, args: ['-u', '-S', socket, 'list-panes', '-a', '-F', FORMAT] },
    SECOND,
  );
  return stdout.split('\n').flatMap((line) => {
    const [pid, id, target, ...title] = line.split('\t');
    const server = { pid: process.pid, socket, program };
    return id && target ? [{ pid: Number(pid), id, target, title: title.join(' ').trim(), server }] : [];
  });
}

function socketOf(server: Process): string | null {
  const open = new Set(server.openFiles());
  if (open.size === 0) return null;
  try {
    const sockets = [...readFileSync(`/proc/${server.pid}/net/unix`, 'utf8').matchAll(LISTENING_SOCKET)];
    const path = sockets.find(([, inode]) => open.has(`socket:[${inode}]`))?.[2];
    return path ? resolve(server.cwd() ?? '/', path) : null;
  } catch {
    // The server has just exited.
    return null;
  }
}
