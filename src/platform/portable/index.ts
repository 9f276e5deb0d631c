// The platform where there is no /proc, as on macOS. It knows less than the one for Linux, and so destroys nothing.

import { lazy } from '../../model/collections.ts';
import type { Process } from '../../model/process.ts';
import { SECOND } from '../../model/time.ts';
import { COMMON, panesAt } from '../common.ts';
import type { Platform, Traits } from '../index.ts';
import type { Pane } from '../tmux.ts';
import { ownUid } from '../users.ts';
import { type OpenFile, parseMount } from './output.ts';
import { findTool, PortableProcess, readProcess, readProcesses, runTool, writtenFiles } from './processes.ts';

const descriptorsOf = (process: Process): OpenFile[] | null =>
  process instanceof PortableProcess ? process.descriptors() : null;

/** What is not known counts as the answer that protects. */
function traitsOf(process: Process): Traits {
  return {
    pidNamespace: () => null,
    hasLostTerminal: () => false,
    readsTerminal: () =>
      descriptorsOf(process)?.some(({ descriptor, name }) => descriptor === '0' && /^\/dev\/(pts\/|tty)/.test(name)) ??
      true,
    providesTerminal: () => true,
    mayHaveWindows: () => true,
    listeningPorts: () => [],
    service: () => null,
  };
}

async function panesOn(server: Process): Promise<Pane[]> {
  const files = server.uid() === ownUid() ? descriptorsOf(server) : null;
  // Its other sockets are pairs, and have no path.
  return files
    ? panesAt(
        server,
        files.find(({ type, name }) => type === 'unix' && /^\/|^[\w.]/.test(name) && !/^(type=|socket$)/.test(name))
          ?.name,
      )
    : [];
}

function reread(process: Process): Process | null {
  const current = readProcess(process.pid);
  return current?.started === process.started ? current : null;
}

/** The first process starts with the machine. */
const bootTime = lazy(() => readProcess(1)?.started ?? 0);

const MOUNTS_LIFE = 5 * SECOND;
let lastMounts: { time: number; table: ReturnType<Platform['mounts']> } | undefined;

function mounts(): ReturnType<Platform['mounts']> {
  if (lastMounts && Date.now() - lastMounts.time < MOUNTS_LIFE) return lastMounts.table;
  const output = runTool('mount', [], {});
  const mounted = typeof output === 'string' ? [] : parseMount(output.toString());
  lastMounts = { time: Date.now(), table: mounted.length > 0 ? { mounted, expected: [] } : null };
  return lastMounts.table;
}

function limits(): string[] {
  const [hasPs, hasLsof] = ['ps', 'lsof'].map(findTool);
  return [
    'it refuses delete, prune, mv, compact, kill, leftovers --kill and trash empty',
    "it matches a process with a session only on the agent's own word",
    "it cannot read a process's environment, so it finds no leftovers, and no agent on a store that is not configured",
    ...(hasPs ? [] : ['ps is not on PATH, so it cannot tell what is running']),
    ...(hasLsof ? [] : ["lsof is not on PATH, so it cannot tell an agent's directory, open files or pane"]),
  ];
}

export const portable: Platform = {
  ...COMMON,
  name: 'portable',
  limits,
  processes: readProcesses,
  reread,
  // Asking again would take a run of ps for each process. The checks before a key use `reread`.
  hasBegunToEnd: (process) => process instanceof PortableProcess && process.exiting,
  startSecond: ({ started }) => started / SECOND,
  bootId: () => (bootTime() ? String(bootTime()) : null),
  bootTime,
  traitsOf,
  hiderOfProcesses: () => null,
  writtenFiles,
  mounts,
  panesOn,
};
