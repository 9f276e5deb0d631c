import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { isatty } from 'node:tty';
import { Failure } from '../model/errors.ts';
import { printable } from '../model/text.ts';
import { MINUTE, SECOND } from '../model/time.ts';
import { findProgram, start } from './programs.ts';
import { makePrivateDirectory, PRIVATE_FILE } from './writing.ts';

const PATIENCE = 10 * MINUTE;

function sayWaiting(directory: string): void {
  // A terminal in raw mode is being drawn on.
  if (isatty(0) && process.stdin.isRaw) return;
  console.error(printable(`agentps: waiting for another agentps to finish with ${directory}`));
}

/**
 * Runs `work` while no other agentps changes the data in `directory`. Node has no flock, so flock(1) locks a
 * descriptor that we keep. The kernel then lets go however we end, and the lock holds across containers.
 */
export async function withLock<T>(directory: string, work: () => T | Promise<T>): Promise<T> {
  const path = findProgram('flock', '/usr/bin:/bin') ?? findProgram('flock');
  if (!path) throw new Failure('flock was not found: install util-linux');
  makePrivateDirectory(directory);
  const fd = openSync(`${directory}/lock`, 'a', PRIVATE_FILE);
  const notice = setTimeout(sayWaiting, SECOND, directory);
  try {
    const child = await start({ path, args: ['3'] }, { stdio: ['ignore', 'ignore', 'ignore', fd], timeout: PATIENCE });
    const [code]: unknown[] = await once(child, 'exit');
    clearTimeout(notice);
    if (code !== 0) throw new Failure(`could not lock ${directory}: wait for the other agentps to finish`);
    return await work();
  } finally {
    clearTimeout(notice);
    closeSync(fd);
  }
}
