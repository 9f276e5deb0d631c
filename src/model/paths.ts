// Rules about paths that need no file system.
import { resolve } from 'node:path';

/** Whether `path` is `directory` or lies under it. Both are absolute and normalised. */
export function isWithin(path: string, directory: string): boolean {
  return path === directory || path.startsWith(directory.endsWith('/') ? directory : `${directory}/`);
}

export function abbreviateHome(path: string, home: string): string {
  return home !== '/' && isWithin(path, home) ? `~${path.slice(home.length)}` : path;
}

export function expandHome(path: string, home: string): string {
  return isWithin(path, '~') ? home + path.slice(1) : path;
}

export function absoluteIn(cwd: string | null, path: string): string {
  return cwd ? resolve(cwd, path) : path;
}
