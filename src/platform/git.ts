// What little is needed of git, read from its files so that git need not be installed.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { readOptional } from '../kit/files.ts';

export interface Checkout {
  root: string;
  /** The main checkout, or the bare repository. It differs from `root` in a linked worktree. */
  repository: string;
  commonDir: string;
}

export function checkoutAt(path: string): Checkout | null {
  return checkoutIn(path) ?? (path === '/' ? null : checkoutAt(dirname(path)));
}

/** The checkout whose top is this very folder. A worktree's records are read only if `isSafe` says that cannot hang. */
export function checkoutIn(path: string, isSafe: (path: string) => boolean = () => true): Checkout | null {
  if (!existsSync(`${path}/.git`)) return null;
  const link = statSync(`${path}/.git`).isFile() ? /^gitdir: (.*)/.exec(readOptional(`${path}/.git`))?.[1] : undefined;
  if (!link) return { root: path, repository: path, commonDir: `${path}/.git` };
  const gitDir = resolve(path, link);
  const common = isSafe(gitDir) && readOptional(`${gitDir}/commondir`).trim();
  if (!common) return { root: path, repository: path, commonDir: gitDir };
  const commonDir = resolve(gitDir, common);
  return { root: path, repository: basename(commonDir) === '.git' ? dirname(commonDir) : commonDir, commonDir };
}

/** The main checkout and every worktree on record, whether or not it still exists. */
export function worktreesOf({ repository, commonDir }: Checkout): string[] {
  const records = `${commonDir}/worktrees`;
  const linked = (existsSync(records) ? readdirSync(records) : []).flatMap((name) => {
    const link = readOptional(`${records}/${name}/gitdir`).trim();
    return link ? dirname(resolve(records, name, link)) : [];
  });
  return [repository, ...linked];
}
