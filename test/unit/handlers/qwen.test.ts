import { existsSync, renameSync } from 'node:fs';
import { expect } from 'vitest';
import { session } from '../../support/agents/qwen.ts';
import { test } from '../../support/fake-machine.ts';
import { installRecorder, startAgent, startTicksOf } from '../../support/stand-ins.ts';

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

test('resume replays the model, and plans unless the last turn was free to make changes', async ({ machine }) => {
  const call = (make, function_name, fields) => make.telemetry('qwen-code.tool_call', { function_name, ...fields });
  const edit = (make) => call(make, 'write_file', { success: true, decision: 'auto_accept' });
  const run = (make, command) => call(make, 'run_shell_command', { function_args: { command }, decision: 'accept' });
  const typed = (make, rawCommand) => make.line('system', { subtype: 'slash_command', systemPayload: { rawCommand } });
  const cases = [
    ['plan', () => []],
    ['default', (make) => [edit(make)]],
    ['default', (make) => [run(make, 'touch done')]],
    ['plan', (make) => [run(make, './report')]],
    ['plan', (make) => [call(make, 'write_file', { success: false })]],
    ['plan', (make) => [edit(make), make.user('Now only think'), make.reply('Thought.')]],
    ['plan', (make) => [edit(make), typed(make, '/approval-mode plan')]],
    ['plan', (make) => [edit(make), call(make, 'enter_plan_mode')]],
  ];
  installRecorder(machine, 'qwen');
  for (const [mode, records] of cases) {
    const { argv } = await machine.json('resume', session(machine, { records }).id);
    expect(argv.slice(3).join(' '), `${records}`).toBe(`-m qwen3-coder-plus --approval-mode ${mode}`);
  }
});

test.for(['a later record', 'its runtime file'])('%s tells where /cd took a session', async (sign, { machine }) => {
  const cwd = machine.mkdir('src/shop');
  const records = (make) => (sign === 'a later record' ? [make.user('Go on', { cwd })] : []);
  const { id, path } = session(machine, { cwd: 'src/scratch', records });
  const chats = `.qwen/projects/${cwd.replace(/[^a-zA-Z0-9]/g, '-')}/chats`;
  renameSync(path, `${machine.mkdir(chats)}/${id}.jsonl`);
  if (sign === 'its runtime file') machine.write(`${chats}/${id}.runtime.json`, JSON.stringify({ work_dir: cwd }));
  expect(await machine.json('list')).toMatchObject([{ session: id, cwd }]);
});
