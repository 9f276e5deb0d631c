// A session's files: listing them, saving them, removing them and putting them back.
import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  readSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  utimesSync,
} from 'node:fs';
import { basename, dirname } from 'node:path';
import { openFile, realPath } from '../../kit/files.ts';
import { sum } from '../../model/collections.ts';
import { errorCode, isAbsent } from '../../model/errors.ts';
import { isWithin } from '../../model/paths.ts';
import { Refusal } from '../../model/plan.ts';
import { flush, PRIVATE_DIRECTORY, PRIVATE_FILE } from '../../platform/writing.ts';

export interface OwnedFile {
  path: string;
  kind: 'file' | 'symlink' | 'directory';
  mode: number;
  size: number;
  /** What a symlink says. */
  target?: string;
  /** Its time, where a restore is to keep that. */
  modified?: number;
}

/** No agent takes this name for a session of its own. It is always the same, so that one left by a crash goes. */
const STAGED = '.agentps-restoring.tmp';

export const stagingPath = (path: string): string => `${dirname(path)}/${STAGED}`;

/** Such a file is no part of a session, even where an older entry lists it. */
export const isStaged = (path: string): boolean => path.endsWith(`/${STAGED}`);

export function lstatIfThere(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Whether a path itself, not what it may link to, really lies inside a store. */
export function isInsideStore(path: string, storeDir: string): boolean {
  return !['.', '..'].includes(basename(path)) && isWithin(realPath(dirname(path)), realPath(storeDir));
}

/** All that is at or under these paths, each directory before its content. Git checkouts and staged files are left out. */
export function listFiles(paths: readonly string[], keepsTimes = false): OwnedFile[] {
  const found = new Map<string, OwnedFile>();
  const visit = (path: string): void => {
    if (isStaged(path)) return;
    const stats = lstatIfThere(path);
    const mode = (stats?.mode ?? 0) & 0o777;
    if (stats?.isFile())
      found.set(path, { path, kind: 'file', mode, size: stats.size, ...(keepsTimes && { modified: stats.mtimeMs }) });
    else if (stats?.isSymbolicLink())
      found.set(path, { path, kind: 'symlink', mode, size: 0, target: readlinkSync(path) });
    else if (stats?.isDirectory()) {
      const names = readdirSync(path);
      if (names.includes('.git')) return;
      found.set(path, { path, kind: 'directory', mode, size: 0 });
      for (const name of names) visit(`${path}/${name}`);
    }
  };
  for (const path of paths) visit(path);
  return [...found.values()];
}

/** What removing these files gives back. One that has another hard link gives nothing. */
export function unsharedBytes(files: readonly OwnedFile[]): number {
  return sum(files, ({ path, size }) => (size > 0 && lstatIfThere(path)?.nlink === 1 ? size : 0));
}

/** Where an entry keeps its copy of a file. The name is only a help to someone who looks. */
export function slotOf(entryDir: string, index: number, { path }: OwnedFile): string {
  const name = basename(path).replace(/[^\w.-]/g, '_');
  return `${entryDir}/${index}-${name.slice(-100)}`;
}

function copyDurably(from: string, to: string, mode: number): void {
  copyFileSync(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  chmodSync(to, mode);
  flush(to);
}

/** A hard link takes no space, and also catches a write that comes before the original is removed. */
export function saveFiles(files: readonly OwnedFile[], entryDir: string, { link }: { link: boolean }): void {
  for (const [index, file] of files.entries()) {
    const slot = slotOf(entryDir, index, file);
    if (file.kind === 'file' && !(link && tryLink(file.path, slot))) copyDurably(file.path, slot, PRIVATE_FILE);
  }
}

/** False across file systems, and on those that have no hard links. */
function tryLink(from: string, to: string): boolean {
  try {
    linkSync(from, to);
    return true;
  } catch (error) {
    if (['EXDEV', 'EPERM', 'ENOTSUP', 'EMLINK', 'ENOSYS'].includes(errorCode(error) ?? '')) return false;
    throw error;
  }
}

/** Throws unless the entry has all that each file holds now. */
export function checkSaved(files: readonly OwnedFile[], entryDir: string): void {
  const unsaved = files.find((file, index) => compare(file, slotOf(entryDir, index, file)) === 'differs');
  if (unsaved) throw new Refusal('changed', `was written to just now (${unsaved.path})`);
}

/** Removes just what was listed. A directory that has gained something since keeps it. */
export function removeFiles(files: readonly OwnedFile[]): void {
  const directories = files.filter(({ kind }) => kind === 'directory').reverse();
  for (const { path, kind } of [...files.filter(({ kind }) => kind !== 'directory'), ...directories]) {
    try {
      if (kind === 'directory') {
        rmSync(`${path}/${STAGED}`, { force: true });
        rmdirSync(path);
      } else unlinkSync(path);
    } catch (error) {
      if (!isAbsent(error) && errorCode(error) !== 'ENOTEMPTY') throw error;
    }
  }
}

/** A linked copy shares its mode with the original, so this waits until the original is gone. */
export function makeSavedPrivate(files: readonly OwnedFile[], entryDir: string): void {
  for (const [index, file] of files.entries()) {
    const slot = slotOf(entryDir, index, file);
    if (file.kind === 'file' && file.mode !== PRIVATE_FILE && lstatSync(slot).nlink === 1)
      chmodSync(slot, PRIVATE_FILE);
  }
}

export type Comparison = 'absent' | 'same' | 'differs';

/** How what stands at a file's path now compares with the saved copy. */
export function compare(file: OwnedFile, slot: string): Comparison {
  if (isStaged(file.path)) return 'same';
  const present = lstatIfThere(file.path);
  if (!present) return 'absent';
  if (file.kind === 'directory') return present.isDirectory() ? 'same' : 'differs';
  if (file.kind === 'symlink')
    return present.isSymbolicLink() && readlinkSync(file.path) === file.target ? 'same' : 'differs';
  const saved = lstatSync(slot);
  if (present.ino === saved.ino && present.dev === saved.dev) return 'same';
  return present.isFile() && present.size === saved.size && startsWith(file.path, slot) ? 'same' : 'differs';
}

/** Whether the file at `path` begins with all the bytes of the one at `prefix`. */
export function startsWith(path: string, prefix: string): boolean {
  const [whole, part] = [openFile(path), openFile(prefix)];
  const [expected, found] = [Buffer.allocUnsafe(1 << 16), Buffer.allocUnsafe(1 << 16)];
  try {
    for (let length = readSync(part.fd, expected); length > 0; length = readSync(part.fd, expected)) {
      if (readSync(whole.fd, found, 0, length, null) !== length || found.compare(expected, 0, length, 0, length))
        return false;
    }
    return true;
  } finally {
    closeSync(whole.fd);
    closeSync(part.fd);
  }
}

/**
 * Copies back what is missing or is to be replaced, the main file last, so that a session never appears without its
 * side files.
 */
export function putBackFiles(files: readonly OwnedFile[], entryDir: string, replaced?: ReadonlySet<string>): void {
  const missing = [...files.entries()].filter(
    ([, { path }]) => !isStaged(path) && (replaced?.has(path) || !lstatIfThere(path)),
  );
  for (const [, { path, kind, mode }] of missing) {
    mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_DIRECTORY });
    if (kind === 'directory') mkdirSync(path, { recursive: true, mode: mode | PRIVATE_DIRECTORY });
  }
  for (const [index, file] of missing.toReversed()) {
    if (file.kind === 'file') putBackFile(file, slotOf(entryDir, index, file), replaced?.has(file.path) === true);
    else if (file.target) symlinkSync(file.target, file.path);
  }
  for (const directory of new Set(missing.map(([, { path }]) => dirname(path)))) flush(directory);
}

/** Has `stage` make a file beside `path`, and then gives it that name in one step. */
export function install(path: string, replace: boolean, stage: (staged: string) => void): void {
  const staged = stagingPath(path);
  rmSync(staged, { force: true });
  try {
    stage(staged);
    // Unlike a rename, a link fails where a file has appeared meanwhile.
    if (replace || !tryLink(staged, path)) renameSync(staged, path);
  } finally {
    rmSync(staged, { force: true });
  }
}

function putBackFile({ path, mode, modified }: OwnedFile, slot: string, replace: boolean): void {
  install(path, replace, (staged) => {
    copyDurably(slot, staged, mode);
    // Agents sweep away files that look old.
    utimesSync(staged, new Date(), (modified ?? Date.now()) / 1000);
  });
}

/** Moves a finished file into a store, with its time. */
export function swapIn(draft: string, path: string, mode: number, { replace }: { replace: boolean }): void {
  install(path, replace, (staged) => {
    const modified = lstatSync(draft).mtimeMs / 1000;
    if (!tryLink(draft, staged)) copyDurably(draft, staged, mode);
    chmodSync(staged, mode);
    utimesSync(staged, modified, modified);
  });
  unlinkSync(draft);
}
