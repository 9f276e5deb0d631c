import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { copilot } from '../../../handlers/copilot/index.ts';
import { act } from '../../support/actions.ts';
import { record, session } from '../../support/agents/copilot.ts';
import { test } from '../../support/fake-machine.ts';
import { readWith } from '../../support/handler-reading.ts';
import { jsonLines } from '../../support/stores.ts';

const read = (machine, records) => readWith(copilot, machine, session(machine, { records }));
const START = [record('session.start', { context: { cwd: '/shop' } }), record('user.message', { content: 'Hello' })];
const replies = (count) => Array.from({ length: count }, () => record('assistant.message', { content: 'Yes.' }));
const shutdown = (count, inputTokens, more) =>
  record('session.shutdown', { modelMetrics: { 'gpt-5': { requests: { count }, usage: { inputTokens }, ...more } } });

function early(machine, records, name = 'early/events.jsonl') {
  const path = machine.write(`.copilot/session-state/${name}`, jsonLines([...START, ...records]));
  return { id: 'early', path };
}

test.for([
  ['go on from the run before', 1, [3, 700], [[1, 200]]],
  ['are only repeated', 0, [2, 500], []],
  ['begin again, and are smaller', 1, [1, 200], [[1, 200]]],
  ['begin again, and are larger', 3, [3, 700], [[3, 700]]],
])('sums that %s count once', async ([, count, sums, added], { machine }) => {
  const records = [...replies(2), shutdown(2, 500), record('session.resume'), ...replies(count), shutdown(...sums)];
  const { events } = await readWith(copilot, machine, early(machine, records));
  expect(events('usage').map(({ requests, tokens }) => [requests, tokens.input])).toEqual([[2, 500], ...added]);
});

test('credits are a cost', async ({ machine }) => {
  const { events } = await readWith(copilot, machine, early(machine, [shutdown(1, 500, { totalNanoAiu: 25e9 })]));
  expect(events('usage')).toMatchObject([{ costUsd: 0.25 }]);
});

test("beside records of requests, a compaction's request counts and sums do not", async ({ machine }) => {
  const compaction = record('session.compaction_complete', { compactionTokensUsed: { inputTokens: 40 } });
  const { events } = await read(machine, [compaction, shutdown(2, 1140)]);
  expect(events('usage').map(({ tokens }) => tokens.input)).toEqual([100, 40]);
});

test("the context is the main conversation's, or what a compaction left", async ({ machine }) => {
  const request = (inputTokens, more, fields) =>
    record('session.usage_record', { usage: { inputTokens, maxPromptTokens: inputTokens * 10, ...more } }, fields);
  const turn = [request(900), request(5, {}, { agentId: 'helper' }), request(6, { interactionType: 'title' })];
  expect((await read(machine, turn)).summary).toMatchObject({ contextTokens: 900, contextWindow: 9000 });
  const left = { systemTokens: 30, conversationTokens: 20, toolDefinitionsTokens: 10 };
  expect((await read(machine, [...turn, record('session.compaction_complete', left)])).summary.contextTokens).toBe(60);
});

test.for([
  ['You are running in non-interactive mode.', 'headless'],
  ['You are an interactive tool.', 'terminal'],
])('%j tells the origin %s', async ([content, origin], { machine }) => {
  const { summary } = await readWith(copilot, machine, early(machine, [record('system.message', { content })]));
  expect(summary.origin).toBe(origin);
});

test("words added to a refusal are a prompt, and a skill's text is none", async ({ machine }) => {
  const { prompts, events } = await read(machine, [
    record('permission.completed', { result: { feedback: 'Use the copy' } }),
    record('user.message', { content: '<skill-context name="fix">Text</skill-context>' }),
    record('tool.execution_complete', { success: true, result: { content: 'No\n<exited with exit code 2>' } }),
    record('session.novel'),
  ]);
  expect(prompts).toEqual(['Fix the build', 'Use the copy']);
  expect(events('result', 'unknown').slice(-2)).toMatchObject([{ failed: true }, { kind: 'session.novel' }]);
});

test('a session in a single file is listed, and deleted without its neighbours', async ({ machine }) => {
  const { id, path } = early(machine, [], 'early.jsonl');
  const other = session(machine);
  expect(await machine.json('list', id)).toMatchObject([{ title: 'Hello', cwd: '/shop' }]);
  await act(machine, 'delete', id);
  expect([existsSync(path), await machine.ids()]).toEqual([false, [other.id]]);
});
