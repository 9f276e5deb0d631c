import { readFileSync, rmSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import {
  append,
  claudeRecords,
  claudeSession,
  codexSession,
  DAY,
  opencodeSession,
  withSqlite,
} from '../../support/stores.ts';

const LEDGER = '.local/share/agentps/ledger.sqlite';
const dropCache = (machine) => rmSync(machine.path('.cache/agentps'), { recursive: true, force: true });

/** How many requests plain `usage` counts, how many it says are deleted, and how many `--all` counts. */
async function counts(machine, ...args) {
  const [plain, all] = [await machine.json('usage', ...args), await machine.json('usage', '--all', ...args)];
  return [plain.total.requests, plain.deleted.requests, all.total.requests];
}

test('a request counts once under --all, whether its session is trashed, restored or purged', async ({ machine }) => {
  const { id } = claudeSession(machine, { records: ({ reply }) => [reply('More')] });
  claudeSession(machine);
  for (const [command, expected] of [
    [
      ['delete', id, '-y'],
      [1, 2, 3],
    ],
    [
      ['restore', id],
      [3, 0, 3],
    ],
    [
      ['delete', id, '--purge', '-y'],
      [1, 2, 3],
    ],
  ]) {
    await machine.agentps(...command);
    expect(await counts(machine)).toEqual(expected);
    dropCache(machine);
    expect(await counts(machine)).toEqual(expected);
  }
  expect((await machine.agentps('usage')).stderr).toMatch(/Deleted sessions spent \S+ more: add --all/);
});

test('a session that its agent swept keeps its place, and a fork that stays counts what they share', async ({
  machine,
}) => {
  const shared = ({ reply }) => [reply('Shared', { message: { id: 'msg_shared' } })];
  const swept = claudeSession(machine, { at: Date.now() - 40 * DAY, cwd: 'src/old', branch: 'fix', records: shared });
  claudeSession(machine, { records: shared });
  await machine.json('index');
  rmSync(swept.path);
  expect(await counts(machine)).toEqual([2, 1, 3]);
  expect(await counts(machine, '--since', '7d')).toEqual([2, 0, 2]);
  expect(await counts(machine, '--agent', 'codex')).toEqual([0, 0, 0]);
  expect(await machine.json('usage', '--all', '--by', 'branch', '--cwd', swept.cwd)).toMatchObject({
    rows: [{ branch: 'fix', requests: 1 }],
  });
  expect(await machine.agentps('usage', '--all', swept.id.slice(0, 8))).toMatchObject({ status: 0 });
  expect(await machine.agentps('usage', swept.id.slice(0, 8))).toMatchObject({ status: 1 });
});

test.for([
  ['a purge', (id) => [['delete', id, '--purge', '-y']]],
  [
    'emptying the trash',
    (id) => [
      ['delete', id, '-y'],
      ['usage', '--all'],
      ['trash', 'empty', '-y'],
    ],
  ],
])('the ledger never has text, and after %s no name either', async ([, commandsFor], { machine }) => {
  const { id } = claudeSession(machine, { cwd: 'src/quince', branch: 'medlar', prompt: 'Peel the damson' });
  await machine.json('usage');
  const named = () =>
    [id, 'quince', 'medlar', 'damson'].map((word) => readFileSync(machine.path(LEDGER)).includes(word));
  expect(named()).toEqual([true, true, true, false]);
  for (const command of commandsFor(id)) await machine.agentps(...command);
  expect(named()).toEqual([false, false, false, false]);
  expect((await machine.json('usage', '--all', '--by', 'session')).rows).toMatchObject([
    { session: null, requests: 1 },
  ]);
});

test('a corrected reader corrects the ledger for the sessions that are still there', async ({ machine }) => {
  const handler = (requests) => `export const HANDLER = (kit) => ({
    name: 'till', command: 'till', ...kit.storeDir('TILL_HOME', '~/.till'), ...kit.fileStore({ sessions: '{id}.jsonl' }),
    ...kit.jsonl({ timeOf: () => 1e12, decode: () => [...kit.message('prompt', 1e12, 'Hello'),
      ...${JSON.stringify(requests)}.map((request) => ({ type: 'usage', request, tokens: kit.asTokens(5, 1) }))] }),
  });`;
  const wrong = machine.write('.config/agentps/handlers/wrong.mjs', handler(['a', 'a again']));
  const session = machine.write('.till/first.jsonl', '{}\n');
  expect(await counts(machine)).toEqual([2, 0, 2]);
  rmSync(wrong);
  machine.write('.config/agentps/handlers/corrected.mjs', handler(['a']));
  expect(await counts(machine)).toEqual([1, 0, 1]);
  rmSync(session);
  expect(await counts(machine)).toEqual([0, 1, 1]);
});

test('delete records what was added since the last look, and the quota that was read', async ({ machine }) => {
  const session = claudeSession(machine);
  const rate_limits = { primary: { used_percent: 42, window_minutes: 300 } };
  await machine.json('usage');
  append(session.path, [claudeRecords(session).reply('Later')]);
  const other = codexSession(machine, { records: ({ event }) => [event('token_count', { rate_limits })] });
  await machine.agentps('delete', session.id, other.id, '-y');
  expect(await counts(machine)).toEqual([0, 3, 3]);
  expect(await machine.json('usage', '--limits')).toMatchObject([{ agent: 'codex', used_percent: 42 }]);
});

test('a ledger from a newer agentps is left as it is, and nothing is deleted unrecorded', async ({ machine }) => {
  const { id } = claudeSession(machine);
  await machine.json('usage');
  withSqlite(machine.path(LEDGER), (database) => database.pragma('user_version = 99'));
  const before = readFileSync(machine.path(LEDGER));
  const complaint = expect.stringContaining('newer agentps');
  expect(await machine.agentps('usage')).toMatchObject({ status: 0, stderr: complaint });
  expect(await machine.agentps('usage', '--all')).toMatchObject({ status: 1, stderr: complaint });
  expect(await machine.agentps('delete', id, '-y')).toMatchObject({ status: 1, stderr: complaint });
  expect(await machine.ids()).toEqual([id]);
  expect(readFileSync(machine.path(LEDGER)).equals(before)).toBe(true);
});

test.for([1, 2])('a turn that opencode %i has undone and dropped counts once', async (generation, { machine }) => {
  const row = { tokens_input: 100, tokens_output: 20, tokens_reasoning: 3, tokens_cache_read: 1000 };
  const { path } = opencodeSession(machine, { generation, row });
  const input = async () => (await machine.json('usage', '--all')).total.tokens.input;
  expect(await input()).toBe(100);
  withSqlite(path, (database) => {
    database.exec(`DELETE FROM ${generation === 1 ? 'message' : 'session_message'} WHERE id LIKE 'msg_2%'`);
    database.exec(
      `UPDATE event_sequence SET seq = 2; UPDATE ${generation === 1 ? 'session' : 'session_v2'} SET time_updated = time_updated + 1`,
    );
  });
  expect(await input()).toBe(100);
});
