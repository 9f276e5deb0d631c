// Opens SQLite databases, and reads an agent's own without changing it.
import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type BetterSqlite from 'better-sqlite3';
import { errorCode, errorMessage } from '../model/errors.ts';
import { asText, type Fields } from './json.ts';

export type Database = BetterSqlite.Database;
export type Statement<Row = Fields> = BetterSqlite.Statement<unknown[], Row>;

/** Loads the native addon on first use, so that agents which keep files work without it. */
export function openDatabase(path: string, options: BetterSqlite.Options = {}): Database {
  // The addon reads this once, as it loads. No child should inherit it.
  process.env.SQLITE_USE_URI = '1';
  try {
    const Sqlite: typeof BetterSqlite = require('better-sqlite3');
    return new Sqlite(path, options);
  } catch (error) {
    const unloadable = errorCode(error) === 'ERR_DLOPEN_FAILED' || errorMessage(error).includes('bindings file');
    if (!unloadable) throw error;
    throw new Error('SQLite is not built for this Node: run "npm rebuild better-sqlite3" where agentps is installed');
  } finally {
    delete process.env.SQLITE_USE_URI;
  }
}

const LOCK_PATIENCE_MS = 500;

/** Opens an agent's database so that it cannot be changed. */
export function openReadOnly(path: string): Database {
  // SQLite would wait on a FIFO for ever.
  if (!statSync(path).isFile()) throw new Error('not a regular file');
  const options = { readonly: true, fileMustExist: true, timeout: LOCK_PATIENCE_MS };
  const database = openDatabase(path, options);
  try {
    database.pragma('schema_version');
    return database;
  } catch (error) {
    database.close();
    // In a read-only directory or on a full disk, SQLite cannot make its -shm file. A writer would have made it,
    // so with nothing in a -wal the main file is the whole database.
    const hasLog = Boolean(statSync(`${path}-wal`, { throwIfNoEntry: false })?.size);
    if (hasLog || !/^SQLITE_(READONLY|CANTOPEN|IOERR_SHM)/.test(errorCode(error) ?? '')) throw error;
    return openDatabase(`${pathToFileURL(path).href}?immutable=1`, options);
  }
}

/** An agent may have a database for each session, and each takes three descriptors. */
const MOST_READERS = 16;
const readers = new Map<string, { database: Database; statements: Map<string, Statement> }>();

/** Closes the databases that `query` has open. That also happens by itself once the event loop turns. */
export function closeReaders(): void {
  for (const { database } of readers.values()) database.close();
  readers.clear();
}

function statement(path: string, sql: string): Statement {
  let reader = readers.get(path);
  if (!reader) {
    if (readers.size >= MOST_READERS) closeReaders();
    reader = { database: openReadOnly(path), statements: new Map() };
    if (readers.size === 0) setImmediate(closeReaders);
    readers.set(path, reader);
  }
  const prepared = reader.statements.get(sql) ?? reader.database.prepare<unknown[], Fields>(sql);
  reader.statements.set(sql, prepared);
  return prepared;
}

/** Runs a read-only query. A run of queries shares one connection. */
export function query(path: string, sql: string, ...parameters: unknown[]): Fields[] {
  return statement(path, sql).all(...parameters);
}

/** A table's column names, which vary with the agent's version. Empty if there is no such table. */
export function columnsOf(path: string, table: string): string[] {
  return query(path, 'SELECT name FROM pragma_table_info(?)', table).flatMap(({ name }) => asText(name) ?? []);
}

/** A SELECT list that gives NULL for the columns that this version's table lacks. */
export function selectList(path: string, table: string, columns: readonly string[]): string {
  const present = columnsOf(path, table);
  return columns.map((column) => (present.includes(column) ? column : `NULL AS ${column}`)).join(', ');
}
