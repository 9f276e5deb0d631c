// Finds the git worktree that has a branch, or makes one beside the main checkout.

import { existsSync } from 'node:fs';
import { type Invocation, requireLaunch } from '../config/commands.ts';
import { realPath } from '../kit/files.ts';
import { Failure, UsageError } from '../model/errors.ts';
import { MINUTE } from '../model/time.ts';
import { checkoutAt } from '../platform/git.ts';
import { platform } from '../platform/index.ts';
import type { Output } from '../platform/programs.ts';

export interface Worktree {
  path: string;
  /** The command that makes it, where it is missing. */
  making: Invocation | null;
}

/** A large checkout, with its hooks, takes long. */
const PATIENCE = 10 * MINUTE;

const run = (invocation: Invocation): Promise<Output> => platform.run(requireLaunch(invocation), { timeout: PATIENCE });

/** A branch that is neither here nor on a remote begins at the commit that `directory` has checked out. */
export async function planWorktree(directory: string, branch: string): Promise<Worktree> {
  const checkout = checkoutAt(realPath(directory));
  if (!checkout) throw new UsageError(`${directory} is not in a git repository: name one with --in DIR`);
  const git = (...args: string[]): Invocation => ({ program: 'git', args, cwd: checkout.root });
  const linesOf = async (...args: string[]): Promise<string[]> => {
    const { ok, stdout, complaint } = await run(git(...args));
    if (!ok) throw new Failure(`git cannot read ${checkout.root}: ${complaint}`);
    return stdout.split('\n');
  };

  const ref = `refs/heads/${branch}`;
  if (branch.startsWith('-') || !(await run(git('check-ref-format', ref))).ok)
    throw new UsageError(`--worktree takes the name of a branch, and git does not allow "${branch}"`);
  const listed = await linesOf('worktree', 'list', '--porcelain');
  const above = listed.slice(0, listed.indexOf(`branch ${ref}`) + 1);
  const existing = above.findLast((line) => line.startsWith('worktree '))?.slice('worktree '.length);
  if (existing) return { path: existing, making: null };

  const path = `${checkout.repository.replace(/\.git$/, '')}-${branch.replaceAll('/', '-')}`;
  // git would make the branch before it found that out.
  if (existsSync(path)) throw new Failure(`${path} already exists, and is no worktree of ${branch}: move it away`);
  const refs = await linesOf('for-each-ref', '--format=%(refname)', ref, `refs/remotes/*/${branch}`);
  const isKnown = refs.some((other) => other === ref || other.startsWith('refs/remotes/'));
  return { path, making: git('worktree', 'add', ...(isKnown ? [path, branch] : ['-b', branch, path])) };
}

export async function makeWorktree({ path, making }: Worktree): Promise<void> {
  const output = making && (await run(making));
  if (output && !output.ok) throw new Failure(`git could not make the worktree ${path}: ${output.complaint}`);
}
