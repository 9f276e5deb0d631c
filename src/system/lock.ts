import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { Failure } from '../model/errors.ts';
import { MINUTE } from '../model/time.ts';
import { findProgram, start } from './programs.ts';
import { makePrivateDirectory, PRIVATE_FILE } from './writing.ts';

const PATIENCE = 10 * MINUTE;

/**
 * Runs `work` while no other agentps changes the data in `directory`. Node has no flock, so flock(1) locks a
 * descriptor that we keep. The kernel then lets go however we end, and the lock holds across containers.
 */
export async function withLock<T>(directory: string, work: () => T | Promise<T>): Promise<T> {
  const path = findProgram('flock', '/usr/bin:/bin') ?? findProgram('flock');
  if (!path) throw new Failure('flock was not found: install util-linux');
  makePrivateDirectory(directory);
  const fd = openSync(`${directory}/lock`, 'a', PRIVATE_FILE);
  try {
    const child = await start({ path, args: ['3'] }, { stdio: ['ignore', 'ignore', 'ignore', fd], timeout: PATIENCE });
    const [code]: unknown[] = await once(child, 'exit');
    if (code !== 0) throw new Failure(`could not lock ${directory}: wait for the other agentps to finish`);
    return await work();
  } finally {
    closeSync(fd);
  }
}
