// What /proc says of a process beyond what every listing needs.
import { readFileSync, readlinkSync } from 'node:fs';
import { unique } from '../model/collections.ts';
import type { Process } from '../model/process.ts';

/** A process can end, or belong to someone else, at any read. */
function read({ pid }: Process, name: string, how: (path: string, encoding: 'utf8') => string): string | null {
  try {
    return how(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return null;
  }
}

export function pidNamespaceOf(process: Process): string | null {
  return read(process, 'ns/pid', readlinkSync);
}

/** Whether its input and output are both a terminal that no longer exists. */
export function hasLostTerminal(process: Process): boolean {
  return [0, 1].every((fd) => /^\/dev\/pts\/\d+ \(deleted\)$/.test(read(process, `fd/${fd}`, readlinkSync) ?? ''));
}

/** True for whatever gives other programs a terminal: an emulator, a multiplexer, an editor with a shell in it. */
export function providesTerminal(process: Process): boolean {
  return process.openFiles().some((path) => path.endsWith('/ptmx'));
}

const WINDOW_LIBRARY = /\/lib(X11|xcb|wayland-client|gtk-|Qt\dGui)[^/]*$/m;

/** Where that cannot be read, it may. */
export function mayHaveWindows(process: Process): boolean {
  const maps = read(process, 'maps', readFileSync);
  return maps === null || WINDOW_LIBRARY.test(maps);
}

const LISTENING = /^ *\d+: \w+:(\w{4}) \S+ 0A (?: *\S+){5} (\d+) /gm;

export function listeningPorts(process: Process): number[] {
  const open = new Set(process.openFiles().filter((path) => path.startsWith('socket:')));
  if (open.size === 0) return [];
  const sockets = ['net/tcp', 'net/tcp6'].flatMap((name) => [
    ...(read(process, name, readFileSync) ?? '').matchAll(LISTENING),
  ]);
  const ports = sockets
    .filter(([, , inode]) => open.has(`socket:[${inode}]`))
    .map(([, port = '']) => Number.parseInt(port, 16));
  return unique(ports).sort((a, b) => a - b);
}
