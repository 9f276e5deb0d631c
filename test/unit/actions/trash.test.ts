import { existsSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { act, contentsOf, did, editEntry, failed, OPENCODE, skipped, TRASH } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import {
  append,
  claudeRecords,
  claudeSession,
  DAY,
  MINUTE,
  opencodeSession,
  withSqlite,
} from '../../support/stores.ts';

/** Deletes a new session, and then changes these fields of its manifest. */
async function trashed(machine, options, fields) {
  const session = claudeSession(machine, options);
  const [{ trash_id }] = (await machine.json('delete', '--yes', session.id)).done;
  const entry = `${TRASH}/${trash_id}`;
  if (fields) editEntry(machine, trash_id, fields);
  return { ...session, entry, trash_id };
}

const idsInTrash = async (machine) => (await machine.json('trash')).map(({ session }) => session);

test('trash lists what is there', async ({ machine }) => {
  const { id, cwd, trash_id } = await trashed(machine, { title: 'Tidy the parser' });
  expect((await machine.agentps('trash')).stdout).toMatch(/claude .* ~\/src\/app +Tidy the parser/);
  const [entry] = await machine.json('trash');
  expect(entry).toMatchObject({ trash_id, session: id, cwd, agent: 'claude', reason: 'delete' });
  expect(entry.expires - entry.created).toBe(30 * 86400);
});

test('restore asks nothing, dates the files now, and keeps the entry', async ({ machine }) => {
  const session = await trashed(machine, { at: Date.now() - 90 * DAY });
  expect((await machine.agentps('restore', session.id.slice(0, 4))).status).toBe(0);
  expect(statSync(session.path).mtimeMs).toBeGreaterThan(Date.now() - 10 * MINUTE);
  expect(await idsInTrash(machine)).toEqual([session.id]);
  expect(await act(machine, 'restore', session.id)).toEqual(skipped(session, 'already_there', 0));
});

test('restore refuses a session that has changed, and both versions stay', async ({ machine }) => {
  const session = await trashed(machine);
  const saved = contentsOf(machine, TRASH);
  await act(machine, 'restore', session.id);
  append(session.path, [claudeRecords(session).user('One more thing')]);
  expect(await act(machine, 'restore', session.id)).toEqual(failed(session, 'conflict'));
  expect(machine.read(session.path)).toContain('One more thing');
  expect(contentsOf(machine, TRASH)).toEqual(saved);
});

test('so it does where rows have changed', async ({ machine }) => {
  const session = opencodeSession(machine);
  await act(machine, 'delete', session.id);
  await act(machine, 'restore', session.id);
  withSqlite(session.path, (database) => database.exec("UPDATE session SET title = 'Renamed'; DELETE FROM part"));
  const changed = contentsOf(machine, OPENCODE);
  expect(await act(machine, 'restore', session.id)).toEqual(failed(session, 'conflict'));
  expect(contentsOf(machine, OPENCODE)).toEqual(changed);
});

test('rows that an upgraded agent no longer reads are not called restored', async ({ machine }) => {
  const session = opencodeSession(machine);
  await act(machine, 'delete', session.id);
  opencodeSession(machine, { generation: 2 });
  expect(await act(machine, 'restore', session.id)).toEqual(failed(session, 'conflict'));
});

test('of two versions, restore takes the newer, and the older by its trash id', async ({ machine }) => {
  const older = await trashed(machine, { reply: 'First try' });
  await trashed(machine, { id: older.id, reply: 'Second try' });
  await act(machine, 'restore', older.id);
  expect(machine.read(older.path)).toContain('Second try');
  await act(machine, 'delete', older.id);
  await act(machine, 'restore', older.trash_id);
  expect(machine.read(older.path)).toContain('First try');
});

test('restore --last shows the last batch and asks', async ({ machine }) => {
  await trashed(machine, { title: 'Earlier' });
  const batch = [claudeSession(machine, { title: 'Later' }), opencodeSession(machine)];
  await act(machine, 'delete', 'src/app');
  const { status, stdout } = await machine.agentps('restore', '--last');
  expect([status, stdout.includes('Later'), stdout.includes('Earlier')]).toEqual([1, true, false]);
  expect(await machine.ids()).toEqual([]);
  await machine.agentps('restore', '--last', { input: 'yes\n' });
  expect((await machine.ids()).sort()).toEqual(batch.map(({ id }) => id).sort());
});

test('entries expire during a later delete, after 30 days or as configured', async ({ machine }) => {
  const recent = await trashed(machine, {}, { created: Date.now() - 29 * DAY, days: undefined });
  const old = await trashed(machine, {}, { created: Date.now() - 31 * DAY });
  await act(machine, 'delete', '--orphans', '--dry-run');
  expect(existsSync(machine.path(old.entry))).toBe(true);
  expect(await machine.agentps('delete', '--orphans')).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect(await idsInTrash(machine)).toEqual([recent.id]);
  machine.write('.config/agentps/config.toml', '[trash]\ndays = 7\n');
  await machine.agentps('delete', '--orphans');
  expect(contentsOf(machine, TRASH)).toEqual({});
});

test('trash empty asks, and then destroys', async ({ machine }) => {
  const session = await trashed(machine);
  expect((await machine.agentps('trash', 'empty')).status).toBe(1);
  expect(await act(machine, 'trash', 'empty')).toEqual(did(session));
  expect(contentsOf(machine, TRASH)).toEqual({});
});

test('an entry from a newer agentps is refused unharmed', async ({ machine }) => {
  const { id, entry } = await trashed(machine, {}, { format: 2, created: 0 });
  machine.write(`${entry}/unfinished`, '');
  const before = contentsOf(machine, entry);
  for (const args of [['trash'], ['restore', id], ['trash', 'empty', '--yes']]) {
    expect(await machine.agentps(...args)).toMatchObject({ status: 1, stderr: expect.stringContaining('newer') });
  }
  await trashed(machine);
  expect(contentsOf(machine, entry)).toEqual(before);
});
