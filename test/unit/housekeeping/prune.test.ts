import { appendFileSync, linkSync, statSync, utimesSync } from 'node:fs';
import { expect } from 'vitest';
import { act, contentsOf, did, OPENCODE, untilAsked } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { claudeSession, codexSession, DAY, geminiSession, opencodeSession } from '../../support/stores.ts';

const daysAgo = (days) => Date.now() - days * DAY;
const idsOf = (...sessions) => sessions.map(({ id }) => id).sort();
const planned = async (machine, ...args) =>
  (await machine.json('prune', '--dry-run', ...args)).planned.map(({ session }) => session).sort();

test('each option narrows, and age is that of the last message', async ({ machine }) => {
  const small = claudeSession(machine, { at: daysAgo(50) });
  const large = claudeSession(machine, { at: daysAgo(60), reply: 'x'.repeat(20_000) });
  const elsewhere = claudeSession(machine, { at: daysAgo(70), cwd: 'src/other' });
  const archived = codexSession(machine, { at: daysAgo(80), archived: true });
  claudeSession(machine);
  utimesSync(small.path, new Date(), new Date());

  expect(await planned(machine, '--older-than', '30d')).toEqual(idsOf(small, large, elsewhere));
  expect(await planned(machine, '--older-than', '30d', '--keep', '1')).toEqual(idsOf(small, large));
  expect(await planned(machine, '--keep', '2', '--larger-than', '10k')).toEqual(idsOf(large));
  expect(await planned(machine, '--archived')).toEqual(idsOf(archived));
  expect(await machine.agentps('prune', '--older-than', '1y')).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect((await machine.agentps('prune', '--yes', '--keep', '0')).status).toBe(2);
});

test('--empty takes only what was read whole and holds no step', async ({ machine }) => {
  const [empty, torn] = [geminiSession(machine, { prompt: null }), geminiSession(machine, { prompt: null })];
  appendFileSync(torn.path, '{"type":"user","content":[{"text":"The only copy of\n');
  geminiSession(machine);
  expect(await act(machine, 'prune', '--empty')).toEqual(did(empty));
});

test('restore gives back the same bytes and rows, and only a purge frees anything', async ({ machine }) => {
  const [plain, linked] = [claudeSession(machine), claudeSession(machine)];
  opencodeSession(machine);
  const stores = () => ['.claude', OPENCODE].map((store) => contentsOf(machine, store));
  const before = stores();
  const pruned = await machine.json('prune', '--older-than', '1m', '--yes');
  expect(pruned).toMatchObject({ freed_bytes: 0, trash_bytes: pruned.done.reduce((sum, { bytes }) => sum + bytes, 0) });
  expect(await machine.ids()).toEqual([]);
  await act(machine, 'restore', '--last');
  expect(stores()).toEqual(before);

  linkSync(linked.path, machine.path('snapshot'));
  const { size } = statSync(plain.path);
  const purged = await machine.json('prune', '--older-than', '1m', '--yes', '--purge');
  expect([purged.done.length, purged.freed_bytes]).toEqual([3, size]);
});

test('a session that is opened after the plan stays, and leaves nothing in the trash', async ({ machine }) => {
  const [opened, other] = [claudeSession(machine), claudeSession(machine)];
  const confirm = await untilAsked(machine, 'prune', '--older-than', '1m');
  await startClaude(machine, opened);
  expect(await confirm()).toEqual({ ...did(other), skipped: { [opened.id]: 'live' } });
  expect(await machine.json('trash')).toMatchObject([{ session: other.id }]);
});
