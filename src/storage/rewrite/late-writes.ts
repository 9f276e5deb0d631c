// A writer that agentps cannot see may write to an original at any moment, even after it has left the store.
import {
  appendFileSync,
  closeSync,
  fstatSync,
  lstatSync,
  openSync,
  readSync,
  renameSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { Refusal } from '../../model/plan.ts';
import { flush, PRIVATE_FILE } from '../../platform/writing.ts';
import type { Entry } from '../trash/entry.ts';
import { listFiles, type OwnedFile, slotOf } from '../trash/files.ts';
import { putInPlace } from '../trash/revision.ts';

const stateOf = ({ size, mtimeMs }: Stats): string => `${size} ${mtimeMs}`;
const statesOf = (paths: readonly string[]): string => paths.map((path) => stateOf(lstatSync(path))).join();
const writtenTo = (): Refusal => new Refusal('changed', 'was written to just now, and stays as it was: try again');

/** Gives a check that throws once one of these files has been written to. */
export function watchFiles(files: readonly OwnedFile[]): () => void {
  return watch(files.map(({ path }) => path));
}

function watch(paths: readonly string[]): () => void {
  const before = statesOf(paths);
  return () => {
    if (statesOf(paths) !== before) throw writtenTo();
  };
}

/**
 * Puts an entry's drafts in the place of its originals. It gives a check that throws if an original has been written
 * to since, or made anew. The entry has that write, so that taking the change back loses nothing.
 */
export function swapWatched(entry: Entry, checkOriginals: () => void): () => void {
  const saved = entry.files.flatMap((file, index) =>
    file.kind === 'file' ? { path: file.path, slot: slotOf(entry.dir, index, file) } : [],
  );
  const checkSlots = watch(saved.map(({ slot }) => slot));
  // A hard link gets a late write by itself. A copy, on another file system, has to fetch it through a descriptor.
  const copied: { fd: number; state: string; slot: string }[] = [];
  try {
    for (const { path, slot } of saved) {
      const [original, copy] = [lstatSync(path), lstatSync(slot)];
      if (original.dev !== copy.dev || original.ino !== copy.ino)
        copied.push({ fd: openSync(path, 'r'), state: stateOf(original), slot });
    }
    checkOriginals();
    putInPlace(entry);
    for (const { fd, slot } of copied.filter(({ fd, state }) => stateOf(fstatSync(fd)) !== state)) {
      copyFromDescriptor(fd, `${slot}.late`);
      flush(`${slot}.late`);
      renameSync(`${slot}.late`, slot);
    }
  } finally {
    for (const { fd } of copied) closeSync(fd);
  }
  const made = new Set(entry.revision?.made.map(({ path }) => path));
  const vacated = entry.files.map(({ path }) => path).filter((path) => !made.has(path));
  return () => {
    checkSlots();
    if (listFiles(vacated).some(({ path, kind }) => kind !== 'directory' && !made.has(path))) throw writtenTo();
  };
}

function copyFromDescriptor(fd: number, path: string): void {
  const buffer = Buffer.allocUnsafe(1 << 20);
  writeFileSync(path, '', { mode: PRIVATE_FILE });
  for (let length = readSync(fd, buffer); length > 0; length = readSync(fd, buffer))
    appendFileSync(path, buffer.subarray(0, length));
}
