// Finds the tmux pane that each process runs in.

import { unique } from '../model/collections.ts';
import type { Problem } from '../model/errors.ts';
import { errorMessage } from '../model/errors.ts';
import type { Process } from '../model/process.ts';
import { platform } from './index.ts';
import type { ProcessTable } from './process-table.ts';
import type { Pane } from './tmux.ts';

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
    platform.panesOn(server).catch((error: unknown) => {
      const message = `tmux (PID ${server.pid}) cannot be asked, so its agents show no pane: ${errorMessage(error)}`;
      const isNews = !platform.hasBegunToEnd(server) && !problems.some((known) => known.message === message);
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
