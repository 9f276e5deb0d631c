import { dirname } from 'node:path';
import { expect } from 'vitest';
import { act, contentsOf, did, skipped } from '../../support/actions.ts';
import { record, session } from '../../support/agents/copilot.ts';
import { test } from '../../support/fake-machine.ts';
import { startAgent } from '../../support/stand-ins.ts';
import { append, withSqlite } from '../../support/stores.ts';

const holdFile = (machine, { path }) => machine.write(`${dirname(path)}/inuse.1.hold`, '');

test('a name is read in each form that YAML gives it, and a launch without a prompt is no row', async ({ machine }) => {
  const titles = {
    "'It''s: done'": "It's: done",
    '|-\n  First line\n\n  cwd: /elsewhere': 'First line cwd: /elsewhere',
    '"Tab\\tand \\u00e9"': 'Tab and é',
    'Folded over\n  two lines': 'Folded over two lines',
    null: 'Fix the build',
  };
  const expected = Object.entries(titles).map(([name, title], n) => {
    const { id, cwd } = session(machine, { name, at: 1e12 - n });
    return { session: id, title, cwd, git_branch: 'main' };
  });
  machine.write('.copilot/session-state/unused/workspace.yaml', 'id: unused\n');
  expect(await machine.json('list')).toMatchObject(expected);
});

test("a sub-agent's tokens count, and only what a person typed is a prompt", async ({ machine }) => {
  const delegated = (type, data) => record(type, data, { agentId: 'helper' });
  const records = [
    record('user.message', { content: 'Carry on', isAutopilotContinuation: true }),
    record('user.message', { content: 'How to fold paper', source: 'skill-origami' }),
    delegated('user.message', { content: 'Look around' }),
    delegated('assistant.message', { model: 'small', content: 'Nothing there' }),
    delegated('session.usage_record', { usage: { model: 'small', inputTokens: 7, outputTokens: 3 } }),
  ];
  expect(await machine.json('show', session(machine, { records }).id)).toMatchObject({
    title: 'Fix the build',
    model: 'gpt-5',
    user_messages: 1,
    tokens: { input: 107, output: 53, cache_read: 1000 },
  });
});

test('only a descriptor or its own log pairs a process, and what it has loaded is kept', async ({ machine }) => {
  const [origin, fork, killed] = [0, 1, 2].map(() => session(machine));
  holdFile(machine, killed);
  const entry = `2026-01-02T03:04:05.000Z [INFO] Registering foreground session: ${fork.id}\n`;
  const log = machine.write('.copilot/logs/process-1-1.log', entry);
  const { pid } = await startAgent(machine, 'copilot', { reads: [holdFile(machine, origin), log] });
  await startAgent(machine, 'copilot', { args: ['svc', 'deploy'] });
  expect(await machine.json('list', '--live')).toMatchObject([
    { session: fork.id, pid, match: 'exact', status: 'idle' },
  ]);
  expect(await act(machine, 'delete', origin.id)).toEqual(skipped(origin, 'may_be_open'));
  expect(await act(machine, 'delete', killed.id)).toEqual(did(killed));

  const at = Date.now() + 1000;
  const toolRequests = [{ name: 'bash' }];
  append(origin.path, [
    record('assistant.message', { toolRequests }, { at }),
    record('assistant.turn_end', {}, { at }),
  ]);
  append(fork.path, [record('permission.requested', { requestId: 'one' }, { at, agentId: 'helper' })]);
  expect(await machine.json('list', '--live')).toMatchObject([
    { session: fork.id, pid, status: 'blocked' },
    { session: origin.id, pid, status: 'working' },
  ]);
});

test("delete takes a session's text out of Copilot's search index, and restore puts it back", async ({ machine }) => {
  const [doomed, other] = [0, 1].map(() => session(machine));
  const index = machine.path('.copilot/session-store.db');
  withSqlite(index, (database) => {
    database.exec(`CREATE TABLE sessions (id TEXT PRIMARY KEY);
      CREATE TABLE turns (id INTEGER PRIMARY KEY, session_id TEXT NOT NULL REFERENCES sessions (id));
      CREATE VIRTUAL TABLE search_index USING fts5(content, session_id UNINDEXED);
      INSERT INTO sessions VALUES ('${doomed.id}'), ('${other.id}');
      INSERT INTO turns (session_id) SELECT id FROM sessions;
      INSERT INTO search_index SELECT 'quince', id FROM sessions;`);
  });
  const sql = "SELECT session_id FROM search_index('quince') JOIN turns USING (session_id) ORDER BY 1";
  const found = () => withSqlite(index, (database) => database.prepare(sql).pluck().all());
  const indexed = () => withSqlite(index, (database) => database.prepare('SELECT * FROM search_index').all().length);
  const before = contentsOf(machine, '.copilot/session-state');

  expect(await act(machine, 'delete', doomed.id)).toEqual(did(doomed));
  expect([found(), indexed()]).toEqual([[other.id], 1]);
  expect(await act(machine, 'restore', doomed.id)).toEqual(did(doomed));
  expect(found()).toEqual([doomed.id, other.id].sort());
  expect(contentsOf(machine, '.copilot/session-state')).toEqual(before);
});
