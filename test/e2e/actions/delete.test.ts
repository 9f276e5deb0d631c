// What a delete takes, and that restore brings all of it back.
import { chmodSync, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { act, contentsOf, expectRoundTrip, failed, OPENCODE, TRASH } from '../../support/actions.ts';
import { test } from '../../support/machine.ts';
import { claudeSession, opencodeSession } from '../../support/stores.ts';

test.for([1, 2])(
  "opencode %i's rows and sub-agents, value for value, and no credential",
  async (generation, { machine }) => {
    opencodeSession(machine, { generation });
    await expectRoundTrip(machine, OPENCODE, () => {
      const row = { tokens_input: 2n ** 60n + 1n, tokens_output: 0.1, agent: Buffer.from([0xff, 0]), model: '007' };
      const session = opencodeSession(machine, { generation, row });
      opencodeSession(machine, { generation, row: { parent_id: session.id } });
      return session;
    });
    expect((await machine.run(['grep', '-rl', 'It builds now', TRASH])).stdout).toContain('rows-0.sqlite');
    expect(await machine.run(['grep', '-r', 'made-up-credential', TRASH])).toMatchObject({ status: 1, stdout: '' });
  },
);

test('a delete that cannot remove every part is taken back', async ({ machine }) => {
  const session = claudeSession(machine);
  chmodSync(dirname(machine.write(`.claude/tasks/${session.id}/1.json`, '{}')), 0o500);
  const before = contentsOf(machine, '.claude');
  expect(await act(machine, 'delete', session.id)).toEqual(failed(session, 'error'));
  expect(contentsOf(machine, '.claude')).toEqual(before);
  expect(contentsOf(machine, TRASH)).toEqual({});
});

test('a trash on another file system gets copies, and a full one costs nothing', async ({ newMachine }) => {
  const machine = newMachine({ mounts: (home) => ['--size', '262144', '--tmpfs', `${home}/.local/share/agentps`] });
  const large = claudeSession(machine, { reply: 'x'.repeat(500_000) });
  expect(await act(machine, 'delete', large.id)).toEqual(failed(large, 'error'));
  expect(existsSync(large.path)).toBe(true);
  await expectRoundTrip(machine, '.claude', () => claudeSession(machine));
});

test('on one file system, the trash takes the file itself and needs no room for it', async ({ machine }) => {
  const session = claudeSession(machine);
  const { ino } = statSync(session.path);
  await act(machine, 'delete', session.id);
  expect((await machine.run(['find', TRASH, '-inum', `${ino}`])).stdout).toContain(session.id);
});
