// The token that every call of the API must carry: a new one, or the one in the user's file.

import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorMessage, UsageError } from '../../model/errors.ts';
import { makePrivateDirectory, PRIVATE_FILE } from '../../platform/writing.ts';

const SHORTEST = 32;
const OTHERS_RIGHTS = 0o077;

export const newToken = (): string => randomBytes(24).toString('hex');

function readOrMake(path: string): string {
  if (!existsSync(path)) {
    makePrivateDirectory(dirname(path));
    writeFileSync(path, `${newToken()}\n`, { flag: 'wx', mode: PRIVATE_FILE });
  }
  const token = readFileSync(path, 'utf8').trim();
  if (!/^[\w-]+$/.test(token) || token.length < SHORTEST)
    throw new Error(`it does not hold one word of ${SHORTEST} letters and digits or more: name a new file`);
  if (statSync(path).mode & OTHERS_RIGHTS) throw new Error('other users can read or change it: run "chmod 600" on it');
  return token;
}

/** A file that is missing is made. One that is there is never written. */
export function tokenIn(path: string): string {
  try {
    return readOrMake(path);
  } catch (error) {
    throw new UsageError(`cannot use ${path} as the token file: ${errorMessage(error)}`);
  }
}
