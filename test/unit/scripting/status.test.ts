import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { startAgent, startClaude } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

test('status counts the running sessions, and builds no index', async ({ machine }) => {
  const line = async (...args) => (await machine.agentps('status', ...args)).stdout;
  claudeSession(machine);
  expect(await line()).toBe('none running\n');

  await startClaude(machine, claudeSession(machine), { entry: { status: 'waiting' } });
  await startClaude(machine, claudeSession(machine), { entry: { status: 'busy' } });
  await startClaude(machine, claudeSession(machine, { cwd: 'src/web' }), { entry: { status: 'busy' } });
  await startAgent(machine, 'claude');
  expect(await line()).toBe('1 blocked, 2 working, 1 unknown\n');
  expect(await line('src/web')).toBe('1 working\n');
  expect(await machine.json('status')).toEqual({
    done: 0,
    failed: 0,
    live: 4,
    blocked: 1,
    working: 2,
    idle: 0,
    unknown: 1,
  });
  const format = '{blocked?%F{red}{blocked}! }{idle?{idle} idle }#[fg=green]{working}/{live} #{host}';
  expect(await line('--format', format)).toBe('%F{red}1! #[fg=green]2/4 #{host}\n');
  expect(existsSync(machine.path('.cache/agentps'))).toBe(false);
});

test('a format without a count, and an id that matches nothing, are errors', async ({ machine }) => {
  const [format, id] = [await machine.agentps('status', '--format', '{busy}'), await machine.agentps('status', 'feed')];
  expect(format).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('{working}') });
  expect(id).toMatchObject({ status: 1, stderr: expect.stringContaining('no session matches "feed"') });
});
