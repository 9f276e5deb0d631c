import { expect } from 'vitest';
import { kimiRecords, session } from '../../support/agents/kimi.ts';
import { test } from '../../support/fake-machine.ts';
import { installRecorder, startAgent } from '../../support/stand-ins.ts';
import { append } from '../../support/stores.ts';

const startKimi = (machine) => startAgent(machine, 'kimi', { title: 'kimi-code' });

test('undone turns and injected text are no part of the conversation, and an archived session is no row', async ({
  machine,
}) => {
  const injected = { role: 'user', content: [{ type: 'text', text: 'A reminder' }], origin: { kind: 'injection' } };
  const { id } = session(machine, {
    records: (make) => [
      make.user('Drop the table'),
      make.reply('Dropped.'),
      make.line('context.undo', { count: 1 }),
      make.line('context.undone', { turns: 1 }),
      make.user('Keep the table'),
      make.line('context.append_message', { message: injected }),
    ],
  });
  session(machine, { state: { archived: true } });
  expect(await machine.ids()).toEqual([id]);
  expect(await machine.json('show', id)).toMatchObject({
    title: 'Keep the table',
    model: 'kimi-k2.5',
    user_messages: 2,
    assistant_messages: 1,
  });
});

test('a lone process gets the one session whose turn it is running, and its status', async ({ machine }) => {
  const older = session(machine, { state: { lastPrompt: 'Fix the build' } });
  const { pid } = await startKimi(machine);
  // What `kimi -p` leaves.
  session(machine, { at: Date.now() });
  expect(await machine.json('list', '--live')).toMatchObject([{ pid, session: null }]);

  const make = kimiRecords();
  const asking = make.line('interaction.request', { id: 'one', kind: 'approval', request: { action: 'Running: ls' } });
  const steps = [
    [[make.user('List it'), asking], 'blocked'],
    [[make.line('interaction.resolved', { id: 'one' })], 'working'],
  ];
  for (const [records, status] of steps) {
    append(older.path, records);
    expect(await machine.json('list', '--live')).toMatchObject([{ pid, session: older.id, match: 'inferred', status }]);
  }

  // Another process could have run a turn that has ended, and this one has no terminal to show otherwise.
  append(older.path, [make.line('turn.ended')]);
  expect(await machine.json('list', '--live')).toMatchObject([{ pid, session: null }]);

  await startKimi(machine);
  append(older.path, [kimiRecords().user('Once more')]);
  expect(await machine.ids('--live')).toEqual([null, null]);
});

test('resume says when the session never asks, and a handoff to Kimi is refused', async ({ machine }) => {
  const { id } = session(machine, { records: (make) => [make.line('permission.set_mode', { mode: 'auto' })] });
  const calls = installRecorder(machine, 'kimi');
  expect(await machine.agentps('resume', id)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('Never Ask'),
  });
  expect(await machine.agentps('handoff', id, '--to', 'kimi')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('takes no first prompt'),
  });
  expect(calls()).toMatchObject([{ args: ['--session', id] }]);
});

test("a sub-agent's question from an earlier turn is not what it waits for", async ({ machine }) => {
  const { id, path } = session(machine, { state: { lastPrompt: 'Fix the build' } });
  await startKimi(machine);
  const at = Date.now();
  const ask = (at, action) => kimiRecords({ at }).line('interaction.request', { id: action, request: { action } });
  const delegated = machine.write(path.replace('/main/', '/agent-0/'), '');
  append(delegated, [ask(at, 'Running: old')]);
  append(path, [kimiRecords({ at: at + 10 }).user('Never mind')]);
  expect(await machine.json('show', id)).toMatchObject({ status: 'working', waiting_for: null });
  append(delegated, [ask(at + 20, 'Running: new')]);
  expect(await machine.json('show', id)).toMatchObject({ status: 'blocked', waiting_for: 'Running: new' });
});
