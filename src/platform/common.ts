// What every real platform does alike.

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { findHung } from '../kit/hung.ts';
import { attempt, errorMessage, Failure } from '../model/errors.ts';
import type { Process } from '../model/process.ts';
import type { Overview, Platform } from './index.ts';
import { findProgram, runProgram, startProgram } from './programs.ts';
import { listPanes, type Pane } from './tmux.ts';

export function panesAt(server: Process, socket: string | undefined): Promise<Pane[]> {
  if (!socket) throw new Error('its socket was not found');
  // A client must match its server's version, and cron's PATH may have neither.
  const program = findProgram(server.executable() ?? 'tmux') ?? findProgram('tmux');
  if (!program) throw new Error('its program was not found');
  return listPanes({ pid: server.pid, socket: resolve(server.cwd() ?? '/', socket), program });
}

async function readOverview(): Promise<Map<number, Overview>> {
  try {
    const processes = await (await import('ps-list')).default();
    return new Map(processes.map(({ pid, cmd = '', cpu = 0 }) => [pid, { pid, commandLine: cmd, cpu }]));
  } catch (error) {
    throw new Failure(`this view needs ps, which on Linux is in the procps package: ${errorMessage(error)}`);
  }
}

export const COMMON = {
  overview: readOverview,
  signal: (pid, signal) => void process.kill(pid, signal),
  hungPaths: findHung,
  viewPanes: async (panes) => (await import('./panes.ts')).viewPanes(panes),
  typeInto: async (pane, typing) => (await import('./panes.ts')).typeInto(pane, typing),
  lock: async (...args) => (await import('./lock.ts')).withLock(...args),
  findProgram,
  start: startProgram,
  run: runProgram,
} satisfies Partial<Platform>;

/** The same for two paths to one file. */
export const identityAt = (path: string): string | null =>
  attempt(() => {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev}:${ino}`;
  });
