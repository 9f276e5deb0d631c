// Says where a process runs: in which tmux pane, or else under which screen, login, service or script.

import { basename } from 'node:path';
import { unique } from '../model/collections.ts';
import { errorMessage, type Problem } from '../model/errors.ts';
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

/** Whether agentps runs in a popup: under a tmux server, and in none of its panes. */
export async function isInPopup(): Promise<boolean> {
  const table = platform.processes();
  const own = table.get(process.pid);
  if (!own || !table.ancestors(own.pid).some((ancestor) => isTmuxServer(ancestor, table))) return false;
  const problems: Problem[] = [];
  return (await findPanes([own], table, () => false, problems)).size === 0 && problems.length === 0;
}

const SHELL = /^-?(ba|da|z|k|fi|c|tc|a)?sh$/;
const INTERPRETER = /^(node|python[\d.]*|perl|ruby|bun|deno)$/;
const SCHEDULER = /^(cron|crond|anacron|atd)$/i;
/** Desktops run each terminal window as a service, which tells a person nothing. */
const DESKTOP_UNIT = /^(user@|app-|dbus|gnome-terminal|plasma-)/;

/** Where a process outside tmux is: `screen`, `ssh`, or `via:` the unit, scheduler or script that launched it. */
export function whereaboutsOf(process: Process, table: ProcessTable): string | null {
  const ancestors = table.ancestors(process.pid);
  if (ancestors.some(({ name }) => /^screen(-[\d.]+)?$/i.test(name))) return 'screen';
  if (ancestors.some(({ name }) => /^(sshd|dropbear|mosh-server)/.test(name))) return 'ssh';
  if (ancestors.some(({ name }) => SCHEDULER.test(name))) return 'via:cron';
  const launcher = unitOf(process) ?? scriptAmong(ancestors);
  return launcher ? `via:${launcher}` : null;
}

function unitOf(process: Process): string | undefined {
  const unit = platform.traitsOf(process).service();
  return unit && !DESKTOP_UNIT.test(unit) ? unit : undefined;
}

/** The nearest script, unless the person's own shell comes first. `agentps resume` is only a stepping stone. */
function scriptAmong(ancestors: readonly Process[]): string | undefined {
  for (const { argv } of ancestors) {
    const [program = '', ...args] = argv;
    const isShell = SHELL.test(basename(program));
    if (!isShell && !INTERPRETER.test(basename(program))) continue;
    const scriptAt = args.findIndex((arg) => !arg.startsWith('-'));
    const options = scriptAt < 0 ? args : args.slice(0, scriptAt);
    const script = args[scriptAt];
    if (options.some((option) => (isShell ? /^-\w*c/ : /^-[cep]$/).test(option))) continue;
    if (script === undefined || options.includes('--rcfile') || options.includes('--init-file')) return undefined;
    if (!isAgentps(script)) return basename(script);
  }
  return undefined;
}

export function isAgentps(path: string): boolean {
  return /^agentps(\.cjs)?$/.test(basename(path));
}
