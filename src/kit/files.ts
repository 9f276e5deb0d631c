// Lists, stamps and reads the files of a store. What is absent is simply none, and what cannot be read is reported,
// so that a failure never looks like an empty store.
import {
  closeSync,
  constants,
  type Dirent,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { groupBy } from '../model/collections.ts';
import { errorCode, isAbsent } from '../model/errors.ts';
import type { Source } from '../model/session.ts';
import type { Store } from './handler.ts';
import { type Fields, parseObject } from './json.ts';

/** The most that is held in memory for one line, or for a document that must be read whole. */
export const SIZE_LIMIT = 128 * 1024 * 1024;

/** A file could be read, and made no sense. It costs that file and gets a warning. */
export class NotUnderstood extends Error {}

/** A directory's entries. One that is absent has none; one that cannot be read is reported. */
export function listDirectory(store: Store, path: string): Dirent[] {
  return listed(store, path, () => readdirSync(path, { withFileTypes: true }));
}

/** The files at any depth under a folder whose paths from there fit. Symlinks are not followed. */
export function filesUnder(store: Store, folder: string, fits: RegExp, from = ''): { path: string }[] {
  return listDirectory(store, `${folder}/${from}`).flatMap((entry) => {
    const name = from + entry.name;
    if (entry.isDirectory()) return filesUnder(store, folder, fits, `${name}/`);
    return fits.test(name) ? { path: `${folder}/${name}` } : [];
  });
}

export function listNames(store: Store, path: string): string[] {
  return listed(store, path, () => readdirSync(path));
}

function listed<T>(store: Store, path: string, list: () => T[]): T[] {
  try {
    return list();
  } catch (error) {
    if (!isAbsent(error) && errorCode(error) !== 'ENOTDIR') store.unreadable(path, error);
    return [];
  }
}

const IF_THERE = { throwIfNoEntry: false } as const;

/** A regular file's status. Anything else that stands at the path is reported. */
export function statFile(store: Store, path: string): Stats | null {
  try {
    const stats = statSync(path, IF_THERE);
    if (stats && !stats.isFile()) throw new NotUnderstood('not a regular file');
    return stats ?? null;
  } catch (error) {
    store.unreadable(path, error);
    return null;
  }
}

export interface FileSource extends Source {
  /** The main one first. */
  files: string[];
}

/** The source for a session that is one file. */
export function fileSource(store: Store, id: string, path: string): FileSource | null {
  const stats = statFile(store, path);
  return stats && { id, path, modified: stats.mtimeMs, stamp: stampOf(stats), uid: stats.uid, files: [path] };
}

/** The ctime moves with any write, even one that puts back the size and the mtime. */
export function stampOf(stats: Stats): string {
  // One 32-bit hash is several times quicker to write out and compare than the two numbers.
  return `${Math.imul(stats.size, 0x9e3779b1) ^ (stats.ctimeMs * 10)}`;
}

/** One source for a session in several files. The first is the main one. */
export function combineSources(sources: readonly [Source, ...Source[]]): FileSource {
  const { id, path, uid } = sources[0];
  return {
    id,
    path,
    modified: Math.max(...sources.map(({ modified }) => modified)),
    stamp: sources.map(({ stamp }) => stamp).join('+'),
    uid,
    files: sources.map((source) => source.path),
  };
}

/** One source for each id. Where files share an id, `order` puts the main one first. */
export function combineById(sources: FileSource[], order: (a: Source, b: Source) => number): FileSource[] {
  const idOf = ({ id }: Source): string => id;
  // Few stores have any such files, and thousands of groups of one are slow to make.
  if (new Set(sources.map(idOf)).size === sources.length) return sources;
  return Array.from(groupBy(sources, idOf).values(), (files) =>
    files.length === 1 ? files[0] : combineSources(files.sort(order)),
  );
}

/** Opens a regular file for reading. A FIFO in its place is refused and not waited for. */
export function openFile(path: string): { fd: number; size: number } {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const stats = fstatSync(fd);
  if (stats.isFile()) return { fd, size: stats.size };
  closeSync(fd);
  throw new NotUnderstood('not a regular file');
}

export function readWhole(path: string): Buffer {
  const { fd, size } = openFile(path);
  try {
    if (size > SIZE_LIMIT) throw new NotUnderstood('larger than 128 MiB, and cannot be read in parts');
    return readFileSync(fd);
  } finally {
    closeSync(fd);
  }
}

export function readText(path: string): string {
  return new TextDecoder().decode(readWhole(path));
}

/** The text of a side file that a session can do without. Empty if it cannot be read. */
export function readOptional(path: string): string {
  try {
    return readText(path);
  } catch {
    return '';
  }
}

export function readOptionalObject(path: string): Fields {
  return parseObject(readOptional(path));
}

/** A string is matched first, so that a URL in one is not taken for a comment. */
const STRING_OR_COMMENT = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;

/** An optional JSON object in which people may write comments. */
export function readSettings(path: string): Fields {
  return parseObject(readOptional(path).replace(STRING_OR_COMMENT, '$1'));
}

/** The path with its symlinks resolved, or as it is where that fails. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/** Gives the items of a file or a folder by session id. It reads again only after a change, since many sessions ask. */
export function cachedById(
  read: (path: string, store: Store) => string[],
  idOf: (item: string) => unknown,
): (path: string, store: Store, ids: readonly string[]) => string[] {
  let known: { stamp: string; items: Map<unknown, string[]> } | undefined;
  return (path, store, ids) => {
    if (!existsSync(path)) return [];
    const stamp = `${path} ${stampOf(statSync(path))}`;
    if (known?.stamp !== stamp) known = { stamp, items: groupBy(read(path, store), idOf) };
    const { items } = known;
    return ids.flatMap((id) => items.get(id) ?? []);
  };
}

/** None where the folder cannot be listed. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
