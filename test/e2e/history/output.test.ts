import { expect } from 'vitest';
import { onTerminal } from '../../support/history.ts';
import { test } from '../../support/machine.ts';
import { installRecorder } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

test('a printed command is plain text, and spells out only what a terminal would act on', async ({ machine }) => {
  const { id, cwd } = claudeSession(machine, { cwd: "src/Größe's 100%\tnew" });
  const calls = installRecorder(machine, 'codex');
  const { stdout } = await machine.agentps('handoff', id, '--to', 'codex', '--print');
  expect(stdout).toContain('/src/Größe\\047s 100\\045\\011new');
  expect(stdout).toContain('This session continues one from claude.');
  await machine.sh(stdout);
  expect(calls()).toMatchObject([{ cwd }]);
});

test('the bars of usage show cost, even where a model has no price', async ({ machine }) => {
  claudeSession(machine);
  claudeSession(machine, { model: 'homemade-1.5' });
  const screen = await onTerminal(machine, 'agentps usage --by model');
  expect(screen).toMatch(/^claude-sonnet.*█/m);
  expect(screen).toMatch(/^homemade[^█]*$/m);
});

test('leftovers ends with its totals', async ({ machine }) => {
  const env = { CLAUDE_CODE_SESSION_ID: claudeSession(machine).id };
  await machine.sh('for n in 1 2; do setsid sleep 600 >/dev/null 2>&1 & done', { env });
  expect((await machine.agentps('leftovers')).stdout).toMatch(/\ntotal +[\d.]+[KM] .* 2 processes of 1 session\n$/);
});
