// How the last turn ended, for the agents that cannot be typed into.
import { expect } from 'vitest';
import * as amp from '../../support/agents/amp.ts';
import * as cursor from '../../support/agents/cursor.ts';
import * as grok from '../../support/agents/grok.ts';
import * as jcode from '../../support/agents/jcode.ts';
import { test } from '../../support/fake-machine.ts';
import { lastTurnOf } from '../../support/sights.ts';
import { writeDated } from '../../support/stores.ts';

const reply = (type) => ({ role: 'assistant', content: [{ type: 'text', text: 'Here' }], state: { type } });

function ampThread(machine, last) {
  const thread = amp.thread(machine);
  thread.messages.push(last);
  writeDated(machine, `.local/share/amp/threads/${thread.id}.json`, [thread], thread.created);
  return thread;
}

test.for([
  ['done', reply('complete')],
  ['interrupted', reply('cancelled')],
  ['failed', reply('error')],
  [null, reply('streaming')],
  ['interrupted', { role: 'user', content: [{ type: 'tool_result', run: { status: 'rejected-by-user' } }] }],
])('Amp: %s after %j', async ([end, last], { machine }) => {
  expect(await lastTurnOf(machine, ampThread(machine, last))).toBe(end);
});

test('Amp: unknown once the thread has gone on beyond its copy', async ({ machine }) => {
  const { id, created } = ampThread(machine, reply('complete'));
  amp.log(machine, { id, at: created + 5000 });
  expect(await lastTurnOf(machine, { id })).toBe(null);
});

test.for([
  ['done', 'success'],
  ['interrupted', 'aborted'],
  ['failed', 'error'],
])("Cursor: %s once a chat's transcript ends in %s", async ([end, status], { machine }) => {
  const chat = cursor.session(machine);
  const { path } = cursor.mirror(machine, { id: chat.id, ended: false });
  expect(await lastTurnOf(machine, chat)).toBe(null);
  machine.write(path, `${machine.read(path)}${JSON.stringify({ type: 'turn_ended', status })}\n`);
  expect(await lastTurnOf(machine, chat)).toBe(end);
});

test.for([
  ['done', 'completed'],
  ['interrupted', 'aborted'],
  [null, 'none'],
])("Cursor's editor: %s for the status %s", async ([end, status], { machine }) => {
  expect(await lastTurnOf(machine, cursor.editorChat(machine, { composer: { status } }))).toBe(end);
});

test.for([
  ['done', 'end_turn'],
  ['interrupted', 'cancelled'],
  ['failed', 'error'],
  [null, undefined],
])('Grok: %s when it stopped for %s', async ([end, stop_reason], { machine }) => {
  const { prompt, end: completed } = grok.updates;
  const records = [prompt('More', 1), ...(stop_reason ? [{ ...completed(), stop_reason }] : [])];
  expect(await lastTurnOf(machine, grok.session(machine, { records }))).toBe(end);
});

test.for([
  ['done', 'assistant', { Crashed: {} }],
  ['interrupted', 'user', { Crashed: {} }],
  ['failed', 'user', { Error: {} }],
  ['failed', 'user', 'RateLimited'],
  [null, 'user', 'Active'],
])('JCode: %s after a message of the %s, with the status %j', async ([end, role, status], { machine }) => {
  const fields = { status, messages: [jcode.message('user', 'Go'), jcode.message(role, 'Text')] };
  expect(await lastTurnOf(machine, jcode.session(machine, { fields }))).toBe(end);
});
