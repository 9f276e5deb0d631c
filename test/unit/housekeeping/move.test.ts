import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { expect } from 'vitest';
import { act, failed, OPENCODE, rowsOf, skipped } from '../../support/actions.ts';
import * as grok from '../../support/agents/grok.ts';
import * as kilo from '../../support/agents/kilo.ts';
import * as kimi from '../../support/agents/kimi.ts';
import * as pi from '../../support/agents/pi.ts';
import * as qwen from '../../support/agents/qwen.ts';
import { test } from '../../support/fake-machine.ts';
import { actsOn, invariantsOf, stateOf } from '../../support/housekeeping.ts';
import {
  append,
  claudeSession,
  codexRecords,
  codexSession,
  geminiSession,
  insert,
  opencodeSession,
  withSqlite,
} from '../../support/stores.ts';

const STORES = ['.claude', '.codex', '.gemini', OPENCODE, '.local/share/kilo', '.pi', '.kimi-code', '.qwen'];
const MOVE = ['mv', 'src/app', 'src/shop'];

/** A thread as 0.177 writes it, with its row in the index. */
function paginatedCodex(machine, options = {}) {
  const cwd = machine.path(options.cwd ?? 'src/app');
  const settings = { thread_settings: { cwd, runtime_workspace_roots: [cwd, '/srv/shared'] } };
  const records = (make) => [{ ...make.event('thread_settings_applied', settings), ordinal: 7 }];
  const session = codexSession(machine, { records, ...options });
  withSqlite(machine.path('.codex/state_5.sqlite'), (database) => {
    database.exec('CREATE TABLE IF NOT EXISTS threads (id TEXT PRIMARY KEY, cwd TEXT)');
    insert(database, 'threads', { id: session.id, cwd });
  });
  return session;
}

const legacyCodex = (machine, options) => codexSession(machine, { ...options, meta: { history_mode: undefined } });
const WRITERS = [
  claudeSession,
  paginatedCodex,
  legacyCodex,
  geminiSession,
  opencodeSession,
  kilo.session,
  pi.session,
  kimi.session,
  qwen.session,
];
const cwdsOf = async (machine) =>
  Object.fromEntries((await machine.json('list')).map(({ session, cwd }) => [session, cwd]));

test("every agent's sessions merge into the new directory, and restore gives the same bytes and rows", async ({
  machine,
}) => {
  const inEach = (cwd) => WRITERS.map((write) => write(machine, { cwd }));
  const moving = [...inEach('src/app'), ...inEach('src/app/Web 2')];
  const staying = [...inEach('src/shop'), claudeSession(machine, { cwd: 'src/apple' })];
  const [before, invariants] = [stateOf(machine, STORES), await invariantsOf(machine)];

  await actsOn(machine, moving, ...MOVE);
  const moved = moving.map(({ id, cwd }) => [id, cwd.replace('src/app', 'src/shop')]);
  expect(await cwdsOf(machine)).toEqual(Object.fromEntries([...moved, ...staying.map(({ id, cwd }) => [id, cwd])]));
  expect(await invariantsOf(machine)).toEqual(invariants);
  // Codex files its rollouts by date. Each other agent has one place for the sessions that were there and those that came.
  const there = (await machine.json('list')).filter(
    ({ cwd, agent }) => cwd === machine.path('src/shop') && agent !== 'codex',
  );
  const places = there.map(({ session, session_path }) => dirname(`${session_path.split(session)[0]}_`));
  expect(new Set(places).size).toBe(there.length / 2);

  await actsOn(machine, moving, 'restore', '--last');
  expect(stateOf(machine, STORES)).toEqual(before);
});

test('a Codex rollout only grows, and one that cannot is refused', async ({ machine }) => {
  const [session, bare] = [paginatedCodex(machine), codexSession(machine)];
  const before = machine.read(session.path);
  const history = machine.path('.codex/thread_history_1.sqlite');
  withSqlite(history, (database) => {
    database.exec('CREATE TABLE thread_history_projection_state (thread_id TEXT, next_rollout_byte_offset INTEGER)');
    insert(database, 'thread_history_projection_state', {
      thread_id: session.id,
      next_rollout_byte_offset: before.length,
    });
  });
  const cwd = machine.mkdir('src/shop');

  const { done, skipped, failed: refused } = await machine.json(...MOVE, '--yes');
  expect(done).toMatchObject([{ session: session.id }]);
  expect([...skipped, ...refused]).toMatchObject([{ session: bare.id, reason: expect.stringContaining('offsets') }]);
  const after = machine.read(session.path);
  expect(after.slice(0, before.length)).toBe(before);
  const [context, settings] = after
    .slice(before.length, -1)
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(context).toMatchObject({ ordinal: 8, type: 'turn_context', payload: { cwd, model: 'gpt-5' } });
  expect(settings).toMatchObject({
    ordinal: 9,
    payload: { thread_id: session.id, thread_settings: { cwd, runtime_workspace_roots: [cwd, '/srv/shared'] } },
  });
  expect(rowsOf(machine.path('.codex/state_5.sqlite')).threads).toEqual([{ id: session.id, cwd }]);

  withSqlite(history, (database) =>
    database.exec(`UPDATE thread_history_projection_state SET next_rollout_byte_offset = ${after.length}`),
  );
  expect(await act(machine, 'restore', session.id)).toEqual(failed(session, 'conflict'));
});

test("opencode's row gets the project and the path that its picker goes by", async ({ machine }) => {
  const [plain, nested] = ['src/app', 'src/app/repo/web'].map((cwd) =>
    opencodeSession(machine, { cwd, generation: 2 }),
  );
  const project = createHash('sha1')
    .update(`directory:${machine.mkdir('src/shop')}`)
    .digest('hex');
  machine.write('src/shop/repo/.git/opencode', 'root-commit');
  withSqlite(plain.path, (database) =>
    database.exec(`ALTER TABLE session_v2 ADD path TEXT; INSERT INTO project (id) VALUES ('root-commit')`),
  );
  const before = rowsOf(plain.path);
  await actsOn(machine, [plain, nested], ...MOVE);
  const row = ({ id }) => rowsOf(plain.path).session_v2.find((row) => row.id === id);
  expect([plain, nested].map(row)).toMatchObject([
    { project_id: project, path: '' },
    { project_id: 'root-commit', path: 'web' },
  ]);
  await actsOn(machine, [plain, nested], 'restore', '--last');
  expect(rowsOf(plain.path)).toEqual(before);

  // The project that a move adds stays once another session hangs from it.
  await actsOn(machine, [plain, nested], ...MOVE);
  const later = opencodeSession(machine, { cwd: 'src/shop', generation: 2, row: { project_id: project } });
  await actsOn(machine, [plain, nested], 'restore', '--last');
  expect([plain, later].map(row)).toMatchObject([{ project_id: 'global' }, { project_id: project }]);
});

test("Claude's memory is copied along, and a stale copy of a transcript is neither moved nor replaced", async ({
  machine,
}) => {
  const session = claudeSession(machine);
  const stale = claudeSession(machine, { id: session.id, cwd: 'src/first', at: Date.now() - 1e9 });
  for (const name of ['MEMORY.md', 'build.md']) machine.write(`${dirname(session.path)}/memory/${name}`, name);
  const before = stateOf(machine, ['.claude']);
  machine.mkdir('src/shop');
  expect(await act(machine, 'mv', 'src/app', 'src/first')).toEqual(failed(session, 'conflict'));

  await actsOn(machine, [session], ...MOVE);
  const [{ session_path }] = await machine.json('list', '--cwd', 'src/shop');
  for (const path of [session.path, session_path])
    expect(machine.read(`${dirname(path)}/memory/build.md`)).toBe('build.md');
  expect(existsSync(stale.path)).toBe(true);
  await actsOn(machine, [session], 'restore', '--last');
  expect(stateOf(machine, ['.claude'])).toEqual(before);
});

test("Gemini's directories of one name get a folder each, and a copy from before an upgrade stays", async ({
  machine,
}) => {
  const one = geminiSession(machine, { cwd: 'src/app/a/web' });
  machine.move('.gemini/tmp/web', '.gemini/tmp/web-1');
  const other = geminiSession(machine, { cwd: 'src/app/b/web' });
  const hash = createHash('sha256').update(other.cwd).digest('hex');
  const copy = machine.write(`.gemini/tmp/${hash}/chats/${basename(other.path)}`, machine.read(other.path));
  const shop = machine.mkdir('src/shop');
  await actsOn(machine, [one, other], ...MOVE);
  expect(await cwdsOf(machine)).toEqual({ [one.id]: `${shop}/a/web`, [other.id]: `${shop}/b/web` });
  expect(existsSync(copy)).toBe(true);
});

test('restore refuses once an agent has gone on in the new directory, in a file or in rows', async ({ machine }) => {
  const [file, rows] = [paginatedCodex(machine), opencodeSession(machine)];
  machine.mkdir('src/shop');
  await actsOn(machine, [file, rows], ...MOVE);
  append(file.path, [codexRecords().user('One more thing')]);
  const [time, data] = [Date.now(), JSON.stringify({ role: 'user', time: { created: Date.now() } })];
  withSqlite(rows.path, (database) => {
    insert(database, 'message', { id: 'msg_3', session_id: rows.id, time_created: time, time_updated: time, data });
    database.exec(`UPDATE session SET time_updated = ${time}`);
  });
  const after = stateOf(machine, STORES);

  const conflicts = { [file.id]: 'conflict', [rows.id]: 'conflict' };
  expect(await act(machine, 'restore', '--last')).toMatchObject({ status: 1, done: [], failed: conflicts });
  expect(stateOf(machine, STORES)).toEqual(after);
  expect(await machine.json('trash')).toHaveLength(2);
});

test('mv names the agents that it skips and what the trash holds, and resume of an orphan suggests it', async ({
  machine,
}) => {
  const [unmovable, trashed, orphan] = [grok.session(machine), claudeSession(machine), claudeSession(machine)];
  machine.move('src/app', 'src/shop');
  await act(machine, 'delete', trashed.id);
  expect((await machine.agentps('resume', orphan.id)).stderr).toContain(`agentps mv ${orphan.cwd} NEW`);

  const { status, stdout, stderr } = await machine.agentps(...MOVE, '--yes');
  expect(status).toBe(0);
  expect(stdout + stderr).toContain('grok sessions cannot be moved');
  expect(stderr).toContain(`the trash holds 1 session from there: run "agentps restore ${trashed.cwd}"`);
  expect(await act(machine, ...MOVE)).toEqual(skipped(unmovable, 'unsupported', 0));
});
