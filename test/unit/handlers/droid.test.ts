import { expect } from 'vitest';
import { said, session } from '../../support/agents/droid.ts';
import { test } from '../../support/fake-machine.ts';

const AT = Date.UTC(2026, 2, 2, 9);

test('a running total counts once as it grows, with its requests and its sub-agents', async ({ machine }) => {
  const { id } = session(machine, { at: AT });
  expect((await machine.json('usage')).total).toMatchObject({ requests: 3, tokens: { input: 500, output: 30 } });

  const more = [said(AT + 1000, 'user', 'Go on'), said(AT + 2000, 'assistant', 'Done.', { modelId: 'gpt-5' })];
  const tokenUsage = { inputTokens: 600, outputTokens: 40 };
  session(machine, { id, at: AT, more, settings: { tokenUsage, inclusiveTokenUsage: { inputTokens: 1100 } } });
  session(machine, { at: AT, header: { callingSessionId: id } });
  expect((await machine.json('usage')).total).toMatchObject({ requests: 7, tokens: { input: 1100, output: 70 } });
  expect(Object.values(await machine.agentps('usage')).join()).toContain("droid records only a session's total");
  expect(await machine.json('list')).toMatchObject([{ session: id, git_branch: 'topic', title: 'Go on' }]);
});

test('an id that a script has chosen again gets neither the name nor the spending of the first', async ({
  machine,
}) => {
  session(machine, { id: 'nightly', at: AT });
  await machine.agentps('rename', 'nightly', 'Monday');
  await machine.agentps('delete', '-y', 'nightly');
  session(machine, { id: 'nightly', at: AT + 86_400_000 });
  expect(await machine.json('show', 'nightly')).toMatchObject({ title: 'Fix the build', tokens: { output: 30 } });
  expect((await machine.json('usage', '--all')).total.tokens.output).toBe(60);
});

test.for([
  [['exec', '-s', 'nightly', 'go'], 'nightly'],
  [['--resume', 'nightly'], 'nightly'],
  [['resume', 'nightly'], 'nightly'],
  [['exec', '-r', 'nightly', 'go'], null],
  [['--fork', 'nightly'], null],
])('droid %j has the session %s', async ([args, id], { machine }) => {
  const { cwd } = session(machine, { id: 'nightly', at: AT });
  machine.addProcess({ argv: ['droid', ...args], name: 'droid', cwd, env: machine.env });
  expect(await machine.json('list', '--live')).toMatchObject([{ session: id }]);
});
