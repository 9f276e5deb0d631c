import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { session } from '../support/agents/qwen.ts';
import { test } from '../support/machine.ts';
import { installRecorder, startAgent, startTicksOf } from '../support/stand-ins.ts';

test('a rewind withdraws turns, and a notification is no prompt', async ({ machine }) => {
  const { id } = session(machine, {
    records: (make) => [
      make.user('Drop the table'),
      make.reply('Dropped.'),
      make.user('And the index'),
      make.line('system', { subtype: 'rewind', parentUuid: 'first' }),
      make.user('Keep the table'),
      make.user('A task has finished', { subtype: 'notification', provenance: 'system' }),
    ],
  });
  expect(await machine.json('show', id)).toMatchObject({
    title: 'Keep the table',
    user_messages: 2,
    assistant_messages: 1,
  });
});

test('side files and archived chats are no rows, and delete takes what belongs to the session', async ({ machine }) => {
  const env = { QWEN_RUNTIME_DIR: machine.path('runtime') };
  const { id, path } = session(machine, { store: 'runtime' });
  session(machine, { store: 'runtime', chats: 'chats/archive' });
  const belongings = [
    machine.write(path.replace(/jsonl$/, 'ledger.jsonl'), '{}\n'),
    machine.write(path.replace(/chats\/.*/, `subagents/${id}/agent-one.jsonl`), '{}\n'),
    machine.write(`.qwen/file-history/${id}/backup`, ''),
  ];
  expect(await machine.ids({ env })).toEqual([id]);
  await machine.agentps('delete', '-y', id, { env });
  expect([path, ...belongings].filter(existsSync)).toEqual([]);
});

test('the registry counts only for the process that wrote it, and its token is never printed', async ({ machine }) => {
  const [open, stale, contained] = [session(machine), session(machine), session(machine, { cwd: 'src/box' })];
  const env = { QWEN_CODE_NO_RELAUNCH: 'true' };
  const { pid } = await startAgent(machine, 'qwen', { env });
  // Neither a subcommand nor a launcher is a row.
  await startAgent(machine, 'qwen', { args: ['mcp', 'list'], env });
  await startAgent(machine, 'qwen');
  const register = (name, { id }, fields) =>
    machine.write(`.qwen/sessions/${name}.json`, JSON.stringify({ pid, sessionId: id, ipcToken: 'hush', ...fields }));
  register(pid, open, { procStart: `boot:${await startTicksOf(machine, pid)}` });
  register(9998, stale, { procStart: 'boot:1' });
  register(9999, contained, { pidNs: 1 });

  const rows = await machine.json('list', '--live');
  expect(rows).toMatchObject([{ session: open.id, pid, match: 'exact', status: 'idle' }]);
  expect(JSON.stringify(rows)).not.toContain('hush');
  expect(await machine.json('delete', '-y', contained.cwd)).toMatchObject({ skipped: [{ code: 'other_namespace' }] });
});

test('resume replays the model, and makes a session ask that had to ask', async ({ machine }) => {
  const decided = (decision) => (make) => [make.telemetry('qwen-code.tool_call', { decision })];
  const free = session(machine, { records: decided('auto_accept') });
  const asking = session(machine, { records: decided('accept') });
  installRecorder(machine, 'qwen');
  const optionsFor = async ({ id }) => (await machine.json('resume', id)).argv.slice(3).join(' ');
  expect(await optionsFor(free)).toBe('-m qwen3-coder-plus');
  expect(await optionsFor(asking)).toBe('-m qwen3-coder-plus --approval-mode default');
});
