import { readOptional } from '../kit/files.ts';
import { lazy } from '../model/collections.ts';
import { ownUid } from './users.ts';

/**
 * Whether /proc is mounted with hidepid. That hides other users' processes, and also those of our own that guard
 * their memory, as Codex does. Of several mounts on /proc, the last is the one that shows.
 */
export const hidesProcesses = lazy((): boolean => {
  const mounts = readOptional('/proc/self/mounts').match(/^\S+ \/proc proc \S+/gm);
  return ownUid() !== 0 && /,hidepid=(?!0|off)/.test(mounts?.at(-1) ?? '');
});
