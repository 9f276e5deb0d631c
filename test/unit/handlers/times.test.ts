// Neither a wrong clock nor a file's own time says when a session was used.
import { expect } from 'vitest';
import { log } from '../../support/agents/amp.ts';
import { record } from '../../support/agents/copilot.ts';
import { line, updates } from '../../support/agents/grok.ts';
import { FIXTURES } from '../../support/agents/index.ts';
import { message } from '../../support/agents/jcode.ts';
import { kimiRecords } from '../../support/agents/kimi.ts';
import { piRecords } from '../../support/agents/pi.ts';
import { qwenRecords } from '../../support/agents/qwen.ts';
import { test } from '../../support/fake-machine.ts';
import { startAgent } from '../../support/stand-ins.ts';
import { append, DAY, geminiRecords, HOUR, insert, withSqlite } from '../../support/stores.ts';

const turnBy = (builders) => (session, at) => {
  const make = builders({ ...session, at });
  append(session.path, [make.user('Back again'), make.reply('Welcome.')]);
};
const editJson = (machine, path, edit) => machine.write(path, JSON.stringify(edit(JSON.parse(machine.read(path)))));

/** Each adds a turn with this date. */
const ADD_TURN = {
  gemini: turnBy(geminiRecords),
  qwen: turnBy(qwenRecords),
  pi: turnBy(piRecords),
  kimi: turnBy(kimiRecords),
  copilot: ({ path }, at) =>
    append(path, [
      record('user.message', { content: 'Back again' }, { at }),
      record('assistant.message', { model: 'gpt-5', content: 'Welcome.' }, { at }),
    ]),
  crush: ({ id, path }, at) =>
    withSqlite(path, (database) => {
      const parts = JSON.stringify([{ type: 'text', data: { text: 'Back again' } }]);
      const fields = { role: 'user', parts, model: 'gpt-5', created_at: at / 1000, updated_at: at / 1000 };
      insert(database, 'messages', { id: crypto.randomUUID(), session_id: id, ...fields });
    }),
  amp: ({ id, path }, at, machine) => {
    log(machine, { id, at });
    const prompt = { role: 'user', content: [{ type: 'text', text: 'Back again' }], meta: { sentAt: at } };
    editJson(machine, path, (thread) => ({ ...thread, messages: [...thread.messages, prompt] }));
  },
  grok: ({ path, folder }, at, machine) => {
    append(path, [line(updates.prompt('Back again', 1), at), line(updates.reply('Welcome.'), at)]);
    editJson(machine, `${folder}/summary.json`, (about) => ({ ...about, last_active_at: new Date(at).toISOString() }));
  },
  jcode: ({ path }, at, machine) =>
    editJson(machine, path, (chat) => ({ ...chat, messages: [...chat.messages, message('user', 'Back again', at)] })),
};

test.for(Object.keys(ADD_TURN))('%s: turns that are dated too early do not make it old', async (name, { machine }) => {
  const at = Math.floor((Date.now() - HOUR) / 1000) * 1000;
  const sessions = [120_000, at - 200 * DAY].map((wrong) => {
    const session = FIXTURES[name](machine, { at });
    for (let turn = 0; turn < 10; turn++) ADD_TURN[name](session, wrong, machine);
    return session;
  });
  expect(await machine.json('list')).toMatchObject(sessions.map(() => ({ last_used: at / 1000 })));
});

test.for([
  ['gemini', { records: (make) => [make.user('More'), { $set: { sessionId: 'resumed' } }] }, ['--resume']],
  ['kimi', { state: { lastPrompt: 'Fix the build' } }],
  ['pi', { records: (make) => [make.user('More')] }],
  ['qwen', {}, ['-p', 'Hello']],
  ['crush', {}],
  ['jcode', {}],
  ['amp', {}],
  ['grok', {}],
  ['copilot', {}],
])('a fresh %s is not given an old session that was just restored', async ([name, options, args], { machine }) => {
  const { id } = FIXTURES[name](machine, { at: Date.now() - 90 * DAY, ...options });
  expect(await machine.agentps('delete', '-y', id)).toMatchObject({ status: 0 });
  const { pid } = await startAgent(machine, name, { args, env: { QWEN_CODE_NO_RELAUNCH: 'true' } });
  expect(await machine.agentps('restore', id)).toMatchObject({ status: 0 });
  expect(await machine.json('list', '--live')).toMatchObject([{ pid, session: null }]);
});
