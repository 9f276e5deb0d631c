// Each test damages a session of every handler, beside one that is left whole.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect } from 'vitest';
import { isDatabase, NAMES, oneOfEach, sorted } from '../../support/damage.ts';
import { AGENTPS, test } from '../../support/machine.ts';
import { codexSession } from '../../support/stores.ts';

test.for([
  ['a FIFO', (path) => execFileSync('mkfifo', [path])],
  ['a directory', (path) => mkdirSync(path)],
  ['a symlink loop', (path) => symlinkSync(path, path)],
  ['garbage', (path) => writeFileSync(path, '\x89PNG'.repeat(2000))],
])('%s in the place of a transcript or a database is named, and costs only that', async ([, put], { machine }) => {
  const [good, bad] = ['good', 'bad'].map((folder) => oneOfEach(machine, folder));
  const broken = [...new Set([...bad.map(({ path }) => path), machine.path('.codex/state_5.sqlite')])];
  for (const path of broken) {
    rmSync(path, { force: true });
    put(path);
  }
  const { stdout } = await machine.agentps('doctor', '--json');
  const spared = good.filter(({ path }) => !broken.includes(path));
  const listed = JSON.parse(stdout).agents.filter(({ sessions }) => sessions > 0);
  expect(sorted(listed, 'agent')).toEqual(sorted(spared, 'name'));
  expect(broken.filter((path) => !stdout.includes(path))).toEqual([]);
});

test('a file that vanishes between being found and being read is no session, and no error', async ({ machine }) => {
  const [good, doomed] = ['good', 'doomed'].map((folder) => oneOfEach(machine, folder));
  const files = doomed.filter(({ path }) => !isDatabase(path));
  const preload = `const fs = require('fs'), open = fs.openSync;
    fs.openSync = (path, ...rest) => {
      if (${JSON.stringify(sorted(files, 'path'))}.includes(path)) fs.rmSync(path, { force: true });
      return open(path, ...rest);
    };`;
  const env = { NODE_OPTIONS: `--require ${machine.write(`${machine.root}/vanish.cjs`, preload)}` };
  const { status, stdout, stderr } = await machine.agentps('search', 'builds', '--limit', 'all', '--json', { env });
  expect([status, stderr]).toEqual([0, '']);
  const left = [...good, ...doomed.filter((session) => !files.includes(session))];
  expect(sorted(JSON.parse(stdout), 'session')).toEqual(sorted(left, 'id'));
});

test.for([
  ['locked', (database) => database.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE')],
  [
    'of a newer layout',
    (database) => {
      const tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'";
      for (const table of database.prepare(tables).pluck().all())
        database.exec(`ALTER TABLE ${table} RENAME TO ${table}_v9`);
    },
  ],
])('a database that is %s is named, and not taken for empty', async ([, damage], { machine, onTestFinished }) => {
  const sessions = oneOfEach(machine, 'src');
  const inDatabases = sessions.filter(({ path }) => isDatabase(path));
  for (const { path } of inDatabases) {
    const database = new Sqlite(path);
    onTestFinished(() => database.close());
    damage(database);
  }
  const { status, stdout, stderr } = await machine.agentps('list', '--json');
  expect(JSON.parse(stdout)).toHaveLength(NAMES.length - inDatabases.length);
  expect(inDatabases.filter(({ path }) => !stderr.includes(path))).toEqual([]);
  expect(status).toBe(1);
});

test('with a read-only home, and on a full disk, reading gives the same answers', async ({ newMachine }) => {
  const machine = newMachine({ mounts: (home) => ['--ro-bind', home, home, '--size', '4096', '--tmpfs', '/tmp/full'] });
  oneOfEach(machine, 'src');
  await machine.sh('head -c 4096 /dev/zero > /tmp/full/filler');
  // A search goes through both caches.
  const search = (env) => machine.agentps('search', 'builds', '--json', { env });
  const expected = await search({ XDG_CACHE_HOME: `${machine.root}/cache` });
  expect([expected.status, JSON.parse(expected.stdout).length]).toEqual([0, NAMES.length]);
  expect(await search({})).toEqual(expected);
  expect(await search({ XDG_CACHE_HOME: '/tmp/full', TMPDIR: '/tmp/full' })).toEqual(expected);
});

test('stores that lie on the full disk themselves are all read', async ({ newMachine }) => {
  const machine = newMachine({ mounts: () => ['--size', '2097152', '--tmpfs', '/tmp/full'] });
  const sessions = oneOfEach(machine, 'src');
  await machine.sh('cp -a . /tmp/full; cat /dev/zero > /tmp/full/filler');
  const { stdout, ...ending } = await machine.agentps('search', 'builds', '--json', { env: { HOME: '/tmp/full' } });
  expect(ending).toMatchObject({ status: 0, stderr: '' });
  expect(
    JSON.parse(stdout)
      .map(({ session }) => session)
      .sort(),
  ).toEqual(sessions.map(({ id }) => id).sort());
});

test('without tmux, git or ps, only --all is refused, and it says why', async ({ machine }) => {
  const { id } = codexSession(machine);
  machine.mkdir('src/app/.git');
  const bare = (...args) => machine.run([...AGENTPS, '--json', ...args], { env: { PATH: `${machine.root}/bin` } });
  const [listed, shown, all] = await Promise.all([bare('list', '--repo', 'src/app'), bare('show', id), bare('--all')]);
  expect(JSON.parse(listed.stdout)).toMatchObject([{ session: id }]);
  expect(JSON.parse(shown.stdout)).toMatchObject({ repository: machine.path('src/app') });
  expect(all).toMatchObject({ status: 1, stderr: expect.stringContaining('needs ps') });
});
