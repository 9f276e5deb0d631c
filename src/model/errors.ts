// The errors that end a command, and the problems that do not.

/** Something asked for did not happen. The message names the cause and the way out. Exit status 1. */
export class Failure extends Error {}

/** Wrong usage or configuration. Exit status 2. */
export class UsageError extends Error {}

/** Something that went wrong without stopping the command. */
export interface Problem {
  /** The instance that it concerns, if any. */
  agent: string | null;
  message: string;
  /** True when sessions may be missing from the answer, which makes the exit status 1. */
  incomplete: boolean;
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function errorMessage(error: unknown): string {
  // SQLite calls this "disk I/O error", which sounds like a failing drive.
  if (errorCode(error) === 'SQLITE_IOERR_SHMSIZE') return "no space left on device for SQLite's -shm file";
  return error instanceof Error ? error.message : String(error);
}

export function isAbsent(error: unknown): boolean {
  return errorCode(error) === 'ENOENT';
}

export function isDiskFull(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT', 'SQLITE_FULL'].includes(errorCode(error) ?? '');
}

/** For a read that may fail at any time, as one of a process that can end. */
export function attempt<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}
