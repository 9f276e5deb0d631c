// What is known of the sessions' directories: whether each is gone, and which repository it is or was part of.
// A removed directory says nothing about itself, so what we see of one is noted with the user's data while it exists.

import { dirname } from 'node:path';
import { realPath } from '../kit/files.ts';
import type { Fields } from '../kit/json.ts';
import { asText } from '../kit/json.ts';
import { groupBy, unique } from '../model/collections.ts';
import type { Problem } from '../model/errors.ts';
import { errorMessage, Failure } from '../model/errors.ts';
import { isWithin } from '../model/paths.ts';
import { redact } from '../model/redact.ts';
import { checkoutIn, worktreesOf } from '../system/git.ts';
import type { Sight } from '../system/gone.ts';
import { namesIn, Survey } from '../system/gone.ts';
import { readMounts } from '../system/mounts.ts';
import type { Places } from '../system/places.ts';
import { lookAt } from '../system/probe.ts';
import { readList, writeList } from './kept-lists.ts';
import type { Row } from './row.ts';

/** A directory as it was last seen. */
export interface Note {
  path: string;
  mount: string;
  /** Left out where it was in no repository. */
  repo?: string;
}

export interface Directories {
  sights: ReadonlyMap<string, Sight>;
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

/** Sets each row's `cwdMissing`, `repo` and `repoMissing`. */
export async function applyDirectories(
  rows: readonly Row[],
  places: Places,
  problems: Problem[],
): Promise<Directories> {
  const paths = new Set<string>();
  for (const { cwd } of rows) if (cwd !== null) paths.add(cwd);
  const sights = await lookAt(paths, places.home);
  const notes = paths.size > 0 ? updateNotes(sights, places, problems) : new Map<string, Note>();

  const unseen: Row[] = [];
  for (const row of rows) {
    const sight = sights.get(row.cwd ?? '');
    row.cwdMissing = sight?.state === 'gone';
    if (sight?.state === 'present') row.repo = sight.repo;
    else if (row.cwd !== null) unseen.push(row);
  }
  if (unseen.length > 0) await findFormerRepositories(unseen, { sights, notes }, places.home);
  return { sights, notes };
}

function updateNotes(sights: Directories['sights'], places: Places, problems: Problem[]): Directories['notes'] {
  const byPath = (notes: readonly Note[]): Map<string, Note> => new Map(notes.map((note) => [note.path, note]));
  let notes: Map<string, Note>;
  try {
    notes = byPath([...places.otherData, places.data].flatMap(readNotes));
  } catch (error) {
    problems.push({ agent: null, message: errorMessage(error), incomplete: false });
    return new Failure(errorMessage(error));
  }
  let hasNews = false;
  for (const [path, sight] of sights) {
    const known = notes.get(path);
    if (sight.state !== 'present' || (known?.mount === sight.mount && (known.repo ?? null) === sight.repo)) continue;
    // A directory with a secret in its name is written nowhere.
    if (redact(path) !== path) continue;
    notes.set(path, { path, mount: sight.mount, repo: sight.repo ?? undefined });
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
export function nearestMissing<T>(cwd: string, sight: Sight | undefined, known: ReadonlyMap<string, T>): T | undefined {
  if (sight?.state !== 'gone') return known.get(cwd);
  const levels = sight.path.slice(sight.missing.length).split('/').length;
  const upFrom = (path: string, left: number): string[] => (left > 0 ? [path, ...upFrom(dirname(path), left - 1)] : []);
  return known.get([...upFrom(cwd, levels), ...upFrom(sight.path, levels)].find((path) => known.has(path)) ?? '');
}

/** From our notes, else the agent's record, else git's, else the checkout in which the directory lay. */
async function findFormerRepositories(rows: readonly Row[], directories: Directories, home: string): Promise<void> {
  const { sights } = directories;
  const notes = directories.notes instanceof Failure ? new Map<string, Note>() : directories.notes;
  const worktrees = recordedWorktrees(sights, notes, home);
  for (const [cwd, own] of groupBy(rows, (row) => row.cwd ?? '')) {
    const sight = sights.get(cwd);
    const noted = nearestMissing(cwd, sight, notes)?.repo;
    const found = nearestMissing(cwd, sight, worktrees) ?? (sight?.state === 'gone' ? sight.repo : null);
    for (const row of own) row.repo = noted ?? row.session?.repo ?? found;
  }
  const repositories = await lookAt(new Set(rows.flatMap(({ repo }) => repo ?? [])), home);
  for (const row of rows) {
    const sight = repositories.get(row.repo ?? '');
    // An agent may have recorded a subfolder or a worktree of the repository.
    if (sight?.state === 'present') row.repo = sight.repo ?? row.repo;
    if (row.repo !== null && isWithin(home, row.repo)) row.repo = null;
    row.repoMissing = sight?.state === 'gone';
  }
}

/** Git remembers a worktree that was removed without it. This asks the repositories that we know, and those next door. */
function recordedWorktrees(
  sights: Directories['sights'],
  notes: ReadonlyMap<string, Note>,
  home: string,
): Map<string, string> {
  const ancestors = unique([...sights.values()].flatMap((sight) => (sight.state === 'gone' ? sight.ancestor : [])));
  const known = ancestors.length > 0 ? [...notes.values()].flatMap(({ repo }) => repo ?? []) : [];
  const survey = new Survey(readMounts(home), realPath(home));
  const isLocal = (path: string): boolean => !('remote' in survey.look(path));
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
