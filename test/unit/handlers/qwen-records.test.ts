import { expect } from 'vitest';
import { qwen } from '../../../handlers/qwen/index.ts';
import { qwenRecords, session } from '../../support/agents/qwen.ts';
import { test } from '../../support/fake-machine.ts';
import { readWith, storeOf } from '../../support/handler-reading.ts';
import { writeDated } from '../../support/stores.ts';

const read = (machine, records) => readWith(qwen, machine, session(machine, { records }));
const system = (make, subtype, systemPayload, more) => make.line('system', { subtype, systemPayload, ...more });
const command = (make, rawCommand, sentToModel) => [
  system(make, 'slash_command', { phase: 'invocation', rawCommand, sentToModel }),
  system(make, 'slash_command', { phase: 'result', rawCommand }),
];

test('a slash command is the prompt that it stands for, and one that sends nothing is none', async ({ machine }) => {
  const { summary, prompts } = await read(machine, (make) => [
    ...command(make, '/stats', false),
    make.user('Round up'),
    ...command(make, '/fix the totals', true),
    make.user('A long template about the totals'),
  ]);
  expect([summary.title, prompts]).toEqual(['/fix the totals', ['Fix the build', 'Round up', '/fix the totals']]);
});

test('a prompt that was withdrawn is no title, and leaves the context unknown', async ({ machine }) => {
  const { summary } = await read(machine, (make) => [
    make.user('Drop the table'),
    make.reply('Dropped.', { usageMetadata: { promptTokenCount: 900 } }),
    system(make, 'rewind', {}, { parentUuid: 'first' }),
  ]);
  expect(summary).toMatchObject({ title: 'Fix the build', contextTokens: undefined });
});

test("the context is the last reply's, or what a compaction left", async ({ machine }) => {
  const turn = (make) => [
    make.reply('Done.', { usageMetadata: { promptTokenCount: 900 }, contextWindowSize: 8000 }),
    make.telemetry('qwen-code.api_response', { input_token_count: 5, subagent_name: 'helper' }),
  ];
  expect((await read(machine, turn)).summary).toMatchObject({ contextTokens: 900, contextWindow: 8000 });
  const compacted = (make) => [...turn(make), system(make, 'chat_compression', { info: { newTokenCount: 70 } })];
  expect((await read(machine, compacted)).summary).toMatchObject({ contextTokens: 70, contextWindow: 8000 });
});

test.for([
  ['file_history_snapshot', '0.24.4', 'terminal'],
  ['attribution_snapshot', '0.24.4', 'headless'],
  ['attribution_snapshot', '0.9.0', undefined],
])('a first turn with %s in %s has the origin %s', async ([subtype, version, origin], { machine }) => {
  const make = qwenRecords({ id: 'one', cwd: '/shop' });
  const records = [make.user('Hello'), system(make, subtype), make.reply('Hello.', { version })];
  writeDated(machine, '.qwen/projects/-shop/chats/one.jsonl', records, Date.now());
  expect((await readWith(qwen, machine, { id: 'one' })).summary.origin).toBe(origin);
});

test('a request has its branch, and a new kind of record is told', async ({ machine }) => {
  const { events } = await read(machine, (make) => [system(make, 'novel')]);
  expect(events('usage', 'unknown')).toMatchObject([{ branch: 'main' }, { kind: 'novel' }]);
});

test('runtimeOutputDir is followed, and a relative one is told', async ({ machine }) => {
  const { id } = session(machine, { store: 'data' });
  const choose = (dir) => machine.write('.qwen/settings.json', `// Mine\n{"advanced": {"runtimeOutputDir": "${dir}"}}`);
  for (const dir of ['~/data', '$HOME/data']) {
    choose(dir);
    expect(await machine.ids()).toEqual([id]);
  }
  choose('.runs');
  expect(qwen.lookalikes(storeOf(qwen, machine))).toEqual([{ path: '.runs', why: expect.any(String) }]);
});
