import { expect } from 'vitest';
import { act, did, rowsOf, skipped } from '../../support/actions.ts';
import { register, session } from '../../support/agents/crush.ts';
import { test } from '../../support/fake-machine.ts';
import { installRecorder, startAgent } from '../../support/stand-ins.ts';
import { jsonLines } from '../../support/stores.ts';

const startCrush = (machine, { path }, options) => startAgent(machine, 'crush', { reads: [path], ...options });

test('a shared database is read once, and a project that is gone is no error', async ({ machine }) => {
  const nested = session(machine);
  register(machine, 'src/app/lib', 'src/app/.crush');
  register(machine, 'src/deleted');
  register(machine, '/mnt/unplugged/project');
  const pooled = session(machine, { cwd: 'src/one', dataDir: 'pool', at: 1e12 });
  register(machine, 'src/two', 'pool');

  const { status, stdout, stderr } = await machine.agentps('--json');
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(JSON.parse(stdout)).toMatchObject([
    { session: nested.id, cwd: nested.cwd, title: 'Fix the build' },
    { session: pooled.id, cwd: null, last_used: 1e9 },
  ]);
});

test("a sub-agent's cost is in its parent's already, and it is deleted and restored with it", async ({ machine }) => {
  const parent = session(machine);
  session(machine, { id: 'message$$call', row: { parent_session_id: parent.id, cost: 0.1 } });
  const shown = await machine.json('show', parent.id);
  expect(shown).toMatchObject({ tokens: null, cost_usd: 0.25, user_messages: 1 });

  const before = rowsOf(parent.path);
  expect(await act(machine, 'delete', parent.id)).toEqual(did(parent));
  expect(rowsOf(parent.path)).toEqual({ sessions: [], messages: [] });
  expect(await act(machine, 'restore', parent.id)).toEqual(did(parent));
  expect(rowsOf(parent.path)).toEqual(before);
  expect(await machine.json('list')).toMatchObject([{ session: parent.id, last_used: shown.last_used }]);
});

test('resume names a data directory that is not the usual one, and an old Crush is refused', async ({ machine }) => {
  const usual = session(machine);
  const apart = session(machine, { cwd: 'src/apart', dataDir: 'data' });
  const calls = installRecorder(machine, 'crush', ({ env }) => ({ stdout: `crush version v${env.VERSION}` }));
  for (const { id } of [usual, apart]) await machine.agentps('resume', id, { env: { VERSION: '0.90.0' } });
  const refusal = await machine.agentps('resume', usual.id, { env: { VERSION: '0.46.1' } });

  expect(refusal).toMatchObject({ status: 1, stderr: expect.stringContaining('press Ctrl-S') });
  expect(calls().filter(({ args }) => args[0] !== '--version')).toMatchObject([
    { cwd: usual.cwd, args: ['--session', usual.id] },
    { cwd: apart.cwd, args: ['--session', apart.id, '--data-dir', machine.path('data')] },
  ]);
});

test('a terminal is paired only with the one session that can be its own', async ({ machine }) => {
  const older = session(machine);
  const { pid } = await startCrush(machine, older, { cwd: 'src/app/lib' });
  const live = () => machine.json('list', '--live');
  const at = Date.now() + 1000;
  const log = (...records) =>
    machine.write('src/app/.crush/logs/crush.log', jsonLines(records.map((record) => ({ time: at - 500, ...record }))));
  const start = { msg: 'Initializing MCP clients' };
  const run = [start, { msg: 'Created session for non-interactive run', session_id: session(machine, { at }).id }];

  log(start, ...run);
  expect(await live()).toMatchObject([{ pid, session: null }]);
  expect(await act(machine, 'delete', older.id)).toEqual(skipped(older, 'may_be_open'));

  const own = session(machine, { at });
  expect(await live()).toMatchObject([{ pid, session: own.id, match: 'inferred', status: 'idle' }]);

  // Another terminal came and went.
  log(start, ...run, start);
  expect(await live()).toMatchObject([{ pid, session: null }]);
});
