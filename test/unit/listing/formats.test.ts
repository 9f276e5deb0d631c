// What each agent's files say about a session, quirks included.
import { createHash, randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import {
  append,
  claudeSession,
  codexSession,
  DAY,
  geminiRecords,
  geminiSession,
  HOUR,
  insert,
  jsonLines,
  opencodeSession,
  uuid7,
  withSqlite,
} from '../../support/stores.ts';

const NOON = Date.parse('2026-03-04T12:00:00Z');

/** The listed rows, in the order of these sessions. There must be no others. */
async function rowsOf(machine, ...sessions) {
  const { status, stdout, stderr } = await machine.agentps('list', '--json');
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const rows = JSON.parse(stdout);
  expect(rows.map((row) => row.session).sort()).toEqual(sessions.map(({ id }) => id).sort());
  return sessions.map(({ id }) => rows.find((row) => row.session === id));
}
const titlesOf = async (machine, ...sessions) => (await rowsOf(machine, ...sessions)).map(({ title }) => title);

describe('Claude Code', () => {
  test("the title is the user's name, else Claude's, else the last prompt typed", async ({ machine }) => {
    const renames = ['Old name', 'My name'].map((customTitle) => ({ type: 'custom-title', customTitle }));
    const queued = { type: 'queued_command', prompt: 'Typed during a tool', origin: { kind: 'human' } };
    const noise = ({ user, result }) => [
      user('Last typed'),
      result('tool output'),
      user('Caveat', { isMeta: true }),
      user('Summary so far', { isCompactSummary: true }),
      user('Wake up', { promptSource: 'system' }),
      user('<command-name>/cost</command-name>'),
      user('<bash-input>ls</bash-input>'),
      user([{ type: 'text', text: '[Request interrupted by user]' }]),
      { type: 'last-prompt', lastPrompt: 'Stale in a fork' },
    ];
    const titles = await titlesOf(
      machine,
      claudeSession(machine, { records: [...renames, { type: 'ai-title', aiTitle: 'Generated' }] }),
      claudeSession(machine, { title: 'Generated', records: ({ user }) => [user('Later')] }),
      claudeSession(machine, { records: noise }),
      claudeSession(machine, { records: ({ line }) => [line('attachment', { attachment: queued })] }),
      claudeSession(machine, { prompt: 'Before a long output', records: ({ result }) => [result('x'.repeat(1e6))] }),
    );
    expect(titles).toEqual(['My name', 'Generated', 'Last typed', 'Typed during a tool', 'Before a long output']);
  });

  test('the cwd is where it was launched or moved to, not where its shell went', async ({ machine }) => {
    const wandering = claudeSession(machine, { records: ({ user }) => [user('Go on', { cwd: '/etc' })] });
    const relocatedCwd = machine.mkdir('src/new');
    const moved = claudeSession(machine, {
      records: ({ user, reply }) => [
        { type: 'relocated', relocatedCwd },
        user('x'.repeat(1e5)),
        user('Next'),
        reply('Done'),
      ],
    });
    const path = moved.path.replace('src-app', 'src-new');
    mkdirSync(dirname(path));
    renameSync(moved.path, path);
    expect(await rowsOf(machine, wandering, moved)).toMatchObject([{ cwd: wandering.cwd }, { cwd: relocatedCwd }]);
  });

  test('an API error is no model, HEAD no branch, and a late write no use', async ({ machine }) => {
    const records = ({ reply }) => [reply('API error', { model: '<synthetic>' })];
    const session = claudeSession(machine, { at: NOON, model: 'claude-opus-4-6', branch: 'HEAD', records });
    append(session.path, [{ type: 'cost-state', totalCostUSD: 1 }]);
    expect(await rowsOf(machine, session)).toMatchObject([
      { model: 'claude-opus-4-6', git_branch: null, last_used: NOON / 1000 },
    ]);
  });

  test('sub-agents, side files and files without a conversation are not rows', async ({ machine }) => {
    const session = claudeSession(machine);
    const [folder, lines] = [dirname(session.path), machine.read(session.path)];
    for (const path of [`${session.id}/subagents/agent-a1.jsonl`, 'agent-a2.jsonl', 'memory/notes.md'])
      machine.write(`${folder}/${path}`, lines);
    machine.write(`${folder}/${randomUUID()}.jsonl`, jsonLines([{ type: 'permission-mode', permissionMode: 'plan' }]));
    expect(await machine.ids()).toEqual([session.id]);
  });
});

describe('Codex', () => {
  test('a name in the newest database beats the index, which beats the last prompt', async ({ machine }) => {
    const injected = {
      type: 'message',
      role: 'user',
      content: [{ type: 'input_text', text: '# AGENTS.md instructions' }],
    };
    const [named, indexed] = [codexSession(machine), codexSession(machine)];
    const plain = codexSession(machine, {
      records: ({ user, line }) => [user('Last typed'), line('response_item', injected)],
    });
    const legacy = codexSession(machine, {
      records: ({ event }) => [event('user_message', { message: 'From 0.130' })],
    });
    const namings = [
      [named, 'Index'],
      [indexed, 'First name'],
      [indexed, 'Second name'],
    ];
    machine.write(
      '.codex/session_index.jsonl',
      jsonLines(namings.map(([{ id }, thread_name]) => ({ id, thread_name }))),
    );
    for (const [version, name] of [
      [9, 'Outdated'],
      [10, 'Renamed'],
    ]) {
      withSqlite(machine.path(`.codex/state_${version}.sqlite`), (database) => {
        database.exec('CREATE TABLE threads (id TEXT PRIMARY KEY, title TEXT, name TEXT)');
        insert(database, 'threads', { id: named.id, title: 'First prompt', name });
      });
    }
    expect(await titlesOf(machine, named, indexed, plain, legacy)).toEqual([
      'Renamed',
      'Second name',
      'Last typed',
      'From 0.130',
    ]);
  });

  test('a rewind is the same session, and its newest file speaks for it', async ({ machine }) => {
    const first = codexSession(machine, { at: NOON, prompt: 'Regretted' });
    const at = NOON + DAY;
    const rewound = codexSession(machine, {
      id: first.id,
      at,
      rollout: uuid7(at),
      prompt: 'Better',
      context: { model: 'openai/gpt-6' },
    });
    expect(await rowsOf(machine, first)).toMatchObject([
      { title: 'Better', model: 'gpt-6', git_branch: 'main', session_path: rewound.path, last_used: at / 1000 },
    ]);
  });

  test('a fork is a row; sub-agents and archived threads are not', async ({ machine }) => {
    const parent = codexSession(machine);
    const under = ({ id }) => ({ meta: { source: { subagent: { thread_spawn: { parent_thread_id: id } } } } });
    codexSession(machine, under(codexSession(machine, under(parent))));
    codexSession(machine, { meta: { source: { subagent: 'review' } } });
    codexSession(machine, { archived: true });
    const fork = codexSession(machine, { meta: { forked_from_id: parent.id, history_base: { thread_id: parent.id } } });
    expect((await machine.ids()).sort()).toEqual([parent.id, fork.id].sort());
  });

  test('a compressed rollout, and one from 0.20 with no envelope', async ({ machine }) => {
    const cold = codexSession(machine, { prompt: 'Gone cold' });
    // A zstd frame of one raw block: magic, a header with the size, and the block's own header.
    const content = readFileSync(cold.path);
    const header = Buffer.from('28b52ffda000000000000000', 'hex');
    header.writeUInt32LE(content.length, 5);
    header.writeUIntLE((content.length << 3) | 1, 9, 3);
    writeFileSync(`${cold.path}.zst`, Buffer.concat([header, content]));
    rmSync(cold.path);
    const old = codexSession(machine);
    const said = (text) => ({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
    writeFileSync(
      old.path,
      jsonLines([{ id: old.id, git: { branch: 'dev' } }, said('Ancient'), said('<environment_context>')]),
    );
    expect(await rowsOf(machine, cold, old)).toMatchObject([
      { title: 'Gone cold', cwd: cold.cwd, session_path: `${cold.path}.zst` },
      { title: 'Ancient', cwd: null, cwd_missing: false, model: null, git_branch: 'dev' },
    ]);
  });
});

describe('Gemini CLI', () => {
  test('the title is the summary, else what was last typed and still stands', async ({ machine }) => {
    const rewind = ({ user, reply }) => [user('Regretted', { id: 'r' }), reply('Oh'), { $rewindTo: 'r' }];
    const withFile = ({ user }) => [
      user('Read @a.txt\n--- Content from referenced files ---\nthe file'),
      user('I ran the following shell command: ls'),
    ];
    const titles = await titlesOf(
      machine,
      geminiSession(machine, { records: [{ $set: { summary: 'Summed up' } }] }),
      geminiSession(machine, { prompt: 'Kept', records: rewind }),
      geminiSession(machine, { records: withFile }),
    );
    expect(titles).toEqual(['Summed up', 'Kept', 'Read @a.txt']);
  });

  test('one id in several files is one session', async ({ machine }) => {
    const session = geminiSession(machine, { at: NOON });
    const [chats, end] = [dirname(session.path), session.id.slice(0, 8)];
    const hash = createHash('sha256').update(session.cwd).digest('hex');
    const old = JSON.stringify({ sessionId: session.id, messages: [geminiRecords({ at: NOON - DAY }).user('Oldest')] });
    machine.write(`.gemini/tmp/${hash}/chats/session-2026-03-03T12-00-${end}.json`, old);
    const { user, reply } = geminiRecords({ at: NOON + HOUR });
    machine.write(
      `${chats}/session-2026-03-04T13-00-${end}.jsonl`,
      jsonLines([user('No header'), reply('Yes', { model: 'gemini-3' })]),
    );
    machine.write(
      `${chats}/session-2026-03-05T12-00-${end}.jsonl`,
      jsonLines([{ sessionId: session.id, lastUpdated: '2026-03-05T12:00:00Z' }]),
    );
    expect(await rowsOf(machine, session)).toMatchObject([
      {
        title: 'No header',
        model: 'gemini-3',
        cwd: session.cwd,
        session_path: session.path,
        last_used: (NOON + HOUR) / 1000,
      },
    ]);
  });

  test('two ids that begin alike stay apart; unused files and sub-agents are not rows', async ({ machine }) => {
    const twins = [1, 2].map((n) =>
      geminiSession(machine, { id: `aaaaaaaa${randomUUID().slice(8)}`, at: NOON + n * HOUR, prompt: `Twin ${n}` }),
    );
    geminiSession(machine, { prompt: null });
    machine.write(`${dirname(twins[0].path)}/${twins[0].id}/${randomUUID()}.jsonl`, machine.read(twins[0].path));
    expect(await titlesOf(machine, ...twins)).toEqual(['Twin 1', 'Twin 2']);
  });

  test('without .project_root the cwd comes from projects.json, or is unknown and not missing', async ({ machine }) => {
    const [known, unknown] = ['one', 'two'].map((cwd) => geminiSession(machine, { cwd }));
    for (const slug of ['one', 'two']) rmSync(machine.path(`.gemini/tmp/${slug}/.project_root`));
    machine.write('.gemini/projects.json', JSON.stringify({ projects: { [known.cwd]: 'one' } }));
    expect(await rowsOf(machine, known, unknown)).toMatchObject([
      { cwd: known.cwd },
      { cwd: null, cwd_missing: false },
    ]);
  });
});

describe('opencode', () => {
  test.for([1, 2])('%i.x: titles, placeholders, sub-agents and the archive', async (generation, { machine }) => {
    const titled = opencodeSession(machine, { generation, title: 'Generated', at: NOON });
    const untitled = opencodeSession(machine, { generation, prompt: '"quoted by run"' });
    opencodeSession(machine, { generation, row: { parent_id: titled.id } });
    opencodeSession(machine, { generation, row: { time_archived: NOON } });
    expect(await rowsOf(machine, titled, untitled)).toMatchObject([
      {
        title: 'Generated',
        model: 'gpt-5',
        cwd: titled.cwd,
        git_branch: null,
        last_used: NOON / 1000,
        session_path: titled.path,
      },
      { title: 'quoted by run' },
    ]);
  });

  test('the 1.x tables count until the migration to 2.x is complete', async ({ machine }) => {
    const [frozen, current] = [1, 2].map((generation) => opencodeSession(machine, { generation }));
    expect(await machine.ids()).toEqual([current.id]);
    withSqlite(current.path, (database) => database.exec('DELETE FROM kv'));
    expect((await machine.ids()).sort()).toEqual([frozen.id, current.id].sort());
  });

  test('a session that is only in the write-ahead log is seen', async ({ machine }) => {
    const first = opencodeSession(machine, { at: NOON });
    expect(await machine.ids()).toEqual([first.id]);
    // While this connection is open, no other one makes a checkpoint as it closes.
    const holder = new Sqlite(first.path);
    holder.prepare('SELECT 1 FROM session').all();
    const second = opencodeSession(machine);
    expect(statSync(`${first.path}-wal`).size).toBeGreaterThan(0);
    expect(await machine.ids()).toEqual([second.id, first.id]);
    holder.close();
  });
});

test.for([claudeSession, codexSession, geminiSession])(
  'a line cut short by a crash costs only itself (%#)',
  async (write, { machine }) => {
    const session = write(machine, { prompt: 'Survives' });
    writeFileSync(session.path, `\uFEFF${machine.read(session.path).replaceAll('\n', '\r\n')}`);
    appendFileSync(session.path, 'null\n[1]\n\0\0\0\n{"type":"user","message":{"content":"Cut sh');
    expect(await rowsOf(machine, session)).toMatchObject([{ title: 'Survives', cwd: session.cwd }]);
  },
);
