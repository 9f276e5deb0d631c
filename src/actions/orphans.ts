// Tells a directory that was removed from one that may only be away or renamed. With nobody watching, a sweep for
// orphans takes only the first kind.

import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { quote } from 'shlex';
import { strictStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { type Note, nearestMissing } from '../inventory/directories.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { isListed, isStored, type Row, type StoredRow } from '../inventory/row.ts';
import { namesIn, realPath } from '../kit/files.ts';
import { asTexts } from '../kit/json.ts';
import { groupBy, memoEach } from '../model/collections.ts';
import { Failure, type Problem } from '../model/errors.ts';
import { isWithin } from '../model/paths.ts';
import type { Filters } from '../model/selection.ts';
import { plural } from '../model/text.ts';
import { type DirectoryState, reachableDirectory } from '../platform/drives.ts';
import { conversationKey, conversationKeyOf, readRestored } from '../storage/lists.ts';

type Gone = DirectoryState & { state: 'gone' };

export interface Doubt {
  /** Completes "The session …". */
  reason: string;
  /** The missing folder, where the doubt is only about how much went with it. */
  folder?: string;
}

/** When more sessions than this go missing with one folder of several projects, it was probably renamed. */
const MOST_SESSIONS_AT_ONCE = 20;
/** What eCryptfs, gocryptfs, EncFS, CryFS and Cryptomator show while they are locked. */
const LOCKED_MARK =
  /^(Access-Your-Private-Data\.desktop|ECRYPTFS_FNEK_ENCRYPTED\..*|gocryptfs\.(conf|diriv)|\.encfs6\.xml|cryfs\.config|masterkey\.cryptomator)$/;
/** fscrypt shows every name of a locked folder encoded. */
const ENCODED_NAME = /^(?=.*[a-z])(?=.*[A-Z])[\w+,-]{22,}$/;
/** A desktop keeps all network shares in one mount, and a share's folder goes when it is logged out. */
const SHARES = /\/(\.?gvfs|kio-fuse-\w+)(\/|$)/;

/** The orphans among these whose directories may not have been removed. */
export async function doubtsAbout(
  rows: readonly Row[],
  { places: { home, data, otherData, pointer } }: Workspace,
  inventory: Inventory,
  { olderThan }: Filters,
): Promise<Map<Row, Doubt>> {
  const { states, notes } = inventory.directories;
  if (notes instanceof Failure) throw notes;
  const lost = otherData.find((folder) => !existsSync(folder));
  if (lost) throw new Failure(`${lost} may hold pins, and is not there: bring it back, or remove it from ${pointer}`);
  const restored = new Set([data, ...otherData].flatMap(readRestored).map(conversationKey));
  const ownPlaces = [home, '/tmp', '/var/tmp', tmpdir()].map(realPath).filter((place) => place !== '/');
  const copies = groupBy(inventory.rows, conversationKeyOf);
  const byFolder = groupBy(inventory.rows.filter(isListed), ({ cwd }) => {
    const found = states.get(cwd ?? '');
    return found?.state === 'gone' ? found.missing : null;
  });
  const signsOfAbsence = memoEach(signOfAbsence);
  const projectsIn = memoEach((rows: readonly Row[]) => new Set(rows.map(({ repo, cwd }) => repo ?? cwd)).size);

  async function reasonFor(row: StoredRow, found: Gone, note: Note | undefined): Promise<string | null> {
    const key = conversationKeyOf(row);
    if (restored.has(key)) return 'was restored by you';
    if (note && note.mount !== found.mount) return 'ran on a file system that is not mounted there now';
    if (!note && !ownPlaces.some((place) => isWithin(found.ancestor, place)))
      return 'ran outside your home, in a directory that agentps never saw';
    const sign = signsOfAbsence(found);
    if (sign) return sign;
    const later = await reachableDirectory(row.session.lastCwd);
    if (later) return `went on in ${later}`;
    const others = [
      ...(copies.get(key) ?? []).filter((copy) => copy !== row).map(({ cwd }) => cwd),
      ...(await directoriesOfOtherFiles(row)),
    ];
    for (const other of others) if (await reachableDirectory(other)) return `has a copy in ${other}`;
    const repo = (row.repoMissing ? null : row.repo) ?? found.repo;
    return repo && olderThan === undefined ? `was part of ${repo}, which is still there` : null;
  }

  const doubts = new Map<Row, Doubt>();
  for (const row of rows.filter(isStored)) {
    const found = states.get(row.cwd ?? '');
    if (found?.state !== 'gone') continue;
    const reason = await reasonFor(row, found, nearestMissing(row.cwd ?? '', found, notes));
    const together = byFolder.get(found.missing);
    if (reason) doubts.set(row, { reason });
    else if (together && together.length > MOST_SESSIONS_AT_ONCE && projectsIn(together) > 1) {
      doubts.set(row, {
        reason: `is one of ${together.length} that went missing with ${found.missing}`,
        folder: found.missing,
      });
    }
  }
  return doubts;
}

/** One line for each folder that took many sessions with it. */
export function renamedFolders(doubts: Iterable<Doubt>): Problem[] {
  return [...groupBy(doubts, ({ folder }) => folder)].flatMap(([folder, { length }]) => {
    if (!folder) return [];
    const message = `${folder} is gone, and its ${plural(length, 'session')} stay: if it was renamed, run "agentps mv ${quote(folder)} NEW"; if it was removed, add --yes`;
    return { agent: null, message, incomplete: false };
  });
}

function signOfAbsence({ ancestor, missing, isDangling }: Gone): string | null {
  if (isDangling) return `ran behind a symlink to the missing ${missing}`;
  if (SHARES.test(ancestor)) return 'ran on a network share, which may be logged out';
  const names = namesIn(ancestor);
  if (
    names.some((name) => LOCKED_MARK.test(name)) ||
    (names.length > 0 && names.every((name) => ENCODED_NAME.test(name)))
  )
    return `ran in ${ancestor}, which looks like a locked encrypted folder`;
  const folded = (name: string): string => name.normalize().toLowerCase();
  const twin = names.find((name) => folded(name) === folded(basename(missing)));
  return twin ? `ran in a directory that may now be spelled ${join(ancestor, twin)}` : null;
}

/** An agent may keep a copy of one transcript for each directory in which the session was opened. */
async function directoriesOfOtherFiles({ instance, session: { source } }: StoredRow): Promise<(string | null)[]> {
  const others = 'files' in source ? asTexts(source.files).filter((path) => path !== source.path) : [];
  const directoryOf = async (path: string): Promise<string | null> => {
    const alone = { ...source, path, files: [path] };
    return (await instance.handler.summarise(alone, strictStoreOf(instance))).cwd ?? null;
  };
  return Promise.all(others.map((path) => directoryOf(path).catch(() => null)));
}
