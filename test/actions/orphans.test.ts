// Gone means known to be gone.
import { chmodSync, existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/machine.ts';
import { claudeSession } from '../support/stores.ts';

/** Records a session in each directory, makes none of them, and gives those that `delete --orphans` takes. */
async function sweptOf(machine, directories) {
  for (const [n, cwd] of directories.entries()) {
    const { path, cwd: standIn } = claudeSession(machine, { cwd: `src/${n}` });
    machine.write(path, machine.read(path).replaceAll(standIn, machine.path(cwd)));
  }
  const { done } = await machine.json('delete', '--orphans');
  expect(await machine.ids()).toHaveLength(directories.length - done.length);
  return done.map(({ cwd }) => cwd.replace(`${machine.home}/`, '')).sort();
}

test('an empty folder may be a mount point, unless it is /tmp or in a checkout', async ({ machine }) => {
  for (const path of ['nas', 'repo/.git', 'repo/worktrees']) machine.mkdir(path);
  const gone = ['/tmp/agentps-no-such-folder/app', 'repo/worktrees/fix', 'src/old/deep'];
  expect(await sweptOf(machine, [...gone, 'nas/app', '/agentps-no-such-drive/app', 'repo'])).toEqual(gone);
});

test('a directory that cannot be reached is not gone', async ({ machine }) => {
  machine.write('locked/file', '');
  chmodSync(machine.path('locked'), 0);
  machine.mkdir('nas');
  symlinkSync(machine.path('nas/projects'), machine.path('projects'));
  symlinkSync('loop', machine.path('loop'));
  expect(await sweptOf(machine, ['locked/app', 'projects/app', 'loop/app', 'src/old'])).toEqual(['src/old']);
});

test('a session with no recorded directory is no orphan', async ({ machine }) => {
  const { path } = claudeSession(machine, { gone: true });
  machine.write(path, machine.read(path).replace(/"cwd":"[^"]*",/g, ''));
  expect((await machine.json('delete', '--orphans')).planned).toEqual([]);
  expect(await machine.ids()).toHaveLength(1);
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
