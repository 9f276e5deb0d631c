import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { append, claudeRecords, claudeSession, codexSession, DAY, HOUR, jsonLines } from '../../support/stores.ts';

async function requestsBy(machine, grouping, ...args) {
  const { rows } = await machine.json('usage', '--by', grouping, ...args);
  return Object.fromEntries(rows.map(({ key, requests }) => [key, requests]));
}

test('a request counts once across blocks, forks, copies and sub-agents, whichever file is read again', async ({
  machine,
}) => {
  const shared = ({ reply }) => ['One block', 'Another'].map((text) => reply(text, { message: { id: 'msg_shared' } }));
  const original = claudeSession(machine, { at: Date.now() - DAY, records: shared });
  const fork = claudeSession(machine, { records: shared });
  const make = claudeRecords(original);
  machine.write(
    original.path.replace('.jsonl', '/subagents/agent-a1.jsonl'),
    jsonLines([...shared(make), make.reply('Own')]),
  );
  expect(await requestsBy(machine, 'session')).toEqual({ [original.id]: 3, [fork.id]: 1 });

  append(fork.path, [claudeRecords(fork).reply('More')]);
  expect(await requestsBy(machine, 'session')).toEqual({ [original.id]: 3, [fork.id]: 2 });

  rmSync(original.path);
  expect(await requestsBy(machine, 'session')).toEqual({ [fork.id]: 3 });

  machine.write(fork.path.replace('/.claude/', '/spare/'), machine.read(fork.path));
  machine.write('.config/agentps/config.toml', '[[extra]]\nname = "spare"\nhandler = "claude"\ndir = "~/spare"');
  expect(await requestsBy(machine, 'model')).toEqual({ 'claude-sonnet-4-5': 3 });
});

test('periods are in local time, and time filters select requests', async ({ machine }) => {
  // In Kathmandu, Monday 1 June begins at 18:15 UTC.
  const later = (time) => ({ timestamp: `2026-05-31T${time}:00Z` });
  const records = ({ reply }) => [reply('Before', later('18:14')), reply('After', later('18:16'))];
  claudeSession(machine, { at: Date.parse('2026-05-31T10:00Z'), records });
  const local = { env: { TZ: 'Asia/Kathmandu' } };
  expect(await requestsBy(machine, 'day', local)).toEqual({ '2026-05-31': 2, '2026-06-01': 1 });
  expect(await requestsBy(machine, 'week', local)).toEqual({ '2026-05-25': 2, '2026-06-01': 1 });
  expect(await requestsBy(machine, 'month', '--since', '2026-06-01', local)).toEqual({ '2026-06': 1 });
});

test('an unknown model has tokens and no cost, and is named until the configuration prices it', async ({ machine }) => {
  claudeSession(machine, { model: 'homemade-1.5' });
  claudeSession(machine);
  expect(await machine.json('usage', '--by', 'model')).toMatchObject({
    rows: [{ cost_usd: 0.00057 }, { model: 'homemade-1.5', tokens: { output: 20 }, cost_usd: null }],
    total: { cost_usd: 0.00057, unpriced_models: ['homemade-1.5'] },
  });
  const piped = await machine.agentps('usage');
  expect(piped.stderr).toContain('No price for homemade-1.5');
  expect(piped.stdout).toMatch(/\ntotal .*\n$/);

  const prices = [
    '"homemade-1.5" = { input = 1000, output = 2000, cache_read = 100 }',
    'claude-sonnet-4-5 = { input = 0, output = 0 }',
  ];
  machine.write('.config/agentps/config.toml', `[prices]\n${prices.join('\n')}`);
  expect((await machine.json('usage')).total).toMatchObject({ cost_usd: 0.12, unpriced_models: [] });
});

test('--limits shows the newest reading of each window, with its age', async ({ machine }) => {
  const resets = Math.floor((Date.now() + DAY) / 1000);
  const reading = (age, used_percent) => {
    const rate_limits = {
      primary: { used_percent, window_minutes: 300, resets_at: resets - 90_000 },
      secondary: { used_percent: 7, window_minutes: 10_080, resets_at: resets },
    };
    codexSession(machine, { at: Date.now() - age, records: ({ event }) => [event('token_count', { rate_limits })] });
  };
  reading(2 * HOUR, 42);
  reading(3 * DAY, 99);
  expect(await machine.json('usage', '--limits')).toMatchObject([
    { agent: 'codex', window: 'primary', used_percent: 42, window_minutes: 300, age_seconds: expect.closeTo(7200, -3) },
    { window: 'secondary', used_percent: 7, resets_at: resets },
  ]);
  expect((await machine.agentps('usage', '--limits')).stdout).toMatch(/codex +5h\S* +42% +has reset since +2h\S* old/);
});
