import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { gemini } from '../../../handlers/gemini/index.ts';
import { act } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { readWith } from '../../support/handler-reading.ts';
import { startAgent } from '../../support/stand-ins.ts';
import { geminiSession, HOUR } from '../../support/stores.ts';

const read = (machine, records) => readWith(gemini, machine, geminiSession(machine, { id: 'chosen', records }));
const FIRST = 'Fix the build';

test.for([
  ['[System: You returned an empty response.]', FIRST],
  ['System: Potential loop detected. Details: the same call.', FIRST],
  ['Please continue.', FIRST],
  ['<scratchpad>Notes</scratchpad>\n<state_snapshot>So far</state_snapshot>', FIRST],
  ["Here is the user's editor context as a JSON object.\n{}", FIRST],
  ['Please continue. And add a test', 'Please continue. And add a test'],
  ['<hook_context>On call: Ada</hook_context>\n\nRound up', 'Round up'],
  ['User steering update:\n<user_input>\nRound up\n</user_input>\nInternal instruction: go on', 'Round up'],
])('after the message %j, the last prompt is %j', async ([sent, words], { machine }) => {
  const { summary, prompts } = await read(machine, (make) => [make.user(sent)]);
  expect([summary.title, prompts.at(-1)]).toEqual([words, words]);
});

test('a nudge does not repeat its prompt, and a rewind to it withdraws what followed', async ({ machine }) => {
  const { prompts, events } = await read(machine, (make) => [
    make.user('Please continue.', { id: 'nudge', displayContent: [{ text: FIRST }] }),
    make.user('Drop the table'),
    { $rewindTo: 'nudge' },
  ]);
  expect([prompts, events('rewind')]).toEqual([[FIRST, 'Drop the table'], [{ type: 'rewind', prompts: 1 }]]);
});

test('a call has a result once it has ended', async ({ machine }) => {
  const toolCalls = ['success', 'cancelled', 'scheduled'].map((id) => ({ id, name: 'write_file', status: id }));
  const { events } = await read(machine, (make) => [make.reply('', { toolCalls })]);
  expect(events('result')).toMatchObject([
    { call: 'success', failed: false },
    { call: 'cancelled', failed: true },
  ]);
});

test('the context is the input of the last request, and unknown after a compaction', async ({ machine }) => {
  expect((await read(machine, [])).summary.contextTokens).toBe(500);
  const compacted = (make) => [make.user('<state_snapshot>'), make.reply('Got it.', { tokens: undefined })];
  expect((await read(machine, compacted)).summary.contextTokens).toBeUndefined();
});

test("a session in the project's log was typed in a terminal", async ({ machine }) => {
  expect((await read(machine, [])).summary.origin).toBeUndefined();
  const { path } = geminiSession(machine, { id: 'chosen' });
  machine.write(path.replace(/chats\/.*/, 'logs.json'), JSON.stringify([{ sessionId: 'chosen' }]));
  expect((await read(machine, [])).summary.origin).toBe('terminal');
});

test('a new kind of record is told', async ({ machine }) => {
  const { events } = await read(machine, (make) => [{ $set: {} }, { $move: {} }, make.user('', { type: 'novel' })]);
  expect(events('unknown').map(({ kind }) => kind)).toEqual(['$move', 'novel']);
});

test('any word is an id, and deleting `chats` spares the folder of that name', async ({ machine }) => {
  const ids = ['a', 'chats', '1-abc', 'nightly', 'nightly-run'];
  for (const id of ids) geminiSession(machine, { id });
  expect((await machine.ids()).sort()).toEqual(ids.toSorted());
  await act(machine, 'delete', 'chats');
  expect(await machine.ids()).toHaveLength(ids.length - 1);
});

test('one id in two projects is two sessions', async ({ machine }) => {
  const first = geminiSession(machine, { id: 'nightly', cwd: 'src/shop', at: Date.now() - HOUR });
  const second = geminiSession(machine, { id: 'nightly', cwd: 'src/till' });
  const { pid } = await startAgent(machine, 'gemini', { args: ['--resume', 'nightly'], cwd: second.cwd });
  expect(await machine.json('list')).toMatchObject([
    { session: 'nightly@till', cwd: second.cwd, pid },
    { session: 'nightly', cwd: first.cwd, live: false },
  ]);
  await act(machine, 'delete', 'nightly');
  expect([existsSync(first.path), existsSync(second.path)]).toEqual([false, true]);
});
