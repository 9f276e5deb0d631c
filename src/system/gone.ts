// Whether a directory is known to be gone, as opposed to out of reach.
import { existsSync, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { isWithin } from '../model/paths.ts';
import type { Mounts } from './mounts.ts';

/** A path on a remote mount gets no verdict here, only that mount's name. */
export type Verdict = 'gone' | 'not gone' | { remote: string };

const PLACE_FOR_DRIVES = /^(\/|\/mnt|(\/run)?\/media(\/[^/]+)?)$/;
const MAX_SYMLINKS = 40;

/** Where a path cannot be followed further: at a remote mount, or at the last of its ancestors that exists. */
type Obstacle = { remote: string } | { ancestor: string; missing: string };

export function judge(path: string, mounts: Mounts, directories?: Set<string>): Verdict {
  const obstacle = follow(path, mounts, directories);
  if (!obstacle || 'remote' in obstacle) return obstacle ?? 'not gone';
  return mayBeAbsentDrive(obstacle.ancestor, obstacle.missing, mounts) ? 'not gone' : 'gone';
}

/**
 * Walks the path a step at a time, so that a symlink cannot lead onto a hung mount or hide an absent one.
 * `directories` are those already seen to be there, which paths with a common beginning can share.
 */
export function follow(path: string, mounts: Mounts, directories = new Set<string>()): Obstacle | null {
  if (!isAbsolute(path)) return null;
  const steps = path.split('/');
  let reached = '/';
  let symlinks = 0;
  try {
    for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
      if (step === '' || step === '.') continue;
      const next = step === '..' ? dirname(reached) : `${reached === '/' ? '' : reached}/${step}`;
      if (directories.has(next)) {
        reached = next;
        continue;
      }
      if (mounts.remote.includes(next)) return { remote: next };
      const stats = lstatSync(next, { throwIfNoEntry: false });
      if (!stats) return { ancestor: reached, missing: join(next, ...steps) };
      if (!stats.isSymbolicLink()) {
        if (stats.isDirectory()) directories.add(next);
        reached = next;
        continue;
      }
      if (++symlinks > MAX_SYMLINKS) return null;
      const target = readlinkSync(next);
      steps.unshift(...target.split('/'));
      if (isAbsolute(target)) reached = '/';
    }
  } catch {
    // Any error but ENOENT says nothing about whether it exists.
  }
  return null;
}

function mayBeAbsentDrive(ancestor: string, path: string, mounts: Mounts): boolean {
  if (PLACE_FOR_DRIVES.test(ancestor) || mounts.automounted.includes(ancestor)) return true;
  // This folder exists only once a drive has been plugged in since boot.
  if (ancestor === '/run' && isWithin(path, '/run/media')) return true;
  if (mounts.vacant.some((point) => isWithin(path, point))) return true;
  try {
    return ancestor !== '/tmp' && isEmpty(ancestor) && !isInCheckout(ancestor);
  } catch {
    // A folder that cannot be listed may be an empty mount point too.
    return true;
  }
}

function isEmpty(path: string): boolean {
  // One with a subdirectory has three links or more, on most file systems, and need not be listed.
  return lstatSync(path).nlink <= 2 && readdirSync(path).length === 0;
}

function isInCheckout(path: string): boolean {
  return existsSync(`${path}/.git`) || (path !== '/' && isInCheckout(dirname(path)));
}
