import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { pi } from '../../../handlers/pi/index.ts';
import { session } from '../../support/agents/pi.ts';
import { test } from '../../support/fake-machine.ts';
import { readWith, storeOf } from '../../support/handler-reading.ts';

const read = (machine, records) => readWith(pi, machine, session(machine, { records }));
const answer = (make, fields) =>
  make.entry('message', { message: { role: 'assistant', content: [], model: 'auto', stopReason: 'stop', ...fields } });

test('a request has the model that answered, its provider and its cost', async ({ machine }) => {
  const usage = (total) => ({ input: 7, output: 1, cost: { total } });
  const { summary, events } = await read(machine, (make) => [
    answer(make, { provider: 'ollama', model: 'llama', usage: usage(0) }),
    answer(make, { provider: 'relay', responseModel: 'gpt-5-mini', usage: usage(0.5) }),
    make.entry('compaction', { usage: usage(0.25) }),
    make.entry('usage', { provider: 'anthropic', model: 'claude-haiku-4-5', usage: usage(0.125) }),
  ]);
  expect(summary.model).toBe('gpt-5-mini');
  expect(events('usage').slice(-4)).toMatchObject([
    { model: 'llama', provider: 'ollama', costUsd: undefined },
    { model: 'gpt-5-mini', provider: 'relay', costUsd: 0.5 },
    { model: 'gpt-5-mini', provider: 'relay', costUsd: 0.25 },
    { model: 'claude-haiku-4-5', provider: 'anthropic', costUsd: 0.125 },
  ]);
});

const larger = (make, fields) => answer(make, { usage: { totalTokens: 5000 }, ...fields });
const shell = (make, fields) =>
  make.entry('message', { message: { role: 'bashExecution', command: 'ls', output: 'a.txt\n', ...fields } });

test.for([
  ['the last reply, with its output', () => [], 1050],
  ['what came after it too', (make) => [make.user('x'.repeat(41)), shell(make)], 1050 + 11 + 2],
  ['no command that the model is not shown', (make) => [shell(make, { excludeFromContext: true })], 1050],
  ['no reply that failed', (make) => [larger(make, { stopReason: 'error' })], 1050],
  ['no side request', (make) => [make.entry('usage', { usage: { input: 9000 } })], 1050],
  ['nothing after a compaction', (make) => [make.entry('compaction', { usage: { input: 9000 } })], undefined],
  ['the first reply after one', (make) => [make.entry('compaction'), larger(make)], 5000],
])('the context counts %s', async ([, records, tokens], { machine }) => {
  expect((await read(machine, records)).summary.contextTokens).toBe(tokens);
});

test('a branch that /tree has left gives neither the title nor the context', async ({ machine }) => {
  const { summary } = await read(machine, (make) => [
    make.user('Drop the table'),
    larger(make),
    make.entry('branch_summary', { parentId: 'first', summary: 'Tried it' }),
  ]);
  expect(summary).toMatchObject({ title: 'Fix the build', contextTokens: 1052 });
});

test("a tool's own calls have their results, and a new kind of record is told of", async ({ machine }) => {
  const calls = ['ok', 'error'].map((status) => ({ id: status, name: 'write', arguments: { path: status }, status }));
  const { events } = await read(machine, (make) => [
    make.entry('message', { message: { role: 'toolResult', toolCallId: 'outer', nestedCalls: { calls } } }),
    make.entry('label'),
    make.entry('message', { message: { role: 'oracle' } }),
  ]);
  expect(events('tool', 'result').slice(-5, -1)).toMatchObject([
    { call: 'ok', activity: 'writing', paths: ['ok'] },
    { call: 'ok', failed: false },
    { call: 'error' },
    { call: 'error', failed: true },
  ]);
  expect(events('unknown')).toMatchObject([{ kind: 'message/oracle' }]);
});

test("a project's own sessionDir is found from the project, and from anywhere once it is trusted", async ({
  machine,
}) => {
  const earlier = session(machine);
  machine.write('src/app/.pi/settings.json', JSON.stringify({ sessionDir: '.pi/chats' }));
  const { id, cwd, path } = session(machine, { folder: 'src/app/.pi/chats' });
  expect(await machine.ids()).toEqual([earlier.id]);
  expect(await pi.lookalikes(storeOf(pi, machine))).toMatchObject([{ path }]);
  expect(await machine.ids({ cwd })).toEqual([id, earlier.id]);

  machine.write('.pi/agent/trust.json', JSON.stringify({ [cwd]: true }));
  expect(await machine.ids()).toEqual([id, earlier.id]);
  expect(await pi.lookalikes(storeOf(pi, machine))).toEqual([]);
  expect(await machine.agentps('delete', '-y', id)).toMatchObject({ status: 0 });
  expect(existsSync(path)).toBe(false);
  await machine.agentps('restore', id);
  expect(await machine.ids()).toEqual([id, earlier.id]);
});

test("a session in a project's own folder is outside the store, and is not rewritten", async ({ machine }) => {
  machine.write('src/app/.pi/settings.json', JSON.stringify({ sessionDir: '.pi/chats' }));
  machine.mkdir('.pi/agent');
  const output = (make) => make.entry('message', { message: { role: 'bashExecution', output: 'line\n'.repeat(2e4) } });
  const { id, cwd, path } = session(machine, { folder: 'src/app/.pi/chats', records: (make) => [output(make)] });
  const before = machine.read(path);
  const refusal = { status: 1, stderr: expect.stringContaining('outside') };
  expect(await machine.agentps('compact', '-y', '--min-size', '0', id, { cwd })).toMatchObject(refusal);
  const { stdout, stderr } = await machine.agentps('mv', '-y', cwd, machine.mkdir('src/other'), { cwd });
  expect([stdout + stderr, machine.read(path)]).toEqual([expect.stringContaining('own sessionDir'), before]);
});

test('a relative sessionDir is looked for in each project that has had a session', async ({ machine }) => {
  const earlier = session(machine);
  const settings = machine.write('.pi/agent/settings.json', JSON.stringify({ sessionDir: '.chats' }));
  const later = session(machine, { folder: 'src/app/.chats' });
  const nested = session(machine, { folder: '.pi/agent/sessions/--app--/run-1' });
  expect(await machine.ids()).toEqual([later.id, earlier.id]);
  expect(await pi.lookalikes(storeOf(pi, machine))).toMatchObject([{ path: nested.path }, { path: settings }]);
});
