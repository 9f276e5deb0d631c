// The part of an entry that records a move or a compaction: what was put in the originals' place.
import { closeSync, mkdirSync, readdirSync, readlinkSync, readSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { openFile } from '../../kit/files.ts';
import { newHash } from '../../kit/hash.ts';
import { unique } from '../../model/collections.ts';
import { flush, makePrivateDirectory, PRIVATE_FILE } from '../../platform/writing.ts';
import type { Entry, MADE_KINDS } from './entry.ts';
import {
  type Comparison,
  compare,
  isStaged,
  lstatIfThere,
  putBackFiles,
  removeFiles,
  slotOf,
  stagingPath,
  swapIn,
} from './files.ts';
import { compareUpdate, type RowUpdate, setRows } from './updates.ts';

export interface MadeFile {
  path: string;
  /** A marker is a file that other sessions may come to share. */
  kind: (typeof MADE_KINDS)[number];
  mode: number;
  /** The SHA-256 of a file. */
  hash?: string;
  target?: string;
}

export interface Revision {
  made: MadeFile[];
  updates: RowUpdate[];
  staleMarks: string[];
  /** The session's last use, which neither action changes. */
  lastUsed: number;
}

export const draftPath = (entryDir: string, index: number): string => `${entryDir}/new-${index}`;

/** A time that comes from a file loses a little when it is set on another. */
export const isSameMoment = (a: number, b: number): boolean => Math.abs(a - b) < 1;

/** The originals go last, so that at every moment the session is whole in one place or the other. */
export function putInPlace({ dir, files, revision }: Entry): void {
  const { made = [], updates = [], staleMarks = [] } = revision ?? {};
  const originals = new Set(files.map(({ path }) => path));
  for (const { path, kind, mode } of made) if (kind === 'directory') mkdirSync(path, { mode, recursive: true });
  for (const [index, { path, kind, mode, target }] of [...made.entries()].reverse()) {
    if (target) symlinkSync(target, path);
    else if (kind !== 'directory') swapIn(draftPath(dir, index), path, mode, { replace: originals.has(path) });
  }
  for (const directory of unique(made.map(({ path }) => dirname(path)))) flush(directory);
  setRows(updates, 'after');
  const kept = new Set(made.map(({ path }) => path));
  removeFiles(files.filter(({ path }) => !kept.has(path)));
  markStale(staleMarks);
}

function markStale(paths: readonly string[]): void {
  for (const path of paths) {
    makePrivateDirectory(dirname(path));
    if (!lstatIfThere(path)) writeFileSync(path, '', { flag: 'wx', mode: PRIVATE_FILE });
  }
}

function hashOf(path: string): string {
  const [hash, buffer, { fd }] = [newHash(), Buffer.allocUnsafe(1 << 20), openFile(path)];
  try {
    for (let length = readSync(fd, buffer); length > 0; length = readSync(fd, buffer))
      hash.update(buffer.subarray(0, length));
    return hash.digest('hex');
  } finally {
    closeSync(fd);
  }
}

function isAsMade({ path, hash, target }: MadeFile): boolean {
  const stats = lstatIfThere(path);
  if (stats?.isSymbolicLink()) return readlinkSync(path) === target;
  return stats?.isFile() === true && hashOf(path) === hash;
}

const ownFiles = ({ made }: Revision): MadeFile[] =>
  made.filter(({ path, kind }) => (kind === 'file' || kind === 'symlink') && !isStaged(path));

/** False once the session's files are neither where they were nor where they were put. */
export function isInPlace({ files }: Entry, revision: Revision): boolean {
  const paths = [...files.filter(({ kind }) => kind !== 'directory'), ...ownFiles(revision)].map(({ path }) => path);
  return paths.length === 0 || paths.some(lstatIfThere);
}

/** 'absent' for each part that is to be taken back, and 'differs' for each that is neither as it was nor as it was made. */
export function compareRevision({ dir, files }: Entry, revision: Revision): Comparison[] {
  const states = new Map(files.map((file, index) => [file.path, compare(file, slotOf(dir, index, file))]));
  for (const made of ownFiles(revision)) {
    if (states.get(made.path) === 'same' || !lstatIfThere(made.path)) continue;
    states.set(made.path, isAsMade(made) ? 'absent' : 'differs');
  }
  return [...states.values(), ...revision.updates.map(compareUpdate)];
}

/** It can be run again after a crash. What was made goes last, and only where it is still as it was made. */
export function takeBack({ dir, files }: Entry, revision: Revision): void {
  const untouched = new Set(
    ownFiles(revision)
      .filter(isAsMade)
      .map(({ path }) => path),
  );
  // These come first, since a second run has nothing to go by once the files are back.
  markStale(revision.staleMarks);
  putBackFiles(files, dir, untouched);
  setRows(revision.updates, 'before');
  for (const { path } of files) untouched.delete(path);
  for (const { path } of [...files, ...revision.made]) rmSync(stagingPath(path), { force: true });
  for (const path of untouched) rmSync(path);
  removeUnused(revision.made);
  markStale(revision.staleMarks);
}

/** A marker stays while its folder holds anything else, such as another session. */
function removeUnused(made: readonly MadeFile[]): void {
  const markers = new Set(made.filter((file) => file.kind === 'marker' && isAsMade(file)).map(({ path }) => path));
  const isUnused = (folder: string): boolean => readdirSync(folder).every((name) => markers.has(`${folder}/${name}`));
  for (const file of made.toReversed()) {
    if (file.kind === 'directory') removeFiles([{ ...file, kind: 'directory', size: 0 }]);
    else if (markers.has(file.path) && isUnused(dirname(file.path))) rmSync(file.path);
  }
}
