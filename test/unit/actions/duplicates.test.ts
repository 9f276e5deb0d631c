import { existsSync, rmSync } from 'node:fs';
import { expect } from 'vitest';
import { act, addInstance, did, OPENCODE, skipped, untilAsked } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { append, claudeRecords, claudeSession, insert, opencodeSession, withSqlite } from '../../support/stores.ts';

async function copiedSession(machine) {
  const session = claudeSession(machine);
  machine.copy('.claude', 'work');
  addInstance(machine, 'work', 'claude', 'work');
  return [session, { ...session, path: session.path.replace('/.claude/', '/work/') }];
}

const carryOn = (session, prompt) => append(session.path, [claudeRecords(session).user(prompt)]);

test('the fullest copy stays, and so does a session that has no copy', async ({ machine }) => {
  const [original, copy] = await copiedSession(machine);
  const single = claudeSession(machine);
  carryOn(copy, 'Now the tests');
  expect(await act(machine, 'delete', '--dupes')).toEqual(did(original));
  expect([original, copy, single].map(({ path }) => existsSync(path))).toEqual([false, true, true]);
});

test('copies that diverged are reported and kept, until one is named', async ({ machine }) => {
  const [original, copy] = await copiedSession(machine);
  carryOn(original, 'Now the docs');
  carryOn(copy, 'Now the tests, all of them');
  expect(await act(machine, 'delete', '--dupes')).toEqual(skipped(original, 'diverged', 0));
  expect((await machine.agentps('delete', '--yes', copy.id)).status).toBe(1);
  expect(await act(machine, 'delete', `work:${copy.id}`)).toEqual(did(copy));
  expect([original, copy].map(({ path }) => existsSync(path))).toEqual([true, false]);
});

test('a side file that only the lesser copy has counts as diverging', async ({ machine }) => {
  const [original, copy] = await copiedSession(machine);
  carryOn(copy, 'Now the tests');
  machine.write(original.path.replace('.jsonl', '/subagents/agent-a1.jsonl'), '{}\n');
  expect(await act(machine, 'delete', '--dupes')).toEqual(skipped(original, 'diverged', 0));
});

test('a copy that becomes the only one while the question is open stays', async ({ machine }) => {
  const [original, copy] = await copiedSession(machine);
  const sayYes = await untilAsked(machine, 'delete', '--dupes', '--purge');
  rmSync(original.path);
  expect(await sayYes()).toEqual(skipped(copy, 'changed', 0));
  expect(existsSync(copy.path)).toBe(true);
});

test('in databases, the rows decide', async ({ machine }) => {
  const [grown, diverged] = [opencodeSession(machine), opencodeSession(machine)];
  machine.copy(OPENCODE, 'opencode');
  addInstance(machine, 'work', 'opencode', 'opencode');
  const addMessage = (path, { id }, data) =>
    withSqlite(path, (database) => insert(database, 'message', { id: `msg_3${id}`, session_id: id, data }));
  const copy = machine.path('opencode/opencode.db');
  addMessage(copy, grown, '{}');
  addMessage(copy, diverged, '{"role":"user"}');
  addMessage(diverged.path, diverged, '{}');
  expect(await act(machine, 'delete', '--dupes')).toEqual({ ...did(grown), skipped: { [diverged.id]: 'diverged' } });
  expect(await machine.ids('--agent', 'opencode')).toEqual([diverged.id]);
  expect(await machine.ids('--agent', 'work')).toHaveLength(2);
});
