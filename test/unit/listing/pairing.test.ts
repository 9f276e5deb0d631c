// Which process holds which session. No guess may pass as a fact.
import { dirname } from 'node:path';
import { describe, expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { registerClaude, startAgent, startClaude } from '../../support/stand-ins.ts';
import {
  append,
  claudeSession,
  codexRecords,
  codexSession,
  geminiSession,
  opencodeSession,
} from '../../support/stores.ts';

/** Agents that start closer together than this cannot be told apart by the order of their starts. */
const CLEAR_GAP = 1700;

/** Each running PID with its session. */
async function pairs(machine) {
  const rows = await machine.json('list', '--live');
  return rows.map(({ pid, session, match }) => [pid, session, match]).sort(([a], [b]) => a - b);
}

test.for([
  ['claude', claudeSession],
  ['codex', codexSession],
  ['gemini', geminiSession],
  ['opencode', opencodeSession],
])(
  'two fresh %s in one directory get a row each, and never the session from before',
  async ([name, write], { machine }) => {
    const old = write(machine, { at: Date.now() - 5000 });
    const first = await startAgent(machine, name);
    expect(await pairs(machine)).toEqual([[first.pid, null, null]]);
    const second = await startAgent(machine, name);
    expect(await pairs(machine)).toEqual([
      [first.pid, null, null],
      [second.pid, null, null],
    ]);
    // Either could have written this one.
    write(machine, { at: Date.now() });
    expect(await pairs(machine)).toEqual([
      [first.pid, null, null],
      [second.pid, null, null],
    ]);
    expect(await machine.json('list', old.id)).toMatchObject([{ live: false }]);
  },
);

test('helpers are not rows, and a mere mention is one only under --all', async ({ machine }) => {
  const helpers = [
    'claude daemon run',
    'claude bg-spare --bg-spare x',
    'claude mcp serve',
    'codex app-server',
    'gemini --list-sessions',
    'opencode serve',
  ];
  await Promise.all(helpers.map((line) => startAgent(machine, line.split(' ')[0], { args: line.split(' ').slice(1) })));
  const editor = await startAgent(machine, 'editor', { args: ['claude', 'notes.md'] });
  expect(await machine.json('list')).toEqual([]);
  expect(await machine.json('list', '--all')).toMatchObject([
    { agent: 'claude', pid: editor.pid, match: 'loose', session: null },
  ]);
});

test('an agent on a store that is not configured gets its row, and that store no others', async ({ machine }) => {
  const session = claudeSession(machine, { store: 'other', prompt: 'Elsewhere' });
  claudeSession(machine, { store: 'other' });
  const { pid } = await startClaude(machine, session, {
    env: { CLAUDE_CONFIG_DIR: machine.path('other') },
    entry: { store: 'other' },
  });
  expect(await machine.json('list')).toMatchObject([{ pid, session: session.id, title: 'Elsewhere', match: 'exact' }]);
});

describe('Claude Code', () => {
  test('the registry decides, over stale arguments and before there is a transcript', async ({ machine }) => {
    const [before, other] = [claudeSession(machine), claudeSession(machine)];
    const cleared = { id: crypto.randomUUID(), cwd: before.cwd };
    const first = await startClaude(machine, cleared, { args: ['--resume', before.id] });
    const second = await startClaude(machine, other);
    expect(await pairs(machine)).toEqual([
      [first.pid, cleared.id, 'exact'],
      [second.pid, other.id, 'exact'],
    ]);
  });

  test('two on one session are one row, as urgent as the more urgent', async ({ machine }) => {
    const session = claudeSession(machine);
    const { pid } = await startClaude(machine, session);
    await startClaude(machine, session, { entry: { status: 'waiting' } });
    expect((await machine.agentps('--no-headers', '--columns', 'pid,status')).stdout.trim()).toBe(`${pid}+1  blocked`);
  });

  test('an entry that outlived its process counts for nothing, even if the PID is a Claude again', async ({
    machine,
  }) => {
    const session = claudeSession(machine);
    const { pid } = await startAgent(machine, 'claude');
    await registerClaude(machine, pid, session, { procStart: '1', status: 'busy' });
    await registerClaude(machine, 30000, session, { procStart: '1' });
    expect(await pairs(machine)).toEqual([[pid, null, null]]);
  });

  test('with no registry, the arguments or the one session written since its start are an inference', async ({
    machine,
  }) => {
    const [resumed, forked] = [claudeSession(machine), claudeSession(machine, { cwd: 'other' })];
    const first = await startAgent(machine, 'claude', { args: ['--resume', resumed.id] });
    const second = await startAgent(machine, 'claude', {
      cwd: 'other',
      args: ['--resume', forked.id, '--fork-session'],
    });
    const fork = claudeSession(machine, { cwd: 'other', at: Date.now() });
    expect(await pairs(machine)).toEqual([
      [first.pid, resumed.id, 'inferred'],
      [second.pid, fork.id, 'inferred'],
    ]);
  });
});

describe('Codex', () => {
  test('an open rollout is exact and gives the status; a lock file alone is nothing', async ({ machine }) => {
    const [idle, busy, crashed] = [codexSession(machine), codexSession(machine), codexSession(machine)];
    const child = codexSession(machine, { meta: { source: { subagent: 'review' }, parent_thread_id: busy.id } });
    append(busy.path, [codexRecords().event('task_started')]);
    machine.write(`.codex/thread-writer-locks/${crashed.id}.lock`, '');
    const first = await startAgent(machine, 'codex', { args: ['--no-daemon'], writes: [idle.path] });
    const second = await startAgent(machine, 'codex', { args: ['exec', 'Go'], writes: [busy.path, child.path] });
    expect(await pairs(machine)).toEqual([
      [first.pid, idle.id, 'exact'],
      [second.pid, busy.id, 'exact'],
    ]);
    expect(await machine.ids('--status', 'working')).toEqual([busy.id]);
  });

  test("a turn in the daemon is live with no client, and the daemon is not the session's process", async ({
    machine,
  }) => {
    const session = codexSession(machine, { records: ({ event }) => [event('task_started')] });
    const daemon = await startAgent(machine, 'codex', {
      args: ['app-server', '--managed-daemon'],
      writes: [session.path],
    });
    expect(await machine.json('list')).toMatchObject([
      { live: true, status: 'working', pids: [], daemon_pid: daemon.pid, rss_bytes: null },
    ]);
  });
});

test('Gemini: sessions go to processes in the order of their starts, and follow /clear', async ({ machine }) => {
  const first = await startAgent(machine, 'gemini', { started: Date.now() - 2 * CLEAR_GAP });
  const one = geminiSession(machine, { at: first.started + 20 });
  const second = await startAgent(machine, 'gemini', { started: Date.now() - CLEAR_GAP });
  const two = geminiSession(machine, { at: second.started + 20, prompt: null });
  expect(await pairs(machine)).toEqual([
    [first.pid, one.id, 'inferred'],
    [second.pid, two.id, 'inferred'],
  ]);

  const at = Date.now();
  const next = geminiSession(machine, { at, prompt: null });
  const entry = { sessionId: one.id, type: 'user', message: '/clear', timestamp: new Date(at - 20).toISOString() };
  machine.write(`${dirname(one.path)}/../logs.json`, JSON.stringify([entry]));
  expect(await pairs(machine)).toEqual([
    [first.pid, next.id, 'inferred'],
    [second.pid, two.id, 'inferred'],
  ]);
});

test('opencode: the log ties each process to its session, and follows /new', async ({ machine }) => {
  let lines = '';
  const log = (run, message, at = Date.now()) => {
    lines += `timestamp=${new Date(at).toISOString()} level=INFO run=${run} message=${message}\n`;
    machine.write('.local/share/opencode/log/opencode.log', lines);
  };
  const begin = async (run, started) => {
    const { pid } = await startAgent(machine, 'opencode', { started });
    log(run, `"creating instance" directory=${machine.path('src/app')}`, started + 10);
    return pid;
  };
  const prompt = (run) => {
    const { id } = opencodeSession(machine, { at: Date.now() });
    log(run, `created id=${id}`);
    return id;
  };
  const first = await begin('aaaaaaaa', Date.now() - CLEAR_GAP);
  const second = await begin('bbbbbbbb', Date.now());
  const two = prompt('bbbbbbbb');
  expect(await pairs(machine)).toEqual([
    [first, null, null],
    [second, two, 'inferred'],
  ]);
  prompt('aaaaaaaa');
  const afterNew = prompt('aaaaaaaa');
  expect(await pairs(machine)).toEqual([
    [first, afterNew, 'inferred'],
    [second, two, 'inferred'],
  ]);
});
