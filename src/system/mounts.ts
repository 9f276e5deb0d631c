import { readOptional } from '../kit/files.ts';
import { isWithin } from '../model/paths.ts';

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
  /^(ext\d|btrfs|xfs|zfs|f2fs|bcachefs|jfs|vfat|exfat|ntfs3?|overlay|(dev)?tmpfs|ramfs|squashfs|erofs|ecryptfs)$/;

/** The mount point and type on each line, in the format that fstab and /proc/mounts share. */
function readTable(path: string): { point: string; type: string }[] {
  return readOptional(path)
    .split('\n')
    .flatMap((line) => {
      const [device = '', point = '', type = ''] = line.trim().split(/\s+/);
      const unescaped = point.replace(/\\([0-7]{3})/g, (_, code: string) =>
        String.fromCharCode(Number.parseInt(code, 8)),
      );
      return !device.startsWith('#') && /^\/./.test(point) ? [{ point: unescaped.replace(/\/+$/, ''), type }] : [];
    });
}

export function readMounts(home: string): Mounts {
  const mounted = readTable('/proc/self/mounts');
  const filled = new Set(mounted.filter(({ type }) => type !== 'autofs').map(({ point }) => point));
  const innermostLast = mounted.toSorted((a, b) => a.point.length - b.point.length);
  return {
    // With the home directory hung, nothing would have got this far.
    remote: mounted.filter(({ point, type }) => !LOCAL.test(type) && !isWithin(home, point)).map(({ point }) => point),
    vacant: readTable('/etc/fstab').flatMap(({ point, type }) => (filled.has(point) || type === 'swap' ? [] : point)),
    automounted: mounted.filter(({ point }) => !filled.has(point)).map(({ point }) => point),
    nameAt(path) {
      const mount = innermostLast.findLast(({ point }) => isWithin(path, point));
      return mount ? `${mount.type} on ${mount.point}` : '/';
    },
  };
}
