import { expect } from 'vitest';
import { opencode } from '../../../handlers/opencode/index.ts';
import { act, contentsOf, did } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { readWith, storeOf } from '../../support/handler-reading.ts';
import { installRecorder } from '../../support/stand-ins.ts';
import { HOUR, insert, opencodeSession, withSqlite, writeDated } from '../../support/stores.ts';

const STORAGE = '.local/share/opencode/storage';
const text = (text, fields) => ({ type: 'text', text, ...fields });
const user = (...parts) => ({ role: 'user', parts });
const assistant = (input, fields) => ({ role: 'assistant', modelID: 'gpt-5', tokens: { input, output: 5 }, ...fields });

/** A session of 1.1. Its messages have the ids msg_0, msg_1 and so on. */
function inFiles(machine, messages, { id = 'ses_inFiles0123', ...about } = {}) {
  const at = Date.now() - HOUR;
  const write = (path, record) => writeDated(machine, `${STORAGE}/${path}.json`, [record], at);
  const time = { created: at, updated: at };
  write(`session/global/${id}`, { id, directory: machine.mkdir('src/app'), version: '1.1.65', time, ...about });
  for (const [n, { parts = [], ...message }] of messages.entries()) {
    write(`message/${id}/msg_${n}`, { time: { created: at + n, completed: at + n }, ...message });
    for (const [m, part] of parts.entries()) write(`part/msg_${n}/prt_${m}`, { id: `prt_${m}`, ...part });
  }
  return { id };
}

const read = (machine, ...session) => readWith(opencode, machine, inFiles(machine, ...session));

test('a session in JSON files is listed, searched, deleted and restored', async ({ machine }) => {
  const chat = inFiles(machine, [user(text('Count the ferries')), assistant(100, { parts: [text('Nine.')] })]);
  expect(await machine.json('search', 'nine')).toMatchObject([{ session: chat.id, title: 'Count the ferries' }]);
  const before = contentsOf(machine, STORAGE);
  expect(await act(machine, 'delete', chat.id)).toEqual(did(chat));
  expect(contentsOf(machine, STORAGE)).toEqual({});
  await machine.agentps('restore', chat.id);
  expect(contentsOf(machine, STORAGE)).toEqual(before);

  installRecorder(machine, 'opencode', () => ({ stdout: '2.2.5' }));
  expect(await machine.agentps('resume', chat.id)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching('handoff'),
  });
});

test('the files that a migration left are not counted again, and do not bring a session back', async ({ machine }) => {
  const [kept, deleted] = [opencodeSession(machine), opencodeSession(machine)];
  for (const { id } of [kept, deleted]) inFiles(machine, [], { id });
  expect(await machine.ids()).toEqual([deleted.id, kept.id]);
  expect(await act(machine, 'delete', deleted.id)).toEqual(did(deleted));
  expect(await machine.ids()).toEqual([kept.id]);

  // 2.x deletes a session from its own tables alone.
  const later = opencodeSession(machine, { generation: 2 });
  expect(await machine.ids()).toEqual([later.id]);
});

test.for([1, 2])('%i.x: /undo withdraws its turn, which is still billed', async (generation, { machine }) => {
  const chat = opencodeSession(machine, { generation });
  withSqlite(chat.path, (database) => {
    const time_created = Date.now();
    const add = (table, fields, data) =>
      insert(database, table, { session_id: chat.id, time_created, ...fields, data: JSON.stringify(data) });
    if (generation === 1) {
      add('message', { id: 'msg_3' }, { role: 'user' });
      add('part', { id: 'prt_3', message_id: 'msg_3' }, text('Drop the table'));
      add('message', { id: 'msg_4' }, assistant(5000));
    } else {
      add('session_message', { id: 'msg_3', type: 'user', seq: 3 }, { text: 'Drop the table' });
      add('session_message', { id: 'msg_4', type: 'assistant', seq: 4 }, assistant(5000));
    }
    const table = generation === 1 ? 'session' : 'session_v2';
    database.exec(`ALTER TABLE ${table} ADD revert TEXT; UPDATE ${table} SET revert = '{"messageID":"msg_3"}'`);
  });
  const shown = await machine.json('show', chat.id);
  expect(shown).toMatchObject({ title: 'Fix the build', user_messages: 1, tokens: { input: 5100 } });
  expect((await machine.agentps('handoff', chat.id)).stdout).not.toContain('Drop the table');
  expect((await readWith(opencode, machine, chat)).summary.contextTokens).toBe(1123);
});

test('a prompt is the words that were typed, those that came with a refusal too', async ({ machine }) => {
  const skill =
    'Long text\n\nBase directory for this skill: /skills/ship\nRelative paths in this skill are in this base directory.';
  const refused = (error) => ({ type: 'tool', tool: 'write', callID: 'one', state: { status: 'error', error } });
  const parts = [
    refused('The user rejected permission to use this specific tool call with the following feedback: Use the copy'),
    refused({ type: 'permission.rejected', message: 'Not that file' }),
    refused({ type: 'permission.rejected', message: 'Permission denied: edit' }),
    { type: 'dream' },
  ];
  const { prompts, events } = await read(machine, [
    user(text(`${skill}\n\nto Oslo`), text('A notice', { ignored: true })),
    assistant(1, { parts }),
    user(text('Continue if you have next steps', { synthetic: true })),
  ]);
  expect(prompts).toEqual(['/ship to Oslo', 'Use the copy', 'Not that file']);
  expect(events('result').map(({ failed }) => failed)).toEqual([true, true, true]);
  expect(events('unknown')).toMatchObject([{ kind: 'part/dream' }]);
});

test('each step is a request, with its own cost and the model that a router chose', async ({ machine }) => {
  const step = (input, fields) => ({ type: 'step-finish', tokens: { input }, ...fields });
  const parts = [step(10, { cost: 0.25 }), step(20, { cost: 0, model: { modelID: 'glm-5' } })];
  const { events } = await read(machine, [assistant(20, { providerID: 'relay', cost: 9, parts })]);
  expect(events('usage')).toMatchObject([
    { model: 'gpt-5', provider: 'relay', tokens: { input: 10 }, costUsd: 0.25 },
    { model: 'glm-5', provider: 'relay', tokens: { input: 20 }, costUsd: undefined },
  ]);
});

test.for([
  [[assistant(100), assistant(0, { tokens: {} })], 105],
  [[assistant(100), assistant(200, { summary: true })], undefined],
  [[assistant(200, { summary: true }), assistant(30), user(text('More'))], 35],
])('the context after %j is %s', async ([messages, tokens], { machine }) => {
  expect((await read(machine, messages)).summary.contextTokens).toBe(tokens);
});

test('a run is told from a typed session', async ({ machine }) => {
  const originOf = async (options) =>
    (await readWith(opencode, machine, opencodeSession(machine, options))).summary.origin;
  withSqlite(opencodeSession(machine).path, (database) => database.exec('ALTER TABLE session ADD permission TEXT'));
  const permission = JSON.stringify([{ permission: 'question', pattern: '*', action: 'deny' }]);
  expect(await originOf({ row: { permission } })).toBe('headless');
  expect(await originOf({})).toBe('terminal');
  expect(await originOf({ title: 'Ferries (fork #1)' })).toBeUndefined();
  expect(await originOf({ generation: 2, prompt: '"Fix the build"' })).toBe('headless');
  expect(await originOf({ generation: 2 })).toBeUndefined();
});

test('a session file in an unknown place, and a database under another name, look like sessions', ({ machine }) => {
  inFiles(machine, []);
  const paths = ['storage/session/ses_stray.json', 'opencode.old.db'].map((name) =>
    machine.write(`.local/share/opencode/${name}`, '{}'),
  );
  expect(opencode.lookalikes(storeOf(opencode, machine)).map(({ path }) => path)).toEqual(paths);
});
