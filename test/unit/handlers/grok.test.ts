import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { act, contentsOf, did, skipped } from '../../support/actions.ts';
import { line, session, updates } from '../../support/agents/grok.ts';
import { test } from '../../support/fake-machine.ts';
import { installRecorder, startAgent } from '../../support/stand-ins.ts';
import { append, DAY, HOUR, jsonLines } from '../../support/stores.ts';

const iso = (time = Date.now()) => new Date(time).toISOString();

test('a rewind withdraws prompts, and a reply is one text however it arrived', async ({ machine }) => {
  const { prompt, reply } = updates;
  const records = [
    ...[prompt('Drop the tests', 1), prompt('Note: <user_query>All of them</user_query>'), reply('Dropped.')],
    { sessionUpdate: 'rewind_marker', target_prompt_index: 1 },
  ];
  const chat = session(machine, { records });
  expect(await machine.json('show', chat.id)).toMatchObject({ title: 'Fix the build', user_messages: 1 });

  append(
    chat.path,
    [prompt('Explain', 1), prompt('briefly', 1), reply('A mis')].map((update) => line(update)),
  );
  await machine.agentps('index');
  append(chat.path, [line(reply('spelling.'))]);
  expect(await machine.json('search', 'misspelling')).toMatchObject([{ session: chat.id, title: 'Explain briefly' }]);
});

test("a sub-agent's tokens count once, and it goes and returns with its parent", async ({ machine }) => {
  const [waited, background] = [1, 2].map(() =>
    session(machine, { cwd: 'src/other', summary: { session_kind: 'subagent' } }),
  );
  const spawn = ({ id }, turn) => ({ sessionUpdate: 'subagent_spawned', child_session_id: id, parent_prompt_id: turn });
  const records = [
    spawn(waited, 'a'),
    updates.end('a'),
    spawn(background, 'b'),
    updates.end('b', { usageIsIncomplete: true }),
  ];
  const parent = session(machine, { records });
  for (const { id } of [waited, background])
    machine.write(`${parent.folder}/subagents/${id}/meta.json`, JSON.stringify({ child_session_id: id }));
  expect((await machine.json('show', parent.id)).tokens).toMatchObject({ input: 40, output: 80 });

  const calls = installRecorder(machine, 'grok');
  const before = contentsOf(machine, '.grok');
  expect(await act(machine, 'delete', parent.id)).toEqual(did(parent));
  expect([contentsOf(machine, '.grok'), calls()]).toEqual([{}, []]);
  await machine.agentps('restore', parent.id);
  expect(contentsOf(machine, '.grok')).toEqual(before);
});

test('a session with no updates is read from what the model saw', async ({ machine }) => {
  const chat = session(machine);
  rmSync(chat.path);
  const said = (text, more) => ({ type: 'user', content: [{ text: `<user_query>${text}</user_query>` }], ...more });
  machine.write(
    `${chat.folder}/chat_history.jsonl`,
    jsonLines([said('Tidy up'), said('Go on', { synthetic_reason: 'retry' })]),
  );
  expect(await machine.json('show', chat.id)).toMatchObject({ title: 'Tidy up', user_messages: 1, session: chat.id });
});

test('the registry and open logs tie processes to sessions, and a stale entry does not', async ({ machine }) => {
  const [asking, second, stale, headless] = [1, 2, 3, 4].map(() => session(machine));
  const terminal = await startAgent(machine, 'grok');
  const run = await startAgent(machine, 'grok', { args: ['-p', 'login'], writes: [`${headless.folder}/events.jsonl`] });
  await startAgent(machine, 'agent');
  await startAgent(machine, 'node_modules/other-grok/grok');
  await startAgent(machine, 'grok', { args: ['agent', 'leader'] });
  const entry = ({ id }, at) => ({ session_id: id, pid: terminal.pid, opened_at: iso(at) });
  machine.write(
    '.grok/active_sessions.json',
    JSON.stringify([entry(asking), entry(second), entry(stale, Date.now() - HOUR)]),
  );
  const log = ({ folder }, at, ...types) =>
    append(
      `${folder}/events.jsonl`,
      types.map((type) => ({ ts: iso(at), type })),
    );
  log(asking, Date.now(), 'turn_started', 'permission_requested');
  log(second, Date.now() - HOUR, 'turn_started');
  log(headless, Date.now(), 'turn_started', 'permission_requested', 'permission_resolved');

  const rows = await machine.json('list', '--live');
  expect(Object.fromEntries(rows.map((row) => [row.session, [row.pid, row.match, row.status]]))).toEqual({
    [asking.id]: [terminal.pid, 'exact', 'blocked'],
    [second.id]: [terminal.pid, 'exact', 'idle'],
    [headless.id]: [run.pid, 'exact', 'working'],
  });
  expect(await act(machine, 'kill', asking.id)).toEqual(skipped(asking, 'shared_process'));
});

test("a copy is kept before resuming a session that Grok's sweep would take", async ({ machine }) => {
  const calls = installRecorder(machine, 'grok');
  const chat = session(machine, { at: Date.now() - 40 * DAY });
  machine.write('.grok/config.toml', '[storage]\ncleanup_ttl_days = 90\n');
  await machine.agentps('resume', chat.id);
  expect(await machine.json('trash')).toEqual([]);
  machine.write('.grok/config.toml', '');
  await machine.agentps('resume', chat.id);
  expect(await machine.json('trash')).toMatchObject([{ session: chat.id }]);
  expect(calls().at(-1).args).toEqual(['--resume', chat.id]);
});
