// The platform on Linux: mounts, sockets and the traits of a process, from /proc.

import { readFileSync, readlinkSync } from 'node:fs';
import { readOptional, readText } from '../../kit/files.ts';
import { lazy, unique } from '../../model/collections.ts';
import { attempt } from '../../model/errors.ts';
import type { Process } from '../../model/process.ts';
import { COMMON, panesAt } from '../common.ts';
import type { Mount, Platform, Traits } from '../index.ts';
import type { Pane } from '../tmux.ts';
import { ownUid } from '../users.ts';
import { bootTime, hasBegunToEnd, readProcesses, readSmall, reread, startSecond, writtenFiles } from './processes.ts';

const WINDOW_LIBRARY = /\/lib(X11|xcb|wayland-client|gtk-|Qt\dGui)[^/]*$/m;
const LISTENING_PORT = /^ *\d+: \w+:(\w{4}) \S+ 0A (?: *\S+){5} (\d+) /gm;
const LISTENING_SOCKET = /^\S+ \S+ \S+ 00010000 \S+ \S+ +(\d+) (.+)$/gm;

const readFileOf = ({ pid }: Process, name: string): string | null =>
  attempt(() => readFileSync(`/proc/${pid}/${name}`, 'utf8'));

const readLinkOf = ({ pid }: Process, name: string): string | null =>
  attempt(() => readlinkSync(`/proc/${pid}/${name}`));

function traitsOf(process: Process): Traits {
  return {
    pidNamespace: () => readLinkOf(process, 'ns/pid'),
    hasLostTerminal: () =>
      [0, 1].every((fd) => /^\/dev\/pts\/\d+ \(deleted\)$/.test(readLinkOf(process, `fd/${fd}`) ?? '')),
    readsTerminal: () => /^\/dev\/(pts\/|tty)/.test(readLinkOf(process, 'fd/0') ?? ''),
    providesTerminal: () => process.openFiles().some((path) => path.endsWith('/ptmx')),
    mayHaveWindows() {
      const maps = readFileOf(process, 'maps');
      return maps === null || WINDOW_LIBRARY.test(maps);
    },
    listeningPorts: () => listeningPorts(process),
    service: () =>
      /^(?:0:|\d+:name=systemd):.*\/([^/\n]+\.service)$/m.exec(readSmall(`/proc/${process.pid}/cgroup`) ?? '')?.[1] ??
      null,
  };
}

function listeningPorts(process: Process): number[] {
  const open = new Set(process.openFiles().filter((path) => path.startsWith('socket:')));
  if (open.size === 0) return [];
  const ports = ['net/tcp', 'net/tcp6']
    .flatMap((name) => [...(readFileOf(process, name) ?? '').matchAll(LISTENING_PORT)])
    .filter(([, , inode]) => open.has(`socket:[${inode}]`))
    .map(([, port = '']) => Number.parseInt(port, 16));
  return unique(ports).sort((a, b) => a - b);
}

async function panesOn(server: Process): Promise<Pane[]> {
  const open = new Set(server.openFiles());
  // Another user's server is not ours to ask.
  if (open.size === 0) return [];
  const sockets = [...(readFileOf(server, 'net/unix') ?? '').matchAll(LISTENING_SOCKET)];
  return panesAt(server, sockets.find(([, inode]) => open.has(`socket:[${inode}]`))?.[2]);
}

/** The format that fstab and /proc/mounts share. */
function parseMounts(text: string): (Mount & { options: string })[] {
  return text.split('\n').flatMap((line) => {
    const [device = '', escaped = '', type = '', options = ''] = line.trim().split(/\s+/);
    const point = escaped.replace(/\\([0-7]{3})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 8)));
    return !device.startsWith('#') && /^\/./.test(point) ? { point: point.replace(/\/+$/, ''), type, options } : [];
  });
}

function readMounted(): ReturnType<typeof parseMounts> | null {
  const text = attempt(() => readText('/proc/self/mounts'));
  return text === null ? null : parseMounts(text);
}

/** hidepid hides other users' processes, and also those of our own that guard their memory, as Codex does. */
const hidesProcesses = lazy((): boolean => {
  const mounted = readMounted();
  // Of several mounts on one point, the last is the one that shows.
  const options = mounted?.findLast(({ point, type }) => point === '/proc' && type === 'proc')?.options ?? '';
  return ownUid() !== 0 && (mounted === null || /,hidepid=(?!0|off)/.test(options));
});

export const linux: Platform = {
  ...COMMON,
  name: 'linux',
  limits: () => [],
  processes: readProcesses,
  reread,
  hasBegunToEnd,
  startSecond,
  bootId: lazy(() => readSmall('/proc/sys/kernel/random/boot_id')?.trim() || null),
  bootTime,
  traitsOf,
  hiderOfProcesses: () => (hidesProcesses() ? '/proc' : null),
  writtenFiles,
  mounts() {
    const mounted = readMounted();
    return (
      mounted && { mounted, expected: parseMounts(readOptional('/etc/fstab')).filter(({ type }) => type !== 'swap') }
    );
  },
  panesOn,
};
