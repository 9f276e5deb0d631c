// Users and groups, by number and by name.
import { userInfo } from 'node:os';
import { readOptional } from '../kit/files.ts';
import { lazy } from '../model/collections.ts';

export const ownUid = lazy(() => process.getuid?.() ?? 0);

const readTable = (path: string): string[][] =>
  readOptional(path)
    .split('\n')
    .map((line) => line.split(':'));

const names = lazy(() => {
  const accounts = readTable('/etc/passwd');
  const byUid = new Map(accounts.toReversed().map(([name, , uid]) => [Number(uid), name]));
  try {
    // An account from a directory service is not in the file.
    byUid.set(ownUid(), userInfo().username);
  } catch {
    // A container may run as a number with no account.
  }
  return byUid;
});

/** Many systems give each user a group of their own, and make their files writable by it. */
export function isPrivateGroup(gid: number): boolean {
  const [name, , , members] = readTable('/etc/group').find(([, , id]) => Number(id) === gid) ?? [];
  return name === userName(ownUid()) && (members === '' || members === name);
}

export function userName(uid: number): string {
  return names().get(uid) ?? String(uid);
}
