// What must not stand between a user and a session in the trash.
import { existsSync, linkSync, readdirSync, rmSync } from 'node:fs';
import { expect } from 'vitest';
import { act, contentsOf, did, editEntry, failed, forkOf, skipped, TRASH } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { claudeSession, codexSession } from '../../support/stores.ts';

const DATA = '.local/share/agentps';
const STAGED = '.agentps-restoring.tmp';
const entryOf = async (machine, ...args) => (await machine.json(...args, '--yes')).done[0].trash_id;

test('what a killed restore left is not saved with the session, and goes with its folder', async ({ machine }) => {
  const session = claudeSession(machine);
  const side = `.claude/file-history/${session.id}`;
  linkSync(machine.write(`${side}/a@v1`, 'total = 0'), machine.path(`${side}/${STAGED}`));
  await act(machine, 'delete', session.id);
  expect(Object.keys(contentsOf(machine, TRASH)).join()).not.toContain(STAGED);
  expect(existsSync(machine.path(side))).toBe(false);
});

test('an older entry that holds such a file restores without it', async ({ machine }) => {
  const session = claudeSession(machine);
  const side = machine.write(`.claude/file-history/${session.id}/a@v1`, 'total = 0');
  const before = contentsOf(machine, '.claude');
  const id = await entryOf(machine, 'delete', session.id);
  const { files } = JSON.parse(machine.read(`${TRASH}/${id}/manifest.json`));
  machine.write(`${TRASH}/${id}/${files.length}-${STAGED}`, 'total');
  editEntry(machine, id, {
    files: [...files, { path: side.replace('a@v1', STAGED), kind: 'file', mode: 0o600, size: 5 }],
  });
  expect(await act(machine, 'restore', session.id)).toEqual(did(session));
  expect(contentsOf(machine, '.claude')).toEqual(before);
  expect(await act(machine, 'restore', session.id)).toEqual(skipped(session, 'already_there', 0));
});

test('a base is not purged while its fork is in the trash, unless it was saved too', async ({ machine }) => {
  const base = codexSession(machine);
  await act(machine, 'delete', forkOf(machine, base).id);
  expect(await act(machine, 'delete', '--purge', base.id)).toEqual(skipped(base, 'needed'));
  expect(await act(machine, 'prune', '--purge', 'src/app')).toEqual(skipped(base, 'needed', 0));
  await act(machine, 'delete', base.id);
  await act(machine, 'restore', base.id);
  expect(await act(machine, 'delete', '--purge', base.id)).toEqual(did(base));
});

test('nor while a pinned copy of its fork has no copy of it', async ({ machine }) => {
  const base = codexSession(machine);
  const fork = forkOf(machine, base);
  await machine.agentps('pin', fork.id);
  rmSync(fork.path);
  for (const id of readdirSync(machine.path(`${DATA}/pinned`))) {
    const dir = machine.path(`${DATA}/pinned/${id}`);
    if (JSON.parse(machine.read(`${dir}/manifest.json`)).session === base.id) rmSync(dir, { recursive: true });
  }
  expect(await act(machine, 'delete', '--purge', base.id)).toEqual(skipped(base, 'needed'));
});

test('restore says when a fork is back without its base', async ({ machine }) => {
  const base = codexSession(machine);
  const fork = forkOf(machine, base);
  await act(machine, 'delete', fork.id);
  rmSync(base.path);
  const { status, stderr } = await machine.agentps('restore', fork.id);
  expect([status, await machine.ids()]).toEqual([1, [fork.id]]);
  expect(stderr).toContain(`its base ${base.id.slice(-8)} is missing`);
});

test.for([
  ['delete', (id) => ['delete', id]],
  ['compact', () => ['compact', '--min-size', '1k']],
  ['mv', () => ['mv', 'src/app', 'src/store']],
])('the entry of a %s is refused once its session is elsewhere', async ([name, argsFor], { machine }) => {
  const session = claudeSession(machine, { records: (make) => [make.result('output\n'.repeat(700))] });
  for (const place of ['src/store', 'src/shop']) machine.mkdir(place);
  const id = await entryOf(machine, ...argsFor(session.id));
  if (name === 'delete') await act(machine, 'restore', session.id);
  await act(machine, 'mv', name === 'mv' ? 'src/store' : 'src/app', 'src/shop');
  const moved = contentsOf(machine, '.claude');
  expect(await act(machine, 'restore', '--dry-run', id)).toEqual(failed(session, 'conflict'));
  expect(await act(machine, 'restore', id)).toEqual(failed(session, 'conflict'));
  expect(contentsOf(machine, '.claude')).toEqual(moved);
});

test('two versions from two places do not both come back', async ({ machine }) => {
  const session = claudeSession(machine);
  const first = await entryOf(machine, 'delete', session.id);
  claudeSession(machine, { id: session.id, cwd: 'src/shop' });
  const second = await entryOf(machine, 'delete', session.id);
  expect(await act(machine, 'restore', first, second)).toEqual({ ...failed(session, 'conflict'), done: [session.id] });
  expect(Object.keys(contentsOf(machine, '.claude'))).toHaveLength(1);
});

test('a restore is marked in the trash, and that of a deleted session is remembered', async ({ machine }) => {
  const [back, left] = [claudeSession(machine), claudeSession(machine)];
  await act(machine, 'delete', 'src/app');
  const moved = claudeSession(machine);
  await act(machine, 'mv', 'src/app', machine.mkdir('src/shop'));
  await act(machine, 'restore', back.id, moved.id);
  const marks = Object.fromEntries((await machine.json('trash')).map(({ session, restored }) => [session, restored]));
  expect(marks).toEqual({ [back.id]: true, [left.id]: false, [moved.id]: true });
  expect((await machine.agentps('trash')).stdout.match(/delete \[restored\]/g)).toHaveLength(1);
  expect(JSON.parse(machine.read(`${DATA}/restored.json`)).restored).toEqual([{ handler: 'claude', session: back.id }]);
});

test('a list of restored sessions that cannot be used only warns, and stays as it is', async ({ machine }) => {
  const session = claudeSession(machine);
  await act(machine, 'delete', session.id);
  machine.write(`${DATA}/restored.json`, '{"format": 2}');
  expect(await machine.agentps('restore', session.id)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('restored.json'),
  });
  expect([await machine.ids(), machine.read(`${DATA}/restored.json`)]).toEqual([[session.id], '{"format": 2}']);
});
