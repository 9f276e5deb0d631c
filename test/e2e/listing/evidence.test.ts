// Each kind of evidence once, from real processes. The rules that weigh it are tested in test/unit.
import { expect } from 'vitest';
import { eventually, hasTmux, test } from '../../support/machine.ts';
import { registerClaude, startAgent, startClaude, startTmux } from '../../support/stand-ins.ts';
import { claudeSession, codexSession, geminiSession, opencodeSession } from '../../support/stores.ts';

const pairs = async (machine) =>
  (await machine.json('list', '--live')).map(({ pid, session, match }) => [pid, session, match]);

test("a registry's entry counts only with the process's own start", async ({ machine }) => {
  const session = claudeSession(machine);
  const { pid } = await startClaude(machine, session);
  expect(await pairs(machine)).toEqual([[pid, session.id, 'exact']]);
  await registerClaude(machine, pid, session, { procStart: '1' });
  expect(await pairs(machine)).toEqual([[pid, null, null]]);
});

test('an open file names the session, in the store that the environment names', async ({ machine }) => {
  const { id, path } = codexSession(machine, { store: 'other' });
  const { pid } = await startAgent(machine, 'codex', { writes: [path], env: { CODEX_HOME: machine.path('other') } });
  expect(await pairs(machine)).toEqual([[pid, id, 'exact']]);
});

test('a start time tells the session that a process began from the one before', async ({ machine }) => {
  geminiSession(machine, { at: Date.now() - 5000 });
  const { pid } = await startAgent(machine, 'gemini');
  expect(await pairs(machine)).toEqual([[pid, null, null]]);
  const { id } = geminiSession(machine, { at: Date.now() });
  expect(await pairs(machine)).toEqual([[pid, id, 'inferred']]);
});

test('a process that has replaced its arguments with a title is recognised', async ({ machine }) => {
  const { pid } = await startAgent(machine, 'anything', { title: 'kimi-code' });
  expect(await machine.json('list')).toMatchObject([{ agent: 'kimi', pid, cwd: machine.path('src/app') }]);
});

test.skipIf(!hasTmux)("a pane's title names the session", async ({ machine }) => {
  const [shown] = ['Ferry times', 'Tide tables'].map((title) => opencodeSession(machine, { title }));
  machine.install(
    'opencode',
    '#!/usr/bin/env node\nconsole.log("\\x1b]2;OC | Ferry times\\x07"); setInterval(() => {}, 1e6);',
  );
  const { pid } = await (await startTmux(machine)).open('exec opencode', 'src/app');
  await eventually(() => machine.json('list', '--live')).toMatchObject([
    { pid, session: shown.id, evidence: 'terminal title' },
  ]);
});
