// What a listing and a status line tell of the work: branch, context, cost and quota.
import { existsSync, rmSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { INDEX, repository } from '../../support/history.ts';
import { startClaude } from '../../support/stand-ins.ts';
import {
  append,
  claudeRecords,
  claudeSession,
  codexSession,
  DAY,
  geminiSession,
  HOUR,
  MINUTE,
} from '../../support/stores.ts';

const using =
  (input_tokens) =>
  ({ reply }) => [reply('Big', { message: { usage: { input_tokens, output_tokens: 0 } } })];
const lines = async (machine, ...args) => (await machine.agentps(...args)).stdout.trimEnd().split('\n');

test("a running session has its checkout's branch, and a past one the recorded branch", async ({ machine }) => {
  const shop = repository(machine, 'src/shop', { 'src/tax': 'tax' });
  const [past, live] = [1, 2].map(() => claudeSession(machine, { cwd: 'src/tax', branch: 'before' }));
  await startClaude(machine, live);
  expect(await lines(machine, 'list', '--columns', 'repo,branch', '--no-headers')).toEqual([
    `${shop}  tax`,
    `${shop}  before`,
  ]);
  expect(await machine.ids('--branch', 'before')).toEqual([past.id]);
  expect((await machine.agentps('list', '--branch', 'taxx')).stderr).toContain('on the branch "taxx"');
  expect((await machine.json('usage', '--by', 'repo')).rows).toMatchObject([{ repo: shop, requests: 2 }]);

  machine.write('src/shop/.git/worktrees/tax/HEAD', `${'a'.repeat(40)}\n`);
  expect((await machine.json('list', '--live'))[0].git_branch).toBe(null);
  rmSync(machine.path('src/shop/.git/worktrees/tax/HEAD'));
  expect((await machine.json('list', '--live'))[0].git_branch).toBe('before');
});

test('--origin tells headless runs from typed ones', async ({ machine }) => {
  const [typed, headless] = ['cli', 'exec'].map((source) => codexSession(machine, { meta: { source } }));
  expect([await machine.ids('--origin', 'typed'), await machine.ids('--origin', 'headless')]).toEqual([
    [typed.id],
    [headless.id],
  ]);
});

test('the window comes from the price list, and is unknown where that cannot be right', async ({ machine }) => {
  const full = claudeSession(machine, { records: using(180_000) });
  const over = geminiSession(machine, {
    records: ({ reply }) => [reply('Big', { tokens: { input: 5e6, output: 0 } })],
  });
  const unknown = claudeSession(machine, { model: 'claude-sonnet-99' });
  const windows = Object.fromEntries(
    (await machine.json('list')).map((row) => [row.session, [row.context_tokens, row.context_window]]),
  );
  expect(windows).toEqual({ [full.id]: [180_000, 200_000], [over.id]: [5e6, null], [unknown.id]: [350, null] });
  await startClaude(machine, full);
  expect((await machine.agentps('list', '--live')).stdout).toMatch(/CTX%.*\n.* !90% /);
});

test('cost is in a listing only when asked for, and orders it', async ({ machine }) => {
  const [dear, cheap] = [100_000, 0].map((size) => claudeSession(machine, { records: using(size) }));
  await startClaude(machine, cheap);
  expect((await machine.json('list')).map(({ cost_usd }) => cost_usd)).toEqual([null, null]);
  expect(existsSync(machine.path(INDEX))).toBe(false);
  expect((await machine.json('list', '--cost')).map(({ cost_usd }) => cost_usd)).toEqual([0.00057, 0.30057]);
  expect(await machine.ids('--sort', 'cost')).toEqual([dear.id, cheap.id]);
  expect(await lines(machine, 'list', '--columns', 'cost')).toEqual(['  COST', '<$0.01', ' $0.30']);
});

test('--format fills in keys, and --exit-code tells whether anything matched', async ({ machine }) => {
  const { id } = claudeSession(machine, { prompt: 'Use {braces}' });
  expect(await lines(machine, 'list', '--format', '{short_id}\\t{title} {{{pid}}} {cost_usd}')).toEqual([
    `${id.slice(0, 8)}\tUse {braces} {} 0.00057`,
  ]);
  expect(await machine.agentps('list', '--format', '{titel}')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('{title}'),
  });
  const statusOf = async (...args) => (await machine.agentps(...args, '--exit-code')).status;
  expect([
    await statusOf('list'),
    await statusOf('list', '--live'),
    await statusOf('search', 'braces'),
    await statusOf('search', 'brakes'),
  ]).toEqual([0, 1, 0, 1]);
});

test("today's spend counts deleted sessions and no earlier day, and builds no whole index", async ({ machine }) => {
  const spend = async () => (await lines(machine, 'status', '--format', '{cost_today}{cost_today?!}'))[0];
  expect(await spend()).toBe('$0.00');
  const old = claudeSession(machine, { at: Date.now() - 2 * DAY, records: using(100_000) });
  append(old.path, using(10_000)(claudeRecords(old)));
  const { id } = claudeSession(machine, { at: Date.now(), records: using(100_000) });
  expect(await spend()).toBe('$0.33!');
  await machine.agentps('delete', id, '--purge', '-y');
  expect(await spend()).toBe('$0.33!');
  expect(existsSync(machine.path(INDEX))).toBe(false);
});

test("statusline records Claude's quota and window, and an idle session does not set the quota back", async ({
  machine,
}) => {
  const session = claudeSession(machine);
  const resets_at = Math.floor((Date.now() + HOUR) / 1000);
  const tell = (session_id, used_percentage) => {
    const rate_limits = { five_hour: { used_percentage, resets_at }, seven_day: { used_percentage: 12, resets_at } };
    const context_window = {
      context_window_size: 1e6,
      current_usage: { input_tokens: 50_000, cache_read_input_tokens: 200_000 },
    };
    return machine.agentps('statusline', {
      input: JSON.stringify({ session_id, model: { id: 'claude-sonnet-4-5' }, rate_limits, context_window }),
    });
  };
  expect((await tell(session.id, 42.4)).stdout).toBe('claude-sonnet-4-5 | context 25% | 5h 42% 7d 12%\n');
  await tell('idle-one', 30);
  expect(await machine.json('usage', '--limits')).toMatchObject([
    {
      agent: 'claude',
      window: 'five_hour',
      used_percent: 42.4,
      window_minutes: 300,
      resets_at,
      age_seconds: expect.closeTo(0, -2),
    },
    { window: 'seven_day', used_percent: 12 },
  ]);
  expect(await machine.json('list')).toMatchObject([{ context_tokens: 250_000, context_window: 1e6 }]);
  expect(await lines(machine, 'status', '--format', '{quota}')).toEqual(['claude 5h 42% 7d 12%']);
  expect(await lines(machine, 'status', '--format', '[{quota}]', { clockShift: 2 * HOUR })).toEqual(['[]']);
  expect(await machine.agentps('statusline', { input: 'not JSON' })).toMatchObject({ status: 2 });
});

test('a block lasts five hours from the hour of its first request, and the current one has a pace', async ({
  machine,
}) => {
  const hour = Math.floor(Date.now() / HOUR) * HOUR;
  for (const at of [hour - 7 * HOUR + 50 * MINUTE, hour - 2 * HOUR - MINUTE, hour - 2 * HOUR])
    claudeSession(machine, { at });
  const { rows } = await machine.json('usage', '--by', 'block');
  expect(rows).toMatchObject([
    { start: (hour - 7 * HOUR) / 1000, requests: 2, active: false, cost_per_hour: null },
    { start: (hour - 2 * HOUR) / 1000, end: (hour + 3 * HOUR) / 1000, requests: 1, active: true },
  ]);
  expect(rows[1].cost_per_hour).toBeCloseTo((0.00057 * HOUR) / (Date.now() - hour + 2 * HOUR), 5);
  expect((await machine.json('usage', '--by', 'block', '--since', '4h')).rows[0]).toMatchObject({
    start: rows[0].start,
    requests: 1,
  });
});
