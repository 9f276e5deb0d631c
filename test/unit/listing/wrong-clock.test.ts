// Records that were written while the clock was behind do not make a session old.
import { describe, expect } from 'vitest';
import { session as cursorSession, editorChat } from '../../support/agents/cursor.ts';
import { test } from '../../support/fake-machine.ts';
import {
  append,
  claudeRecords,
  claudeSession,
  codexRecords,
  codexSession,
  DAY,
  insert,
  opencodeSession,
  withSqlite,
} from '../../support/stores.ts';

const NOW = Math.floor(Date.now() / 1000) * 1000;
const [BEGAN, USED] = [NOW - 300 * DAY, NOW - DAY];
const LONG = 'word '.repeat(8000);

/** Each writes a session, and returns a function that adds a turn at a time. */
const AGENTS = {
  claude(machine) {
    const session = claudeSession(machine, { at: BEGAN });
    return (at, text) => {
      const { user, reply } = claudeRecords({ ...session, at });
      append(session.path, [user(text), reply(text)]);
    };
  },
  codex(machine) {
    const { path, cwd } = codexSession(machine, { at: BEGAN, meta: { timestamp: new Date(BEGAN).toISOString() } });
    return (at, text) => {
      const { line, user, reply, event } = codexRecords({ at });
      append(path, [line('turn_context', { cwd, model: 'gpt-5' }), user(text), reply(text), event('task_complete')]);
    };
  },
  'opencode 1': (machine) => opencodeTurns(machine, 1),
  'opencode 2': (machine) => opencodeTurns(machine, 2),
};

function opencodeTurns(machine, generation) {
  const { id, path } = opencodeSession(machine, { at: BEGAN, generation, title: 'Named' });
  let seq = 2;
  return (at) =>
    withSqlite(path, (database) => {
      const data = JSON.stringify({ role: 'assistant', modelID: 'gpt-5', time: { created: at, completed: at } });
      const row = { id: `msg_${++seq}`, session_id: id, time_created: at, data };
      if (generation === 1) insert(database, 'message', row);
      else insert(database, 'session_message', { ...row, type: 'assistant', seq });
      database.prepare(`UPDATE ${generation === 1 ? 'session' : 'session_v2'} SET time_updated = ?`).run(at);
    });
}

const lastUsed = async (machine) => (await machine.json('list')).map(({ last_used }) => last_used * 1000);

describe.for(Object.keys(AGENTS))('%s', (name) => {
  test.for([
    ['a turn in 1970', [120_000], 'Short'],
    ['a long turn some months back', [NOW - 200 * DAY], LONG],
    ['a few turns some months back', [NOW - 200 * DAY, NOW - 199 * DAY, NOW - 198 * DAY], 'Short'],
    ['many long turns in 1970', [1000, 2000, 3000, 4000, 5000], LONG],
  ])('%s', async ([, times, text], { machine }) => {
    const addTurn = AGENTS[name](machine);
    for (const at of [USED, ...times]) addTurn(at, text);
    expect(await lastUsed(machine)).toEqual([USED]);
  });
});

test('opencode: a reply that was completed in 1970', async ({ machine }) => {
  opencodeSession(machine, { at: USED, title: 'Named', assistant: { time: { created: USED, completed: 120_000 } } });
  expect(await lastUsed(machine)).toEqual([USED]);
});

test('Cursor: a chat that was updated before it was made', async ({ machine }) => {
  cursorSession(machine, { at: 120_000, meta: { createdAt: USED } });
  editorChat(machine, { at: 120_000, composer: { createdAt: USED } });
  expect(await lastUsed(machine)).toEqual([USED, USED]);
});
