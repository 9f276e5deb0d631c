// Writes a session's new files into its trash entry. The store is not touched until they are all there.
import { closeSync, existsSync, fsyncSync, futimesSync, openSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { newHash } from '../../kit/hash.ts';
import { PRIVATE_DIRECTORY, PRIVATE_FILE } from '../../platform/writing.ts';
import { draftPath, type MadeFile } from '../trash/revision.ts';
import type { PlannedChange, PlannedChanges } from './changes.ts';
import { contentAfter } from './produce.ts';

/** Lists all that the store will gain, each directory before its content. */
export async function writeDrafts({ files, markers }: PlannedChanges, entryDir: string): Promise<MadeFile[]> {
  const made: MadeFile[] = [];
  const directories = new Set<string>();
  const addDirectory = (path: string, mode = PRIVATE_DIRECTORY): void => {
    if (directories.has(path) || existsSync(path)) return;
    addDirectory(dirname(path));
    directories.add(path);
    made.push({ path, kind: 'directory', mode });
  };

  for (const { path, content } of markers.filter((marker) => !existsSync(marker.path))) {
    addDirectory(dirname(path));
    const hash = await write(draftPath(entryDir, made.length), [Buffer.from(content)], Date.now());
    made.push({ path, kind: 'marker', mode: PRIVATE_FILE, hash });
  }
  for (const change of files) {
    const { file, to } = change;
    if (file.kind === 'directory') addDirectory(to, file.mode);
    else {
      addDirectory(dirname(to));
      made.push(await draftOf(change, draftPath(entryDir, made.length)));
    }
  }
  return made;
}

async function draftOf(change: PlannedChange, draft: string): Promise<MadeFile> {
  const { target, mode } = change.file;
  if (target) return { path: change.to, kind: 'symlink', mode, target: change.relink?.(target) ?? target };
  // An agent orders its picker by this time, and continues the newest.
  const modified = statSync(change.path).mtimeMs;
  return { path: change.to, kind: 'file', mode, hash: await write(draft, contentAfter(change), modified) };
}

async function write(
  path: string,
  pieces: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  modified: number,
): Promise<string> {
  const hash = newHash();
  const fd = openSync(path, 'wx', PRIVATE_FILE);
  try {
    for await (const piece of pieces) {
      hash.update(piece);
      writeFileSync(fd, piece);
    }
    futimesSync(fd, modified / 1000, modified / 1000);
    fsyncSync(fd);
    return hash.digest('hex');
  } finally {
    closeSync(fd);
  }
}
