// Opens the index, and replaces it where it is damaged or of another version.
import { closeSync, existsSync, openSync, rmSync } from 'node:fs';
import { type Database, openDatabase } from '../../kit/sqlite.ts';
import { errorCode } from '../../model/errors.ts';
import { plainModel } from '../../model/models.ts';
import { quickHash } from '../../model/text.ts';
import { SECOND } from '../../model/time.ts';
import { makePrivateDirectory, PRIVATE_FILE } from '../../platform/writing.ts';
import { INDEX_VERSION, OBJECTS, SCHEMA } from './schema.ts';

/** Longer than any transaction of another agentps. */
const LOCK_PATIENCE = 8 * SECOND;
const DAMAGED = /^SQLITE_(CORRUPT|NOTADB|ERROR)/;
/** A recursive mkdir reports ENOENT on a disk that is read-only or full. */
const UNUSABLE =
  /^(SQLITE_(BUSY|READONLY|CANTOPEN|FULL|IOERR|PROTOCOL|PERM)|EACCES|EPERM|EROFS|ENOSPC|EDQUOT|ENOENT|ENOTDIR|EEXIST|EISDIR)/;

export const indexPath = (cacheDir: string): string => `${cacheDir}/index.sqlite`;

/** A second index there has only the latest sessions, and no text. */
export const latestFolder = (cacheDir: string): string => `${cacheDir}/latest`;
export const foldersWithIndex = (cacheDir: string): string[] =>
  [cacheDir, latestFolder(cacheDir)].filter((folder) => existsSync(indexPath(folder)));

function prepare(database: Database, rebuild: boolean): void {
  const version = quickHash(`${INDEX_VERSION} ${SCHEMA}`) >>> 1;
  const isCurrent = (): boolean => database.pragma('user_version', { simple: true }) === version;
  database.exec('PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;');
  if (!rebuild && isCurrent()) return;
  database.pragma('journal_mode = WAL');
  const create = database.transaction(() => {
    if (!rebuild && isCurrent()) return;
    for (const [kind, names] of Object.entries(OBJECTS))
      for (const name of names) database.exec(`DROP ${kind} IF EXISTS ${name}`);
    database.exec(`${SCHEMA} PRAGMA user_version = ${version};`);
  });
  create.immediate();
}

async function using<T>(path: string, rebuild: boolean, work: (database: Database) => Promise<T>): Promise<T> {
  const database = openDatabase(path, { timeout: LOCK_PATIENCE });
  try {
    prepare(database, rebuild);
    database.function('plain_model', { deterministic: true }, (model) => plainModel(String(model)));
    return await work(database);
  } finally {
    database.close();
  }
}

export interface OpenOptions {
  rebuild?: boolean;
  /** Told why, when the cache cannot be used. The work is then done in a temporary index, unless this throws. */
  onUnusable?(error: unknown): void;
}

/** A damaged index is replaced, and one that cannot be written costs only speed. `work` may thus run more than once. */
export async function withIndexDatabase<T>(
  cacheDir: string,
  options: OpenOptions,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const path = indexPath(cacheDir);
  const inCache = (): Promise<T> => {
    makePrivateDirectory(cacheDir);
    // Closing any descriptor of a file drops a process's locks on it, so this must come before SQLite opens it.
    closeSync(openSync(path, 'a', PRIVATE_FILE));
    return using(path, options.rebuild === true, work);
  };
  try {
    return await inCache().catch((error: unknown) => {
      if (!DAMAGED.test(errorCode(error) ?? '')) throw error;
      for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
      return inCache();
    });
  } catch (error) {
    if (!UNUSABLE.test(errorCode(error) ?? '')) throw error;
    options.onUnusable?.(error);
    return withTemporaryIndex(work);
  }
}

export const withTemporaryIndex = <T>(work: (database: Database) => Promise<T>): Promise<T> => using('', false, work);
