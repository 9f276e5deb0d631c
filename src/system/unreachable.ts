import { findHung } from '../kit/hung.ts';
import { judge } from './gone.ts';
import { readMounts } from './mounts.ts';

/** The directories among these that lie on a mount which does not answer. Local ones cost no probe. */
export function findUnreachable(directories: readonly string[], home: string): Promise<Set<string>> {
  const [mounts, seen] = [readMounts(home), new Set<string>()];
  return findHung(directories.filter((path) => typeof judge(path, mounts, seen) !== 'string'));
}
