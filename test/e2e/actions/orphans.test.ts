// Gone means known to be gone.
import { chmodSync, existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { recordIn, sweep, sweptOf } from '../../support/actions.ts';
import { test } from '../../support/machine.ts';

test('a directory that cannot be reached is not gone', async ({ machine }) => {
  machine.write('locked/file', '');
  chmodSync(machine.path('locked'), 0);
  machine.mkdir('nas');
  symlinkSync(machine.path('nas/projects'), machine.path('projects'));
  symlinkSync('loop', machine.path('loop'));
  expect(await sweptOf(machine, ['locked/app', 'projects/app', 'loop/app', 'src/old'])).toEqual(['src/old']);
});

test('where drives are mounted, a missing folder is an absent drive', async ({ newMachine }) => {
  const present = ['/mnt/disk/other', '/media/me/stick/other', '/run/media/me/card/other'];
  const mounts = [
    ...['/mnt', '/media', '/run'].flatMap((path) => ['--tmpfs', path]),
    ...present.flatMap((path) => ['--dir', path]),
  ];
  const gone = ['/media/me/stick/app', '/mnt/disk/app', '/run/media/me/card/app'];
  const absent = ['/mnt/usb/app', '/media/usb/app', '/media/me/usb/app', '/run/media/you/a', '/run/media/me/usb/app'];
  expect(await sweptOf(newMachine({ mounts }), [...gone, ...absent])).toEqual(gone);
});

test('under an fstab entry, a folder is gone only while that is mounted', async ({ newMachine, skip }) => {
  skip(!existsSync('/etc/fstab'), 'needs an /etc/fstab to mount over');
  const machine = newMachine({
    mounts(home) {
      writeFileSync(
        `${home}/fstab`,
        `nas:/a ${home}/my\\040nas nfs noauto 0 0\n/dev/sdz ${home}/disk ext4 defaults 0 0\n`,
      );
      return ['--ro-bind', `${home}/fstab`, '/etc/fstab', '--tmpfs', `${home}/disk`, '--dir', `${home}/disk/other`];
    },
  });
  machine.write('my nas/NOT-MOUNTED', '');
  expect(await sweptOf(machine, ['my nas/app', 'disk/app'])).toEqual(['disk/app']);
});

test('outside the home, a directory that was seen goes, unless its file system has', async ({ newMachine }) => {
  const machine = newMachine({ mounts: ['--tmpfs', '/mnt', '--dir', '/mnt/disk/seen', '--dir', '/mnt/nas/stray'] });
  recordIn(machine, ['/mnt/disk/seen', '/mnt/disk/unseen', '/mnt/nas/app']);
  const mounted = ['bwrap', '--dev-bind', '/', '/', '--tmpfs', '/mnt/nas', '--dir', '/mnt/nas/app'];
  expect(await machine.run([...mounted, 'agentps', 'list'])).toMatchObject({ status: 0 });
  await machine.sh('rmdir /mnt/disk/seen; mkdir /mnt/disk/other');
  expect(await machine.ids('--orphans')).toHaveLength(3);
  expect(await sweep(machine)).toEqual(['/mnt/disk/seen']);
});
