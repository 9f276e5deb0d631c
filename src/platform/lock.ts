// Locks a data folder through an empty SQLite database, since Node has no file locks of its own. The kernel lets go
// however we end, and the lock holds across containers.

import { closeSync, existsSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import type { Awaitable } from '../kit/handler.ts';
import { type Database, openDatabase } from '../kit/sqlite.ts';
import { errorCode, Failure } from '../model/errors.ts';
import { printable } from '../model/text.ts';
import { MINUTE, SECOND } from '../model/time.ts';
import { makePrivateDirectory, PRIVATE_FILE } from './writing.ts';

const PATIENCE = 10 * MINUTE;
/** The pauses are random, so that two waiters do not keep each other out. */
const LONGEST_PAUSE = 50;

function sayWaiting(directory: string): void {
  // A terminal in raw mode is being drawn on.
  if (isatty(0) && process.stdin.isRaw) return;
  console.error(printable(`agentps: waiting for another agentps to finish with ${directory}`));
}

/** False while another connection has the database, in this process or any other. */
function tryToLock(database: Database): boolean {
  try {
    // With no journal file, this also works on a full disk.
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return true;
  } catch (error) {
    if (errorCode(error) === 'SQLITE_BUSY') return false;
    throw error;
  }
}

export async function withLock<T>(directory: string, work: () => Awaitable<T>, patience = PATIENCE): Promise<T> {
  const path = `${directory}/lock`;
  makePrivateDirectory(directory);
  // Closing any descriptor of a file drops a process's locks on it, so one that exists is left to SQLite.
  if (!existsSync(path)) closeSync(openSync(path, 'a', PRIVATE_FILE));
  const database = openDatabase(path, { timeout: 0 });
  const notice = setTimeout(sayWaiting, SECOND, directory);
  try {
    for (
      const deadline = performance.now() + patience;
      !tryToLock(database);
      await sleep(Math.random() * LONGEST_PAUSE)
    ) {
      if (performance.now() > deadline)
        throw new Failure(`could not lock ${directory}: wait for the other agentps to finish`);
    }
    clearTimeout(notice);
    return await work();
  } finally {
    clearTimeout(notice);
    database.close();
  }
}
