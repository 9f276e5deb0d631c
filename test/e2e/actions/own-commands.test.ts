import { expect } from 'vitest';
import { test } from '../../support/machine.ts';
import { installRecorder } from '../../support/stand-ins.ts';
import { codexSession } from '../../support/stores.ts';

test('a slow prune shows its dates and its progress on a terminal', async ({ machine }) => {
  for (const day of [1, 2]) codexSession(machine, { at: Date.UTC(2026, 2, day, 12) });
  installRecorder(
    machine,
    'codex',
    "args[0] === '--version' ? console.log('codex-cli 0.177.3') : setTimeout(() => {}, 600);",
  );
  const { stdout } = await machine.run(['script', '-qec', 'agentps prune src/app --yes', '/dev/null']);
  expect(stdout).toMatch(/LAST USED.*2026-03-01 12:00.*Deleting: 1 of 2 sessions.*Moved 2 sessions/s);
});
