// What little is needed of git, read from its files so that git need not be installed.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { readOptional } from '../kit/files.ts';

export interface Checkout {
  root: string;
  /** The main checkout, or the bare repository. It differs from `root` in a linked worktree. */
  repository: string;
  commonDir: string;
}

export function checkoutAt(path: string): Checkout | null {
  if (!existsSync(`${path}/.git`)) return path === '/' ? null : checkoutAt(dirname(path));
  const gitDir = resolve(path, /^gitdir: (.*)/.exec(readOptional(`${path}/.git`))?.[1] ?? '.git');
  const common = readOptional(`${gitDir}/commondir`).trim();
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
