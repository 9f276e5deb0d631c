// What a script gets from `list`.
import { hostname } from 'node:os';
import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { startAgent, startClaude } from '../../support/stand-ins.ts';
import { claudeSession, codexSession, DAY, geminiSession, HOUR, opencodeSession } from '../../support/stores.ts';

const NOON = Date.parse('2026-03-04T12:00:00Z');
const linesOf = ({ stdout }) => stdout.trimEnd().split('\n');

test('every row has every key, and what is unknown is null', async ({ machine }) => {
  const past = claudeSession(machine, { at: NOON, prompt: `Two\n\tlines  ${'🙂'.repeat(100)}` });
  const running = claudeSession(machine, { at: NOON });
  const { pid } = await startClaude(machine, running, { entry: { status: 'waiting' } });
  const fresh = await startAgent(machine, 'gemini');

  const [live, sessionless, ended] = await machine.json('list');
  expect(ended).toEqual({
    origin: 'terminal',
    context_tokens: 350,
    context_window: 200_000,
    cost_usd: null,
    agent: 'claude',
    handler: 'claude',
    host: hostname(),
    session: past.id,
    short_id: past.id.slice(0, 8),
    session_path: past.path,
    title: `Two lines ${'🙂'.repeat(70)}`,
    cwd: past.cwd,
    cwd_missing: false,
    repo: null,
    user: expect.stringMatching(/./),
    model: 'claude-sonnet-4-5',
    git_branch: 'main',
    last_used: NOON / 1000,
    live: false,
    pid: null,
    pids: [],
    daemon_pid: null,
    match: null,
    evidence: null,
    state: null,
    started: null,
    rss_bytes: null,
    status: null,
    where: null,
    pane: null,
    pinned: false,
    parent: null,
    question: null,
    last_turn: 'done',
    unseen: false,
  });
  expect(live).toMatchObject({
    live: true,
    pid,
    pids: [pid],
    match: 'exact',
    status: 'blocked',
    state: expect.stringMatching(/^[RSD]$/),
  });
  expect(live.rss_bytes).toBeGreaterThan(1e6);
  expect(Math.abs(live.started - Date.now() / 1000)).toBeLessThan(120);
  expect(sessionless).toMatchObject({
    pid: fresh.pid,
    session: null,
    short_id: null,
    session_path: null,
    title: null,
    last_used: null,
    match: null,
  });
  for (const row of [live, sessionless]) expect(Object.keys(row)).toEqual(Object.keys(ended));
});

test('blocked rows come first, then the live, the past, and below a separator the orphans', async ({ machine }) => {
  const ago = (days) => Date.now() - days * DAY;
  const blocked = claudeSession(machine, { at: ago(9), cwd: 'z' });
  const working = claudeSession(machine, { at: ago(8), cwd: 'y' });
  const newer = codexSession(machine, { at: ago(2), cwd: 'c' });
  const older = geminiSession(machine, { at: ago(3), cwd: 'b' });
  const orphan = opencodeSession(machine, { at: ago(1), cwd: 'a/gone', gone: true });
  await Promise.all([
    startClaude(machine, working, { entry: { status: 'busy' } }),
    startClaude(machine, blocked, { entry: { status: 'waiting' } }),
  ]);

  const ids = (...sessions) => sessions.map(({ id }) => id);
  expect(await machine.ids()).toEqual(ids(blocked, working, newer, older, orphan));
  expect(await machine.ids('--sort', 'path')).toEqual(ids(blocked, working, older, newer, orphan));
  expect(linesOf(await machine.agentps('list', '-q', '--limit', '2'))).toEqual(ids(blocked, working));
  const agents = ['claude', 'claude', 'codex', 'gemini'];
  expect(linesOf(await machine.agentps('--columns', 'agent'))).toEqual([
    'AGENT',
    ...agents,
    '── directory is gone ──',
    'opencode',
  ]);
  expect(linesOf(await machine.agentps('--columns', 'agent', '--no-headers'))).toEqual([...agents, 'opencode']);
});

test('-q passes over an agent that has no id yet, and --limit counts the ids', async ({ machine }) => {
  const { id } = claudeSession(machine);
  await startAgent(machine, 'gemini');
  expect(await machine.agentps('-q', '--limit', '1')).toMatchObject({ status: 0, stdout: `${id}\n` });
});

test('--columns picks columns or adds to the usual ones', async ({ machine }) => {
  const session = claudeSession(machine, { at: Date.now() - 3.5 * HOUR });
  const { pid } = await startClaude(machine, session);
  const words = async (...args) =>
    linesOf(await machine.agentps('list', ...args)).map((line) => line.trim().split(/ +/).join(' '));
  expect((await words())[0]).toBe('AGENT PID S STATUS USER LAST_USED AGE IDLE CTX% BRANCH CWD SESSION WHERE TITLE');
  expect((await words('--columns', '+model'))[0]).toContain('IDLE MODEL CTX%');
  expect(await words('--columns', 'BRANCH,pid,idle,age,mem,cpu')).toEqual([
    'BRANCH PID IDLE AGE MEM CPU',
    expect.stringMatching(new RegExp(`^main ${pid} 3h \\d+s [\\d.]+M [\\d.]+%$`)),
  ]);
});

test('with nothing found, it says where it looked', async ({ machine }) => {
  codexSession(machine, { archived: true });
  const { status, stdout, stderr } = await machine.agentps();
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
  expect(stderr).toContain(`claude: ${machine.home}/.claude (absent)`);
  expect(stderr).toContain(`codex: ${machine.home}/.codex (0 sessions, and 1 not listed)`);
  expect(await machine.agentps('--json')).toMatchObject({ status: 0, stdout: '[]\n', stderr: '' });
});

test('--traces adds each store and its newest files, on standard error under --json', async ({ machine }) => {
  const { path } = claudeSession(machine);
  machine.mkdir('.codex');
  const { stdout } = await machine.agentps('list', '--traces');
  for (const text of ['.claude (1 session)', `1h ago  ${path}`, '.codex (empty)', '.gemini (absent)'])
    expect(stdout).toContain(text);
  const json = await machine.agentps('list', '--traces', '--json');
  expect(JSON.parse(json.stdout)).toHaveLength(1);
  expect(json.stderr).toContain(path);
});

test('global options work on either side of the command', async ({ machine }) => {
  const { id } = claudeSession(machine, { store: 'work' });
  // Named like a command, to show that an option's value is never taken for one.
  machine.write('kill', '[[extra]]\nname = "work"\nhandler = "claude"\ndir = "~/work"');
  for (const line of ['--json --config kill list', 'list --config=kill --json', '--config kill --json']) {
    expect(JSON.parse((await machine.agentps(...line.split(' '))).stdout)).toMatchObject([
      { agent: 'work', session: id },
    ]);
  }
});

test('wrong usage is one line that names the mistake, and exit 2', async ({ machine }) => {
  const mistakes = {
    lsit: 'lsit',
    'list --colour': 'colour',
    'list --columns pid,size': 'size',
    'list --sort size': 'date, path',
    'list --limit -1': 'limit',
    'list --limit': 'limit',
    'list -q --json': '--quiet',
    'list --since 1d --since 2d': 'twice',
    resume: 'one session',
  };
  for (const [line, named] of Object.entries(mistakes)) {
    const { status, stdout, stderr } = await machine.agentps(...line.split(' '));
    expect({ line, status, stdout }).toEqual({ line, status: 2, stdout: '' });
    expect(stderr.trimEnd().split('\n')).toEqual([expect.stringContaining(named)]);
  }
});
