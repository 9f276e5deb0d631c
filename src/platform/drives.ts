// Tells whether a directory is there, is known to be gone, or is out of reach. Nothing here may hang on a dead mount,
// since one stuck call would keep Node from exiting.

import { lstatSync, readdirSync, readlinkSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { realPath } from '../kit/files.ts';
import { unique } from '../model/collections.ts';
import { isWithin } from '../model/paths.ts';
import { type Checkout, checkoutIn } from './git.ts';
import { platform } from './index.ts';
import { type Mounts, readMounts } from './mounts.ts';

/** The file system and the checkout that a directory, or what remains above it, is in. */
interface Surroundings {
  mount: string;
  repo: string | null;
  checkout: Checkout | null;
}

/** What a look at a directory shows. */
export type DirectoryState =
  ({ state: 'present'; real: string } & Surroundings) | ({ state: 'gone' } & Surroundings & Gap) | { state: 'unknown' };

/** Where a path ends short. All are real paths. */
interface Gap {
  /** The last of its ancestors that exists. */
  ancestor: string;
  /** The first that does not. */
  missing: string;
  /** The whole path, as far as its symlinks could be resolved. */
  path: string;
  /** True when it is a symlink's target that is missing. */
  isDangling: boolean;
}

const PLACE_FOR_DRIVES = /^(\/|\/mnt|(\/run)?\/media(\/[^/]+)?)$/;
const PLACE_FOR_HOMES = /^((\/var)?\/home|\/Users)$/;
const MAX_SYMLINKS = 40;

/** Looks at many directories, with each folder that they share looked at once. */
export class DirectoryChecker {
  private readonly directories = new Set<string>();
  private readonly checkouts = new Map<string, Checkout | null>();

  constructor(
    private readonly mounts: Mounts,
    private readonly home: string,
  ) {}

  /** A path on a remote mount gets no answer here, only that mount's name. */
  look(path: string): DirectoryState | { remote: string } {
    const end = walkPath(path, this.mounts, this.directories);
    if (!end || 'remote' in end) return end ?? { state: 'unknown' };
    const reached = 'real' in end ? end.real : end.ancestor;
    const checkout = this.checkoutAt(reached);
    const about = { mount: this.mounts.nameAt(reached), repo: checkout?.repository ?? null, checkout };
    if ('real' in end) return { state: 'present', ...about, ...end };
    return mayBeAbsentDrive(end, about.repo !== null, this.mounts)
      ? { state: 'unknown' }
      : { state: 'gone', ...about, ...end };
  }

  /** A repository at or above the home directory holds dotfiles, and is no project's. */
  private checkoutAt(path: string): Checkout | null {
    let checkout = this.checkouts.get(path);
    if (checkout === undefined) {
      const isSafe = (other: string): boolean => !('remote' in (walkPath(other, this.mounts, this.directories) ?? {}));
      checkout = isWithin(this.home, path) ? null : (checkoutIn(path, isSafe) ?? this.checkoutAt(dirname(path)));
      this.checkouts.set(path, checkout);
    }
    return checkout;
  }
}

/**
 * Walks the path a step at a time, so that a symlink cannot lead onto a hung mount or hide an absent one.
 * `directories` are those already seen to be there, which paths with a common beginning can share.
 */
function walkPath(
  path: string,
  mounts: Mounts,
  directories = new Set<string>(),
): { real: string } | { remote: string } | Gap | null {
  if (!isAbsolute(path)) return null;
  const steps = path.split('/');
  let reached = '/';
  let symlinks = 0;
  /** How many of the last steps are the path's own, and not a symlink's. */
  let own = steps.length;
  try {
    for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
      const isOwn = steps.length < own;
      own = Math.min(own, steps.length);
      if (step === '' || step === '.') continue;
      const next = step === '..' ? dirname(reached) : `${reached === '/' ? '' : reached}/${step}`;
      if (directories.has(next)) {
        reached = next;
        continue;
      }
      if (mounts.remote.includes(next)) return { remote: next };
      const stats = lstatSync(next, { throwIfNoEntry: false });
      if (!stats) return { ancestor: reached, missing: next, path: join(next, ...steps), isDangling: !isOwn };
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
    return { real: reached };
  } catch {
    // Any error but ENOENT says nothing about whether it exists.
    return null;
  }
}

function mayBeAbsentDrive({ ancestor, path }: Gap, isInCheckout: boolean, mounts: Mounts): boolean {
  if (PLACE_FOR_DRIVES.test(ancestor) || PLACE_FOR_HOMES.test(ancestor) || mounts.automounted.includes(ancestor))
    return true;
  // This folder exists only once a drive has been plugged in since boot.
  if (ancestor === '/run' && isWithin(path, '/run/media')) return true;
  // macOS mounts every other drive there, and may leave a folder of its name behind.
  if (isWithin(path, '/Volumes')) return true;
  if (mounts.vacant.some((point) => isWithin(path, point))) return true;
  try {
    return !['/tmp', '/private/tmp'].includes(ancestor) && !isInCheckout && isEmpty(ancestor);
  } catch {
    // A folder that cannot be listed may be an empty mount point too.
    return true;
  }
}

function isEmpty(path: string): boolean {
  // One with a subdirectory has three links or more, on most file systems, and need not be listed.
  return lstatSync(path).nlink <= 2 && readdirSync(path).length === 0;
}

/** With no table of mounts, any path may hang, and any that is missing may be on an absent drive. */
async function lookWithoutMounts(paths: readonly string[], home: string): Promise<Map<string, DirectoryState>> {
  const hung = await platform.hungPaths(paths);
  const checker = new DirectoryChecker(
    { remote: [], vacant: ['/'], automounted: [], nameAt: () => '' },
    realPath(home),
  );
  const looks = paths.filter((path) => !hung.has(path)).map((path) => [path, checker.look(path)] as const);
  return new Map(looks.flatMap(([path, found]) => ('remote' in found ? [] : [[path, found]])));
}

/** Looks at these directories. One whose drive does not answer is left out. */
export async function lookAt(paths: ReadonlySet<string>, home: string): Promise<Map<string, DirectoryState>> {
  const states = new Map<string, DirectoryState>();
  if (paths.size === 0) return states;
  const mounts = readMounts(home);
  if (!mounts) return lookWithoutMounts([...paths], home);
  const local = new DirectoryChecker(mounts, realPath(home));
  const remote = new Map<string, string>();
  for (const path of paths) {
    const found = local.look(path);
    if ('remote' in found) remote.set(path, found.remote);
    else states.set(path, found);
  }
  if (remote.size === 0) return states;

  const hung = await platform.hungPaths(unique([...remote].flat()));
  const answering = [...remote].filter((pair) => !pair.some((path) => hung.has(path)));
  const tried = new Set(answering.map(([, mount]) => mount));
  const far = new DirectoryChecker(
    { ...mounts, remote: mounts.remote.filter((mount) => !tried.has(mount)) },
    realPath(home),
  );
  for (const [path] of answering) {
    const found = far.look(path);
    if (!('remote' in found)) states.set(path, found);
  }
  return states;
}

/** The directories among these that lie on a mount which does not answer. Local ones cost no probe. */
export function findUnreachable(directories: readonly string[]): Promise<Set<string>> {
  const [mounts, seen] = [readMounts(homedir()), new Set<string>()];
  return platform.hungPaths(directories.filter((path) => !mounts || 'remote' in (walkPath(path, mounts, seen) ?? {})));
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
