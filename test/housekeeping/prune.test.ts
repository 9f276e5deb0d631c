import { appendFileSync, existsSync, linkSync, rmSync, statSync, utimesSync } from 'node:fs';
import { expect } from 'vitest';
import { act, contentsOf, did, faultAt, OPENCODE, TRASH, untilAsked } from '../support/actions.ts';
import { test } from '../support/machine.ts';
import { startClaude } from '../support/stand-ins.ts';
import { claudeSession, codexSession, DAY, geminiSession, opencodeSession } from '../support/stores.ts';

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

test('--purge works on a disk with no block left', async ({ newMachine }) => {
  const machine = newMachine({ mounts: (home) => ['--size', '262144', '--tmpfs', `${home}/../tmp`] });
  const session = claudeSession(machine);
  const { status, stdout, stderr } = await machine.sh(`
    cp -r .claude "$TMPDIR"; export HOME="$TMPDIR"; cd; cat /dev/zero > filler 2> /dev/null
    agentps prune --older-than 1m --yes > /dev/null; agentps prune --older-than 1m --yes --purge --json && find .claude -type f`);
  expect(stderr).toMatch(/^agentps: failed claude \w+: does not fit in the trash[^\n]*\n$/);
  expect([status, JSON.parse(stdout).done]).toMatchObject([0, [{ session: session.id }]]);
});

test('--purge leaves rows whole on a full disk, and removes them once files have made room', async ({ newMachine }) => {
  const machine = newMachine({ mounts: (home) => ['--size', '1048576', '--tmpfs', `${home}/../tmp`] });
  const [rows, file] = [opencodeSession(machine), claudeSession(machine, { reply: 'long '.repeat(80_000) })];
  const { stdout } = await machine.sh(`
    cp -r .claude .local "$TMPDIR"; export HOME="$TMPDIR"; cd; cat /dev/zero > filler 2> /dev/null
    for agent in opencode claude opencode; do agentps prune --agent $agent --older-than 1m --yes --purge --json; done`);
  expect(stdout.trim().split('\n').map(JSON.parse)).toMatchObject([
    { done: [], failed: [{ session: rows.id, reason: expect.stringContaining('no space left') }] },
    { done: [{ session: file.id }] },
    { done: [{ session: rows.id }] },
  ]);
});

test.for([
  ['a crash', 'CRASH_AT'],
  ['a full disk', 'FULL_AT'],
])('%s at any step loses nothing', { timeout: 240_000 }, async ([, fault], { machine }) => {
  const sessions = [claudeSession(machine), claudeSession(machine, { prompt: 'Write the notes' })];
  const transcripts = Object.values(contentsOf(machine, '.claude')).sort();
  await machine.run(['cp', '-a', '.claude', 'whole']);
  let step = 0;
  for (let isCutShort = true; isCutShort; ) {
    isCutShort = (await machine.agentps('prune', '--older-than', '1m', '--yes', faultAt(fault, ++step))).status !== 0;
    expect((await machine.agentps('prune', '--older-than', '1m', '--yes')).status, `step ${step}`).toBe(0);

    const trash = Object.entries(contentsOf(machine, TRASH));
    const named = (ending) => trash.filter(([name]) => name.endsWith(ending)).map(([, content]) => content);
    expect([named('.jsonl').sort(), named('manifest.json').length, trash.length], `step ${step}`).toEqual([
      transcripts,
      2,
      4,
    ]);
    expect(sessions.some(({ path }) => existsSync(path))).toBe(false);
    rmSync(machine.path(TRASH), { recursive: true });
    await machine.run(['cp', '-aT', 'whole', '.claude']);
  }
  expect(step).toBeGreaterThan(8);
});
