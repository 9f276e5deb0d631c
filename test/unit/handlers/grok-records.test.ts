import { readFileSync, rmSync } from 'node:fs';
import { expect } from 'vitest';
import { grok } from '../../../handlers/grok/index.ts';
import { line, session, updates } from '../../support/agents/grok.ts';
import { test } from '../../support/fake-machine.ts';
import { readWith, storeOf } from '../../support/handler-reading.ts';
import { append, jsonLines } from '../../support/stores.ts';

const read = (machine, records) => readWith(grok, machine, session(machine, { records }));
const ended = (rawOutput) => ({ sessionUpdate: 'tool_call_update', toolCallId: 'one', status: 'completed', rawOutput });

test("in the chat, a bare prompt is typed, and Grok's own notes are not", async ({ machine }) => {
  const chat = session(machine);
  rmSync(chat.path);
  const records = [
    { type: 'user', content: '<user_info>Linux</user_info>' },
    { type: 'user', content: 'Count the ferries', prompt_index: 0 },
    { type: 'user', content: 'House rules', synthetic_reason: 'project_instructions' },
    { type: 'user', content: '<user_query>Only red ones</user_query>', synthetic_reason: 'interjection' },
    { type: 'tool_result', tool_call_id: 'one', content: 'exit: 2\nno such file' },
    { role: 'user', content: 'In the first format' },
  ];
  machine.write(`${chat.folder}/chat_history.jsonl`, jsonLines(records));
  const { summary, prompts, events } = await readWith(grok, machine, chat);
  expect(prompts).toEqual(['Count the ferries', 'Only red ones', 'In the first format']);
  expect(summary.title).toBe('In the first format');
  expect(events('result', 'unknown')).toMatchObject([{ failed: true }]);
});

test('a skill is the words that called it, and a command that exits with an error has failed', async ({ machine }) => {
  const content = { type: 'text', text: 'The whole skill', _meta: { displayText: '/ship to Oslo' } };
  const { prompts, events } = await read(machine, [
    { ...updates.prompt('', 1), content },
    ended({ type: 'Bash', exit_code: 2, output_for_prompt: 'no such file' }),
    ended({ type: 'Bash', exit_code: 0 }),
    ended({ type: 'GrepSearch', exit_code: 1 }),
    { sessionUpdate: 'dream' },
  ]);
  expect(prompts).toEqual(['Fix the build', '/ship to Oslo']);
  expect(events('result').slice(-3)).toMatchObject([
    { failed: true, text: 'no such file' },
    { failed: false },
    { failed: false },
  ]);
  expect(events('unknown')).toMatchObject([{ kind: 'dream' }]);
});

test("a turn's cost counts unless it is partial", async ({ machine }) => {
  const billed = { costUsdTicks: 25e8, modelCalls: 3 };
  const { events } = await read(machine, [
    updates.end('a', billed),
    updates.end('b', { ...billed, costIsPartial: true }),
  ]);
  expect(events('usage').slice(1)).toMatchObject([{ costUsd: 0.25, requests: 3 }, { costUsd: undefined }]);
});

test("the context is Grok's own last figure, and its side files tell the window and the origin", async ({
  machine,
}) => {
  const chat = session(machine);
  machine.write(`${chat.folder}/signals.json`, JSON.stringify({ contextTokensUsed: 700, contextWindowTokens: 2e5 }));
  machine.write(`${chat.folder}/prompt_context.json`, JSON.stringify({ is_non_interactive: true }));
  const after = async (...lines) => {
    append(chat.path, lines);
    return (await readWith(grok, machine, chat)).summary;
  };
  expect(await after()).toMatchObject({ contextTokens: 700, contextWindow: 2e5, origin: 'headless' });
  const measured = { params: { update: updates.reply('More'), _meta: { totalTokens: 9000 } } };
  expect(await after(measured, line(updates.end()))).toMatchObject({ contextTokens: 9000 });
  expect(await after(line({ sessionUpdate: 'compaction_checkpoint' }))).toMatchObject({ contextTokens: undefined });
  const compacted = line({ sessionUpdate: 'auto_compact_completed', tokens_after: 400 });
  expect(await after(compacted)).toMatchObject({ contextTokens: 400 });
});

test('compact cuts every copy of an output, and bytes stay bytes', async ({ machine }) => {
  const text = 'a line of the log\n'.repeat(2000);
  const chat = session(machine, { records: [ended({ output: [...Buffer.from(text)], output_for_prompt: text })] });
  expect(await machine.agentps('compact', '-y', '--min-size', '0', chat.id)).toMatchObject({ status: 0 });
  const { rawOutput } = JSON.parse(readFileSync(chat.path, 'utf8').trim().split('\n').at(-1)).params.update;
  for (const { length } of Object.values(rawOutput)) expect(length).toBeLessThan(text.length / 4);
  expect(Buffer.from(rawOutput.output).toString()).toMatch(/^a line of the log\n/);
});

test('only a history without a summary looks like a session', ({ machine }) => {
  const [whole, bare] = [session(machine), session(machine)];
  machine.write(`${whole.folder}/chat_history.jsonl`, '{}\n');
  rmSync(`${bare.folder}/summary.json`);
  expect(grok.lookalikes(storeOf(grok, machine))).toEqual([{ path: bare.path, why: 'has no summary.json beside it' }]);
});
