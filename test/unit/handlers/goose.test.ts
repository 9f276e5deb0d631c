import { expect } from 'vitest';
import { act, did, rowsOf } from '../../support/actions.ts';
import { addMessages, session, text } from '../../support/agents/goose.ts';
import { test } from '../../support/fake-machine.ts';
import { jsonLines, withSqlite } from '../../support/stores.ts';

const [EARLY, LATE] = [Date.UTC(2026, 2, 2, 9), Date.UTC(2026, 2, 2, 15)];
const run = (path, sql) => withSqlite(path, (database) => database.exec(sql));
const REMOVE_ALL = 'DELETE FROM messages; DELETE FROM usage_ledger; DELETE FROM sessions';

test('a name, a pin, a summary and spending stay with a session whose id goes to another', async ({ machine }) => {
  const first = session(machine, { at: EARLY, prompt: 'Plant medlars', cwd: 'src/first' });
  await machine.agentps('rename', first.id, 'Orchard');
  await machine.agentps('pin', first.id);
  await machine.json('usage');
  run(first.path, REMOVE_ALL);
  session(machine, { at: LATE, prompt: 'Pick sloes', cwd: 'src/second' });

  const { stdout, stderr } = await machine.agentps('list', '--json');
  expect(JSON.parse(stdout)).toMatchObject([{ session: first.id, title: 'Pick sloes', pinned: false }]);
  expect(stderr).toContain('is gone from its store');
  expect((await machine.agentps('search', 'medlars')).stdout).toBe('');
  expect((await machine.json('show', first.id)).tokens.output).toBe(30);
  expect((await machine.json('usage', '--all', '--by', 'session')).rows).toHaveLength(2);

  await act(machine, 'delete', '--purge', first.id);
  expect(JSON.stringify(await machine.json('usage', '--all', '--by', 'session'))).toContain(first.id);
  expect(await act(machine, 'restore', first.id)).toEqual(did(first));
  expect(await machine.json('list')).toMatchObject([{ title: 'Orchard', pinned: true, cwd: first.cwd }]);
});

test('a restore leaves alone the session that has its id, and works once that is gone', async ({ machine }) => {
  const first = session(machine, { at: EARLY, prompt: 'Plant medlars' });
  const { done } = await machine.json('delete', '-y', first.id);
  session(machine, { at: LATE, prompt: 'Pick sloes' });
  const before = rowsOf(first.path);

  const refusal = await machine.agentps('restore', first.id);
  expect(refusal).toMatchObject({ status: 1, stderr: expect.stringContaining(`agentps restore ${done[0].trash_id}`) });
  expect(rowsOf(first.path)).toEqual(before);

  await act(machine, 'delete', first.id);
  expect(await act(machine, 'restore', done[0].trash_id)).toEqual(did(first));
  expect(await machine.json('list')).toMatchObject([{ title: 'Plant medlars' }]);
});

test("a sub-agent that was left behind is not given to a later session with its parent's id", async ({ machine }) => {
  const later = session(machine, { at: LATE });
  const row = { session_type: 'sub_agent', parent_session_id: later.id };
  session(machine, { id: '20260302_2', at: EARLY, row });
  session(machine, { id: '20260302_3', at: LATE, row });
  expect(await machine.ids()).toEqual([later.id]);
  expect((await machine.json('show', later.id)).tokens.output).toBe(60);
  await act(machine, 'delete', later.id);
  expect(rowsOf(later.path).sessions).toMatchObject([{ id: '20260302_2' }]);
});

test('rows that a compaction has rewritten are read again, and count once', async ({ machine }) => {
  const made = session(machine, { at: EARLY, prompt: 'Plant medlars' });
  expect(await machine.json('search', 'medlars')).toHaveLength(1);
  run(made.path, 'DELETE FROM messages');
  const [forUser, forModel] = [{ agentVisible: false }, { userVisible: false }];
  const rewritten = [
    ['user', text('Plant quinces'), forUser],
    ['assistant', text('Planted.'), forUser],
    ['user', text('A summary'), forModel],
    ['assistant', text('Your context was compacted.'), forModel],
    ['user', text('/compact'), forUser],
    ['assistant', text('Compaction complete'), forUser],
  ];
  addMessages(made, rewritten, EARLY);
  expect(await machine.json('search', 'quinces')).toMatchObject([{ title: 'Plant quinces', last_turn: 'done' }]);
  expect(await machine.json('show', made.id)).toMatchObject({
    user_messages: 1,
    assistant_messages: 1,
    tokens: { output: 30 },
  });
});

test('what was spent before Goose kept a ledger comes from its totals', async ({ machine }) => {
  const made = session(machine, { row: { accumulated_input_tokens: 1000, accumulated_output_tokens: 50 } });
  expect((await machine.json('show', made.id)).tokens).toMatchObject({ input: 800, output: 50, cache_read: 200 });
  const old = session(machine, {
    id: '20260302_2',
    row: { accumulated_input_tokens: 90, accumulated_output_tokens: 9 },
  });
  run(old.path, 'DROP TABLE usage_ledger');
  expect((await machine.json('show', old.id)).tokens).toMatchObject({ input: 90, output: 9 });
});

const start = (machine, args, fields) =>
  machine.addProcess({
    argv: ['goose', ...args],
    name: 'goose',
    cwd: machine.mkdir('src/app'),
    env: machine.env,
    ...fields,
  });

test('it has the session that began as it started, and the migration tool of that name is no agent', async ({
  machine,
}) => {
  const now = Date.now();
  session(machine, { at: now - 60_000 });
  const own = session(machine, { id: '20260302_2', at: now - 29_000, isEmpty: true });
  const { pid } = start(machine, ['session'], { started: now - 30_000 });
  start(machine, ['postgres', 'user=app', 'up']);
  start(machine, ['session', 'list']);
  expect(await machine.json('list', '--live')).toMatchObject([{ pid, session: own.id, status: 'idle' }]);
  addMessages(own, [['user', text('Go on')]]);
  expect(await machine.json('list', '--live')).toMatchObject([{ status: 'working' }]);
});

test('a server protects what was written since it started', async ({ machine }) => {
  const [old, recent] = [session(machine, { at: EARLY }), session(machine, { id: '20260302_2', at: Date.now() })];
  start(machine, ['acp'], { started: Date.now() - 30_000 });
  expect(await machine.agentps('delete', '-y', recent.id)).toMatchObject({ status: 1 });
  expect(await act(machine, 'delete', old.id)).toEqual(did(old));
});

test('it is followed to a session only where /new alone can have made that', async ({ machine }) => {
  const now = Date.now();
  const log = (name, time, fields) =>
    machine.write(`state/logs/cli/day/${name}.log`, jsonLines([{ timestamp: new Date(time).toISOString(), fields }]));
  const first = session(machine, { at: now - 59_000 });
  const own = log('own', now - 59_900, { message: 'Session started', session_type: 'new' });
  const typedIn = { terminalUse: { input: now, output: now } };
  const { pid } = start(machine, ['session'], { started: now - 60_000, writes: [own], ...typedIn });
  const paired = async () => (await machine.json('list', '--live')).find((row) => row.pid === pid).session;

  machine.write('state/history.txt', '/new\n');
  log('run', now - 20_500, { message: 'CLI command executed', command: 'run' });
  session(machine, { id: '20260302_2', at: now - 20_000 });
  expect(await paired()).toBe(first.id);
  const next = session(machine, { id: '20260302_3', at: now - 19_000, isEmpty: true });
  expect(await paired()).toBe(next.id);
  start(machine, ['session', '--resume'], { started: now - 40_000, ...typedIn });
  expect(await paired()).toBeNull();
});
