import { existsSync, rmSync } from 'node:fs';
import { expect } from 'vitest';
import { contentsOf, faultAt, TRASH } from '../../support/actions.ts';
import { test } from '../../support/machine.ts';
import { claudeSession, opencodeSession } from '../../support/stores.ts';

test('--purge works on a disk with no block left', async ({ newMachine }) => {
  const machine = newMachine({ mounts: (home) => ['--size', '262144', '--tmpfs', `${home}/../tmp`] });
  const session = claudeSession(machine);
  const { status, stdout, stderr } = await machine.sh(`
    cp -r .claude "$TMPDIR"; export HOME="$TMPDIR"; cd; cat /dev/zero > filler 2> /dev/null
    agentps prune --older-than 1m --yes > /dev/null; agentps prune --older-than 1m --yes --purge --json && find .claude -type f`);
  const unrecorded = 'agentps: the disk is full, so what these sessions spent is not recorded';
  const refusal = expect.stringMatching(/^agentps: failed claude \w+: does not fit in the trash/);
  expect(stderr.trimEnd().split('\n')).toEqual([unrecorded, refusal, unrecorded]);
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
  machine.copy('.claude', 'whole');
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
