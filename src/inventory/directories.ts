// What is known of the sessions' directories: whether each is gone, and which repository it is or was part of.
// A removed directory says nothing about itself, so what we see of one is noted with the user's data while it exists.

import { dirname } from 'node:path';
import type { Places } from '../config/places.ts';
import { namesIn, realPath } from '../kit/files.ts';
import { asText, type Fields } from '../kit/json.ts';
import { groupBy, unique } from '../model/collections.ts';
import { errorMessage, Failure, type Problem } from '../model/errors.ts';
import { isWithin } from '../model/paths.ts';
import { redact } from '../model/redact.ts';
import { toLabel } from '../model/text.ts';
import { DirectoryChecker, type DirectoryState, lookAt } from '../platform/drives.ts';
import { branchOf, checkoutIn, worktreesOf } from '../platform/git.ts';
import { readMounts } from '../platform/mounts.ts';
import { readList, writeList } from '../storage/lists.ts';
import type { Row } from './row.ts';

/** A directory as it was last seen. */
export interface Note {
  path: string;
  mount: string;
  /** Left out where it was in no repository. */
  repo?: string;
}

export interface Directories {
  states: ReadonlyMap<string, DirectoryState>;
  /** Or why they could not be read. */
  notes: ReadonlyMap<string, Note> | Failure;
}

/** A folder with more entries, such as /tmp, is not searched for repositories. */
const MOST_NEIGHBOURS = 500;

function readNotes(dataDir: string): Note[] {
  return readList(dataDir, 'directories', ['path', 'mount']).map((note: Fields & Note) => ({
    ...note,
    repo: asText(note.repo),
  }));
}

/** Sets each row's `cwdMissing`, `repo` and `repoMissing`, and a running session's `branch`. */
export async function applyDirectories(
  rows: readonly Row[],
  places: Places,
  problems: Problem[],
): Promise<Directories> {
  const paths = new Set<string>();
  for (const { cwd } of rows) if (cwd !== null) paths.add(cwd);
  const states = await lookAt(paths, places.home);
  const notes = paths.size > 0 ? updateNotes(states, places, problems) : new Map<string, Note>();

  const unseen: Row[] = [];
  for (const row of rows) {
    const found = states.get(row.cwd ?? '');
    row.cwdMissing = found?.state === 'gone';
    if (found?.state === 'present') row.repo = found.repo;
    else if (row.cwd !== null) unseen.push(row);
    const current = row.live && found?.state === 'present' && found.checkout ? branchOf(found.checkout) : undefined;
    if (current !== undefined) row.branch = toLabel(current ?? undefined) ?? null;
  }
  if (unseen.length > 0) await findFormerRepositories(unseen, { states, notes }, places.home);
  return { states, notes };
}

function updateNotes(states: Directories['states'], places: Places, problems: Problem[]): Directories['notes'] {
  const byPath = (notes: readonly Note[]): Map<string, Note> => new Map(notes.map((note) => [note.path, note]));
  let notes: Map<string, Note>;
  try {
    notes = byPath([...places.otherData, places.data].flatMap(readNotes));
  } catch (error) {
    problems.push({ agent: null, message: errorMessage(error), incomplete: false });
    return new Failure(errorMessage(error));
  }
  let hasNews = false;
  for (const [path, found] of states) {
    const known = notes.get(path);
    if (
      found.state !== 'present' ||
      found.mount === '' ||
      (known?.mount === found.mount && (known.repo ?? null) === found.repo)
    )
      continue;
    // A directory with a secret in its name is written nowhere.
    if (redact(path) !== path) continue;
    notes.set(path, { path, mount: found.mount, repo: found.repo ?? undefined });
    hasNews = true;
  }
  try {
    // This takes no lock, so that no listing waits. A note that another run writes over is made again by the next.
    if (hasNews) writeList(places.data, 'directories', [...notes.values()]);
  } catch {
    // On a read-only home or a full disk, the listing goes on.
  }
  return notes;
}

/** The entry for a directory that is gone, or for one above it that went with it. */
export function nearestMissing<T>(
  cwd: string,
  found: DirectoryState | undefined,
  known: ReadonlyMap<string, T>,
): T | undefined {
  if (found?.state !== 'gone') return known.get(cwd);
  const levels = found.path.slice(found.missing.length).split('/').length;
  const upFrom = (path: string, left: number): string[] => (left > 0 ? [path, ...upFrom(dirname(path), left - 1)] : []);
  return known.get([...upFrom(cwd, levels), ...upFrom(found.path, levels)].find((path) => known.has(path)) ?? '');
}

/** From our notes, else the agent's record, else git's, else the checkout in which the directory lay. */
async function findFormerRepositories(rows: readonly Row[], directories: Directories, home: string): Promise<void> {
  const { states } = directories;
  const notes = directories.notes instanceof Failure ? new Map<string, Note>() : directories.notes;
  const worktrees = recordedWorktrees(states, notes, home);
  for (const [cwd, own] of groupBy(rows, (row) => row.cwd ?? '')) {
    const found = states.get(cwd);
    const noted = nearestMissing(cwd, found, notes)?.repo;
    const inGit = nearestMissing(cwd, found, worktrees) ?? (found?.state === 'gone' ? found.repo : null);
    for (const row of own) row.repo = noted ?? row.session?.repo ?? inGit;
  }
  const repositories = await lookAt(new Set(rows.flatMap(({ repo }) => repo ?? [])), home);
  for (const row of rows) {
    const found = repositories.get(row.repo ?? '');
    // An agent may have recorded a subfolder or a worktree of the repository.
    if (found?.state === 'present') row.repo = found.repo ?? row.repo;
    if (row.repo !== null && isWithin(home, row.repo)) row.repo = null;
    row.repoMissing = found?.state === 'gone';
  }
}

/** Git remembers a worktree that was removed without it. This asks the repositories that we know, and those next door. */
function recordedWorktrees(
  states: Directories['states'],
  notes: ReadonlyMap<string, Note>,
  home: string,
): Map<string, string> {
  const ancestors = unique([...states.values()].flatMap((found) => (found.state === 'gone' ? found.ancestor : [])));
  const known = [...notes.values()].flatMap(({ repo }) => repo ?? []);
  const mounts = ancestors.length > 0 && readMounts(home);
  if (!mounts) return new Map();
  const checker = new DirectoryChecker(mounts, realPath(home));
  const isLocal = (path: string): boolean => !('remote' in checker.look(path));
  const neighbours = ancestors.filter(isLocal).flatMap((ancestor) => {
    const names = namesIn(ancestor);
    return names.length > MOST_NEIGHBOURS ? [] : names.map((name) => `${ancestor}/${name}`);
  });
  const worktrees = new Map<string, string>();
  for (const path of unique([...known, ...neighbours]).filter(isLocal)) {
    const checkout = checkoutIn(path, isLocal);
    for (const worktree of checkout ? worktreesOf(checkout) : []) worktrees.set(worktree, checkout?.repository ?? path);
  }
  return worktrees;
}
