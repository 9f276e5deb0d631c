// Sorts mount points into those that can hang, and those where a drive belongs and is not.

import { isWithin } from '../model/paths.ts';
import { platform } from './index.ts';

export interface Mounts {
  /** Mount points that could hang a process which touches them. */
  remote: string[];
  /** Where a drive belongs and is not: fstab entries that are not mounted. */
  vacant: string[];
  automounted: string[];
  /** The file system that a real path is on, such as `ext4 on /home`. Device numbers change between boots. */
  nameAt(path: string): string;
}

const LOCAL =
  /^(ext\d|btrfs|xfs|zfs|f2fs|bcachefs|jfs|vfat|exfat|ntfs3?|overlay|(dev)?tmpfs|ramfs|squashfs|erofs|ecryptfs|apfs|hfs|msdos)$/;

export function readMounts(home: string): Mounts | null {
  const table = platform.mounts();
  if (!table) return null;
  const { mounted, expected } = table;
  const filled = new Set(mounted.filter(({ type }) => type !== 'autofs').map(({ point }) => point));
  const innermostLast = mounted.toSorted((a, b) => a.point.length - b.point.length);
  return {
    // With the home directory hung, nothing would have got this far.
    remote: mounted.filter(({ point, type }) => !LOCAL.test(type) && !isWithin(home, point)).map(({ point }) => point),
    vacant: expected.flatMap(({ point }) => (filled.has(point) ? [] : point)),
    automounted: mounted.filter(({ point }) => !filled.has(point)).map(({ point }) => point),
    nameAt(path) {
      const mount = innermostLast.findLast(({ point }) => isWithin(path, point));
      return mount ? `${mount.type} on ${mount.point}` : '/';
    },
  };
}
