import { statSync } from 'node:fs';
import { findHung } from '../kit/hung.ts';
import { follow } from './gone.ts';
import { readMounts } from './mounts.ts';
import { findPlaces } from './places.ts';

/** The directories among these that lie on a mount which does not answer. Local ones cost no probe. */
export function findUnreachable(directories: readonly string[]): Promise<Set<string>> {
  const [mounts, seen] = [readMounts(findPlaces().home), new Set<string>()];
  return findHung(directories.filter((path) => 'remote' in (follow(path, mounts, seen) ?? {})));
}

/** The path, if a directory is there and its drive answers. */
export async function reachableDirectory(path: string | null): Promise<string | undefined> {
  if (path === null || (await findUnreachable([path])).size > 0) return undefined;
  try {
    return statSync(path).isDirectory() ? path : undefined;
  } catch {
    return undefined;
  }
}
