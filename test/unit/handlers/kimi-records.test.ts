import { dirname } from 'node:path';
import { expect } from 'vitest';
import { kimi } from '../../../handlers/kimi/index.ts';
import { session } from '../../support/agents/kimi.ts';
import { test } from '../../support/fake-machine.ts';
import { readWith, storeOf } from '../../support/handler-reading.ts';
import { jsonLines } from '../../support/stores.ts';

const read = (machine, records, state) => readWith(kimi, machine, session(machine, { records, state }));
const blocks = (...texts) => texts.map((text) => ({ type: 'text', text }));

test('a prompt is the words that were typed, however they were wrapped', async ({ machine }) => {
  const command = { kind: 'plugin_command', pluginId: 'ops', commandName: 'ship', commandArgs: 'to Oslo' };
  const said = (make, text) =>
    make.line('context.append_message', { message: { role: 'user', content: blocks(text) } });
  const { prompts } = await read(machine, (make) => [
    said(make, 'Fix the build'),
    said(make, 'Only in this form'),
    make.line('turn.prompt', { input: blocks('Long template'), origin: { ...command, trigger: 'user-slash' } }),
    make.line('turn.prompt', {
      input: blocks('Skill text', 'Tidy up'),
      origin: { kind: 'user', skillActivations: [{}] },
    }),
    make.line('permission.record_approval_result', { result: { decision: 'rejected', feedback: 'Use the copy' } }),
    make.line('turn.prompt', { input: blocks('Go on with the goal'), origin: { kind: 'system_trigger' } }),
  ]);
  expect(prompts).toEqual(['Fix the build', 'Only in this form', '/ops:ship to Oslo', 'Tidy up', 'Use the copy']);
});

test('/undo takes a turn back with all that was said during it', async ({ machine }) => {
  const { events } = await read(machine, (make) => [
    make.user('Drop the table'),
    make.line('turn.steer', { input: blocks('And the index'), origin: { kind: 'user', inTurn: true } }),
    make.line('context.undo', { count: 1 }),
    make.line('context.undo', { count: 1 }),
  ]);
  expect(events('rewind')).toMatchObject([{ prompts: 2 }, { prompts: 1 }]);
});

test.for([
  [[['token_counting.measured', { tokens: 3400 }]], 3400],
  [[['context.append_loop_event', { event: { type: 'step.end', usage: { inputOther: 90, output: 9 } } }]], 99],
  [[['token_counting.measured', { tokens: 3400 }], ['context.apply_compaction']], undefined],
  [[['context.apply_compaction'], ['token_counting.rebased', { tokens: 200 }]], 200],
])('the context after %j is %s', async ([lines, tokens], { machine }) => {
  const { summary } = await read(machine, (make) => lines.map((line) => make.line(...line)));
  expect(summary.contextTokens).toBe(tokens);
});

test('the origin, the provider and a new kind of record are told', async ({ machine }) => {
  const { summary, events } = await read(machine, (make) => [
    make.line('llm.request', { provider: 'openai', model: 'llama', modelAlias: 'ollama/small' }),
    make.line('usage.record', { usage: { output: 1 } }),
    make.line('context.append_loop_event', { event: { type: 'dream' } }),
  ]);
  expect(events('usage').at(-1)).toMatchObject({ model: 'llama', provider: 'ollama' });
  expect(events('unknown')).toMatchObject([{ kind: 'loop/dream' }]);
  expect(summary.origin).toBe('headless');
  expect((await read(machine, [], { lastPrompt: 'Fix the build' })).summary.origin).toBe('terminal');
});

test('an early session has its directory in its state, in the index or in its wire', async ({ machine }) => {
  const cwdOf = async (...args) => (await read(machine, ...args)).summary.cwd;
  const early = { cwd: undefined };
  expect(await cwdOf([], { ...early, workDir: '/src/state' })).toBe('/src/state');
  expect(await cwdOf((make) => [make.line('config.update', { cwd: '/src/wire' })], early)).toBe('/src/wire');
  const indexed = session(machine, { state: early });
  machine.write('.kimi-code/session_index.jsonl', jsonLines([{ sessionId: indexed.id, workDir: '/src/index' }]));
  expect((await readWith(kimi, machine, indexed)).summary.cwd).toBe('/src/index');
});

test("a stray wire and kimi-cli's sessions that were not imported look like sessions", ({ machine }) => {
  const { path } = session(machine, { id: 'ses_imported' });
  const stray = machine.write(`${dirname(path)}/../../../other/wire.jsonl`, '{}\n');
  const [, waiting] = ['imported', 'waiting'].map((id) =>
    machine.write(`.kimi/sessions/0a/${id}/context.jsonl`, '{}\n'),
  );
  expect(kimi.lookalikes(storeOf(kimi, machine))).toMatchObject([{ path: stray }, { path: waiting }]);
});
