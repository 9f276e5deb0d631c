import { readdirSync, rmSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { act, contentsOf, did, OPENCODE, skipped, untilAsked } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { append, claudeRecords, claudeSession, opencodeSession, withSqlite } from '../../support/stores.ts';

const DATA = '.local/share/agentps';
const copiesOn = (machine) => readdirSync(machine.path(`${DATA}/pinned`));

test('no sweep takes a pinned session, and mv still moves it', async ({ machine }) => {
  const session = claudeSession(machine, { records: (make) => [make.result('x'.repeat(9000))] });
  const confirm = await untilAsked(machine, 'prune', '--older-than', '1m', '--purge');
  expect(await act(machine, 'pin', session.id)).toEqual(did(session));
  expect(await confirm()).toEqual(skipped(session, 'pinned', 0));
  expect(statSync(session.path).nlink).toBe(1);

  expect(await act(machine, 'compact', '--min-size', '1k')).toEqual(skipped(session, 'pinned', 0));
  expect(await machine.agentps('prune', '--older-than', '1m', '-y')).toMatchObject({
    status: 0,
    stdout: '',
    stderr: '',
  });
  const named = await machine.agentps('delete', session.id, '-y');
  expect(named).toMatchObject({ status: 1, stderr: expect.stringContaining('agentps unpin') });
  expect(await act(machine, 'mv', session.cwd, machine.mkdir('src/new'))).toEqual(did(session));
  expect(await machine.json('list')).toMatchObject([{ pinned: true, cwd: machine.path('src/new') }]);

  expect((await machine.agentps('list')).stdout).toContain('[pinned] Fix the build');

  await act(machine, 'unpin', session.id);
  expect(await act(machine, 'delete', session.id)).toEqual(did(session));
});

test('the copy follows the session, and comes back when the agent has removed it', async ({ machine }) => {
  const [session, rows] = [claudeSession(machine), opencodeSession(machine)];
  await act(machine, 'pin', session.id, rows.id);
  const first = copiesOn(machine);
  append(session.path, [claudeRecords(session).user('And the tests')]);
  await machine.agentps('index');
  expect(
    copiesOn(machine)
      .map((id) => first.includes(id))
      .sort(),
  ).toEqual([false, true]);

  const stores = () => ['.claude', OPENCODE].map((store) => contentsOf(machine, store));
  const before = stores();
  rmSync(session.path);
  withSqlite(rows.path, (database) => database.exec('DELETE FROM session'));
  expect((await machine.agentps('doctor')).stdout).toContain(`pinned session ${session.id.slice(0, 8)} is gone`);
  expect((await act(machine, 'restore', session.id, rows.id)).status).toBe(0);
  expect(stores()).toEqual(before);
});

test('a session that has lost its history does not replace the copy, and unpin does not destroy it', async ({
  machine,
}) => {
  const session = claudeSession(machine);
  await act(machine, 'pin', session.id);
  const [original] = copiesOn(machine);
  const before = contentsOf(machine, '.claude');
  claudeSession(machine, { id: session.id, prompt: 'Where were we?', reply: 'x'.repeat(5000) });
  await act(machine, 'prune', '--empty');
  expect((await machine.agentps('doctor')).stdout).toMatch(new RegExp(`lost a part of its history.*${original}`));

  rmSync(session.path);
  expect(await act(machine, 'unpin', session.id)).toEqual(did(session));
  expect(copiesOn(machine)).toEqual([]);
  expect(await act(machine, 'restore', original)).toEqual(did(session));
  expect(contentsOf(machine, '.claude')).toEqual(before);
});

test.for(['{"format":2,"pins":[]}', '{"format":1,"pins":[{}]}'])(
  'pins of %s stop every sweep',
  async (text, { machine }) => {
    const session = claudeSession(machine);
    machine.write(`${DATA}/pins.json`, text);
    for (const args of [
      ['prune', '--older-than', '1m'],
      ['pin', session.id],
    ]) {
      expect(await machine.agentps(...args, '-y')).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('pins.json'),
      });
    }
    expect([await machine.ids(), machine.read(`${DATA}/pins.json`)]).toEqual([[session.id], text]);
  },
);
