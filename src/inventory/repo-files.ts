// Names a file by its repository and its path there, which are the same in every worktree.

import { dirname, relative } from 'node:path';
import { unique } from '../model/collections.ts';
import { isWithin } from '../model/paths.ts';
import { type Checkout, worktreesOf } from '../platform/git.ts';
import type { Directories } from './directories.ts';
import type { Row } from './row.ts';

export interface RepoFile {
  repo: string;
  /** From the top of the checkout. */
  file: string;
}

/** Where people and agents keep worktrees inside a main checkout. */
const NESTED_WORKTREE = /^.*\/\.?worktrees?\/[^/]+/;

export class RepoFiles {
  /** The top of each known checkout, with its repository. The innermost come first. */
  private readonly tops: [top: string, repo: string][];

  constructor(
    private readonly states: Directories['states'],
    more: readonly Checkout[] = [],
  ) {
    const seen = [...more, ...[...states.values()].flatMap((it) => (it.state !== 'unknown' && it.checkout) || [])];
    const tops = new Map(seen.map(({ root, repository }) => [root, repository]));
    for (const checkout of new Map(seen.map((it) => [it.commonDir, it])).values())
      for (const top of checkout.gitDir ? worktreesOf(checkout) : []) tops.set(top, checkout.repository);
    this.tops = [...tops].sort(([a], [b]) => b.length - a.length);
  }

  /** What a path may be, the likeliest first. Nothing for one outside every repository. `row` is who used it. */
  meaningsOf(written: string, row?: Row): RepoFile[] {
    const state = this.states.get(row?.cwd ?? '');
    const real = state?.state === 'present' ? state.real : state?.state === 'gone' ? state.path : null;
    const path = row?.cwd && real && isWithin(written, row.cwd) ? real + written.slice(row.cwd.length) : written;
    const known = this.tops.find(([top]) => isWithin(path, top));
    const former = row?.repo && state?.state === 'gone' ? this.formerTops(state.path, state.missing) : [];
    const tops = former.filter((top) => isWithin(path, top)).map((top) => [top, row?.repo ?? '']);
    return (tops.length > 0 || !known ? tops : [known]).map(([top = '', repo = '']) => ({
      repo,
      file: relative(top, path),
    }));
  }

  /** A worktree that git has forgotten began at the session's directory, or at one above it that went with it. */
  private formerTops(cwd: string, firstMissing: string): string[] {
    const [known] = this.tops.find(([top]) => isWithin(cwd, top)) ?? [];
    const nested = NESTED_WORKTREE.exec(cwd)?.[0];
    if (known) return nested && nested.length > known.length ? [nested] : [];
    const upFrom = (path: string): string[] => (isWithin(path, firstMissing) ? [path, ...upFrom(dirname(path))] : []);
    return unique([...(nested ? [nested] : []), ...upFrom(cwd)]);
  }
}
