// Gone means known to be gone.
import { existsSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { act, recordIn, sweep, sweptOf } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { claudeSession } from '../../support/stores.ts';

test('an empty folder may be a mount point, unless it is /tmp or in a checkout', async ({ machine }) => {
  for (const path of ['nas', '.git', 'repo/.git', 'repo/worktrees']) machine.mkdir(path);
  const gone = ['/tmp/agentps-no-such-folder/app', 'repo/worktrees/fix', 'src/old/deep'];
  expect(
    await sweptOf(machine, [...gone, 'nas/app', '/home/agentps-old-user/app', '/agentps-no-such-drive/app', 'repo']),
  ).toEqual(gone);
});

test('a session with no recorded directory is no orphan', async ({ machine }) => {
  const { path } = claudeSession(machine, { gone: true });
  machine.write(path, machine.read(path).replace(/"cwd":"[^"]*",/g, ''));
  expect((await machine.json('delete', '--orphans')).planned).toEqual([]);
  expect(await machine.ids()).toHaveLength(1);
});

test('with nobody watching, what may only be away or renamed stays in silence', async ({ machine }) => {
  machine.write('Private/Access-Your-Private-Data.desktop', '');
  machine.write('vault/AAAAAAAAAAB3kX9,Qm1zT0pLc2VhbGVk', '');
  machine.write('.gvfs/sftp:host=other/file', '');
  for (const path of ['src/Shop', 'src/cafe\u0301', 'repo/.git', 'disks/other']) machine.mkdir(path);
  symlinkSync(machine.path('disks/big'), machine.path('big'));
  symlinkSync(machine.path('disks'), machine.path('linked'));
  const doubtful = [
    '.gvfs/smb-share:server=nas/app',
    '/usr/agentps-never-seen',
    'Private/app',
    'big/app',
    'repo/sub',
    'src/caf\u00e9',
    'src/shop',
    'vault/app',
  ];
  const removed = ['/tmp/agentps-no-such-folder', 'linked/app', 'src/old'];
  recordIn(machine, [...doubtful, ...removed]);

  expect(await sweep(machine)).toEqual(removed);
  expect(await machine.agentps('delete', '--orphans')).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect(await machine.ids('--orphans')).toHaveLength(doubtful.length);
  expect((await machine.agentps('delete', '--orphans', '--ask')).stdout).toContain(
    `may now be spelled ${machine.path('src/Shop')}`,
  );
  expect(await sweep(machine, '--older-than', '1m')).toEqual(['repo/sub']);
  const { done } = await machine.json('delete', '--orphans', '--yes');
  expect(done.map(({ doubt }) => doubt)).toEqual(Array(doubtful.length - 1).fill(expect.any(String)));
});

test('a session stays if it went on elsewhere, has a copy elsewhere, or was restored', async ({ machine }) => {
  const later = machine.mkdir('src/later');
  const moved = claudeSession(machine, {
    cwd: 'src/a',
    gone: true,
    records: ({ user }) => [user('Go on', { cwd: later })],
  });
  const copied = claudeSession(machine, { cwd: 'src/b', gone: true, at: Date.now(), reply: 'A longer and later one.' });
  claudeSession(machine, { id: copied.id, cwd: 'src/here' });
  const restored = claudeSession(machine, { cwd: 'src/c', gone: true });
  expect(await sweep(machine)).toEqual(['src/c']);
  await act(machine, 'restore', restored.id);
  await act(machine, 'trash', 'empty');
  expect(await sweep(machine)).toEqual([]);
  expect((await machine.agentps('resume', moved.id)).stderr).toContain(`--in ${later}`);
});

test('a renamed folder of many projects stays, and one line names it', async ({ machine }) => {
  for (let n = 0; n < 21; n++) for (const cwd of [`code/app${n % 3}`, 'src/one']) claudeSession(machine, { cwd });
  renameSync(machine.path('code'), machine.path('projects'));
  renameSync(machine.path('src/one'), machine.path('src/other'));
  const { status, stderr } = await machine.agentps('delete', '--orphans');
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^agentps: .*\/code .*21 sessions.* mv .*--yes.*\n$/)]);
  expect(await machine.ids()).toHaveLength(21);
});

test("a removed worktree's sessions stay in their repository", async ({ machine }) => {
  const repo = machine.path('src/shop');
  const addWorktree = (path) => {
    const record = `${repo}/.git/worktrees/${path.split('/').at(-1)}`;
    machine.write(`${path}/.git`, `gitdir: ${record}\n`);
    machine.write(`${record}/commondir`, '../..\n');
    machine.write(`${record}/gitdir`, `${machine.path(path)}/.git\n`);
    return record;
  };
  const record = addWorktree('trees/noted');
  const noted = claudeSession(machine, { cwd: 'trees/noted/web' });
  expect(await machine.json('list')).toMatchObject([{ repo }]);
  addWorktree('src/recorded');
  const [recorded, inside] = ['src/recorded', 'src/shop/.trees/inside'].map((cwd) => claudeSession(machine, { cwd }));
  const orphan = claudeSession(machine, { cwd: 'src/scrapped', gone: true, at: Date.now() });
  machine.mkdir('trees/other');
  for (const path of [record, 'trees/noted', recorded.cwd, inside.cwd, '.cache'])
    rmSync(machine.path(path), { recursive: true });

  const rows = await machine.json('list');
  expect(rows.map((row) => row.repo)).toEqual([repo, repo, repo, null]);
  expect(rows[3].session).toBe(orphan.id);
  expect(await machine.ids('--repo', repo)).toHaveLength(3);
  expect(await machine.json('search', 'build', '--repo', repo)).toHaveLength(3);
  expect((await machine.json('usage', '--repo', repo)).total.requests).toBe(3);
  expect((await machine.agentps('resume', noted.id)).stderr).toContain(`--in ${repo} `);
  expect(await sweep(machine)).toEqual(['src/scrapped']);
});

test("cron finds the pins, the trash and the settings that the shell's variables name", async ({ machine }) => {
  const env = { XDG_DATA_HOME: machine.path('data'), XDG_CONFIG_HOME: machine.path('settings') };
  machine.write('settings/agentps/config.toml', '[trash]\ndays = 365\n');
  const [pinned, other] = recordIn(machine, ['src/pinned', 'src/other']);
  await act(machine, 'pin', pinned.id, { env });
  expect(await sweep(machine)).toEqual(['src/other']);
  const [{ session, created, expires }] = await machine.json('trash', { env });
  expect([session, (expires - created) / 86400]).toEqual([other.id, 365]);

  renameSync(machine.path('data'), machine.path('unplugged'));
  expect(await machine.agentps('delete', '--orphans')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('may hold pins'),
  });
  expect(existsSync(pinned.path)).toBe(true);
});

test('where both places are in use, the pins of each hold and the trash of each is shown', async ({ machine }) => {
  const env = { XDG_DATA_HOME: machine.path('data') };
  const [here, there, other] = recordIn(machine, ['src/here', 'src/there', 'src/other']);
  await act(machine, 'pin', here.id);
  await act(machine, 'pin', there.id, { env });
  expect(await sweep(machine)).toEqual(['src/other']);
  expect(await sweep(machine, { env })).toEqual([]);
  expect((await act(machine, 'restore', '--last', { env })).done).toEqual([other.id]);
});
