import { userInfo } from 'node:os';
import { readOptional } from '../kit/files.ts';
import { lazy } from '../model/collections.ts';

export const ownUid = lazy(() => process.getuid?.() ?? 0);

const names = lazy(() => {
  const accounts = readOptional('/etc/passwd')
    .split('\n')
    .map((line) => line.split(':'));
  const byUid = new Map(accounts.toReversed().map(([name, , uid]) => [Number(uid), name]));
  try {
    // An account from a directory service is not in the file.
    byUid.set(ownUid(), userInfo().username);
  } catch {
    // A container may run as a number with no account.
  }
  return byUid;
});

export function userName(uid: number): string {
  return names().get(uid) ?? String(uid);
}
