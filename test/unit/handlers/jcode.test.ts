import { utimesSync } from 'node:fs';
import { expect } from 'vitest';
import { act, contentsOf, did, skipped } from '../../support/actions.ts';
import { message, session } from '../../support/agents/jcode.ts';
import { test } from '../../support/fake-machine.ts';
import { startAgent } from '../../support/stand-ins.ts';

const pairings = async (machine) =>
  Object.fromEntries(
    (await machine.json('list', '--live')).map((row) => [
      row.session,
      [row.pids, row.daemon_pid, row.match, row.status],
    ]),
  );

test('the journal is read past a torn entry, and what it repeats counts once', async ({ machine }) => {
  const chat = session(machine);
  const entry = (append_messages) => JSON.stringify({ meta: { model: 'vendor/kimi-k2.5' }, append_messages });
  const torn = entry([message('user', 'Lost')]).slice(0, 70);
  machine.write(
    `.jcode/sessions/${chat.id}.journal.jsonl`,
    `${entry(chat.messages)}\n${torn}${entry([message('user', 'Go on')])}\n`,
  );
  expect(await machine.json('show', chat.id)).toMatchObject({
    title: 'Go on',
    model: 'kimi-k2.5',
    user_messages: 2,
    tokens: { output: 20 },
  });
});

test('delete takes side files and swarm workers, and leaves a fork', async ({ machine }) => {
  const id = 'session_owl_1_0123456789abcdef';
  session(machine, { fields: { parent_id: id } });
  const kept = contentsOf(machine, '.jcode');
  const chat = session(machine, { id });
  session(machine, { fields: { parent_id: id, title: 'Read it (@general swarm)' } });
  for (const path of [`sessions/${id}.bak`, `todos/${id}-plan.json`, `active_pids/${id}`])
    machine.write(`.jcode/${path}`, '1');
  expect(await act(machine, 'delete', id)).toEqual(did(chat));
  expect(contentsOf(machine, '.jcode')).toEqual(kept);
});

test('kill ends the client, and never the server', async ({ machine }) => {
  const server = await startAgent(machine, 'jcode', { args: ['--some-option', 'value', 'serve'] });
  const marked = await startAgent(machine, 'jcode');
  const alone = await startAgent(machine, 'jcode', { cwd: 'src/other' });
  const [first, unattended, crashed] = [1, 2, 3].map(() => session(machine, { at: Date.now() }));
  const other = session(machine, { cwd: 'src/other', at: Date.now() });
  for (const { id } of [first, unattended, crashed, other]) machine.write(`.jcode/active_pids/${id}`, `${server.pid}`);
  utimesSync(machine.path(`.jcode/active_pids/${crashed.id}`), 1, 1);
  machine.write(`.jcode/streaming_pids/${unattended.id}`, `${server.pid}`);
  machine.write(`.jcode/client_sessions/${marked.pid}`, first.id);

  expect(await pairings(machine)).toEqual({
    [first.id]: [[marked.pid], server.pid, 'exact', 'idle'],
    [other.id]: [[alone.pid], server.pid, 'inferred', 'idle'],
    [unattended.id]: [[], server.pid, 'exact', 'working'],
  });
  expect(await act(machine, 'kill', unattended.id)).toEqual(skipped(unattended, 'no_process'));
  expect(await act(machine, 'kill', first.id)).toEqual(did(first));
  expect([await machine.isAlive(marked.pid), await machine.isAlive(server.pid)]).toEqual([false, true]);
});

test('two clients in one directory are left unpaired', async ({ machine }) => {
  const server = await startAgent(machine, 'jcode', { args: ['serve'] });
  await Promise.all([1, 2].map(() => startAgent(machine, 'jcode')));
  for (const { id } of [1, 2].map(() => session(machine, { at: Date.now() })))
    machine.write(`.jcode/active_pids/${id}`, `${server.pid}`);
  const rows = await machine.json('list', '--live');
  expect(rows.filter(({ pid }) => pid).map((row) => row.session)).toEqual([null, null]);
});

test('nudges are no prompts, a bad exit is a failure, and each reply has the model of its time', async ({
  machine,
}) => {
  const at = Date.now() - 60_000;
  const nudges = [
    '[auto] Go on',
    '[NOTIFICATION]\nA peer wrote',
    'You have 2 incomplete todos. Or update the todo tool.',
  ];
  const messages = [
    message('user', 'Build it', at),
    message('assistant', 'Trying', at + 1),
    message('user', [{ type: 'tool_result', tool_use_id: 'a', content: 'no rule\n\nExit code: 2' }], at + 2),
    ...nudges.map((text) => message('user', text, at + 3)),
    message('assistant', 'Done', at + 9),
  ];
  const noted = (model, time) => ({ model, provider: 'Claude', captured_at: new Date(time).toISOString() });
  const env_snapshots = [noted('claude-haiku-4-5', at), noted('claude-sonnet-4-5', at + 5)];
  const { id } = session(machine, { fields: { messages, env_snapshots } });
  expect(await machine.json('show', id)).toMatchObject({ title: 'Build it', user_messages: 1 });
  expect(await machine.json('show', id, '--transcript')).toContainEqual(expect.objectContaining({ failed: true }));
  const { rows } = await machine.json('usage', '--by', 'model');
  expect(rows.map(({ key }) => key).sort()).toEqual(['claude-haiku-4-5', 'claude-sonnet-4-5']);
});
