// What little is needed of git, read from its files so that git need not be installed.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { namesIn, readOptional } from '../kit/files.ts';

export interface Checkout {
  root: string;
  /** The main checkout, or the bare repository. It differs from `root` in a linked worktree. */
  repository: string;
  commonDir: string;
  /** This checkout's own records. Null where reading them could hang. */
  gitDir: string | null;
}

export function checkoutAt(path: string): Checkout | null {
  return checkoutIn(path) ?? (path === '/' ? null : checkoutAt(dirname(path)));
}

/** The checkout whose top is this very folder. A worktree's records are read only if `isSafe` says that cannot hang. */
export function checkoutIn(path: string, isSafe: (path: string) => boolean = () => true): Checkout | null {
  if (!existsSync(`${path}/.git`)) return null;
  const link = statSync(`${path}/.git`).isFile() ? /^gitdir: (.*)/.exec(readOptional(`${path}/.git`))?.[1] : undefined;
  if (!link) return { root: path, repository: path, commonDir: `${path}/.git`, gitDir: `${path}/.git` };
  const gitDir = resolve(path, link);
  if (!isSafe(gitDir)) return { root: path, repository: path, commonDir: gitDir, gitDir: null };
  const common = readOptional(`${gitDir}/commondir`).trim();
  if (!common) return { root: path, repository: path, commonDir: gitDir, gitDir };
  const commonDir = resolve(gitDir, common);
  return { root: path, repository: basename(commonDir) === '.git' ? dirname(commonDir) : commonDir, commonDir, gitDir };
}

/** Null where it is on no branch. Nothing where that cannot be read, as in a repository with a reftable. */
export function branchOf({ gitDir }: Checkout): string | null | undefined {
  const head = gitDir ? readOptional(`${gitDir}/HEAD`).trim() : '';
  return /^[0-9a-f]{40,64}$/.test(head) ? null : /^ref: refs\/heads\/([^.].*)$/.exec(head)?.[1];
}

/** The main checkout and every worktree on record, whether or not it still exists. */
export function worktreesOf({ repository, commonDir }: Checkout): string[] {
  const records = `${commonDir}/worktrees`;
  const linked = namesIn(records).flatMap((name) => {
    const link = readOptional(`${records}/${name}/gitdir`).trim();
    return link ? dirname(resolve(records, name, link)) : [];
  });
  return [repository, ...linked];
}
