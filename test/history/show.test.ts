import { statSync } from 'node:fs';
import { expect } from 'vitest';
import { AGENTPS, test } from '../support/machine.ts';
import { startClaude } from '../support/stand-ins.ts';
import {
  append,
  claudeRecords,
  claudeSession,
  geminiRecords,
  geminiSession,
  insert,
  jsonLines,
  opencodeSession,
  withSqlite,
} from '../support/stores.ts';
import { onTerminal, toolUse } from './support.ts';

const numbered = (count, make) => Array.from({ length: count }, (_, at) => make(at + 1)).flat();

test('it tells what a session did, where, and at what cost', async ({ machine }) => {
  const session = claudeSession(machine, {
    cwd: 'src/side',
    mode: 'plan',
    branch: 'side',
    records: (make) => [
      ...numbered(3, (n) => [make.user(`Question ${n}`), make.reply(`Answer ${n}`)]),
      ...numbered(21, (n) => toolUse(make, 'Write', { file_path: `file${n}` }, 'text', n === 21)),
      make.line('system', { subtype: 'bridge_status', url: 'https://example.com/remote' }),
    ],
  });
  const make = claudeRecords(session);
  const delegated = jsonLines([make.user('Look around'), make.reply('Seen')]);
  machine.write(session.path.replace('.jsonl', '/subagents/agent-a1.jsonl'), delegated);
  machine.write('src/side/.git', `gitdir: ${machine.path('src/app/.git/worktrees/side')}\n`);
  machine.write('src/app/.git/worktrees/side/commondir', '../..\n');

  const shown = await machine.json('show', session.id);
  expect(shown).toMatchObject({
    version: '2.1.358',
    git_branch: 'side',
    worktree: true,
    repository: machine.path('src/app'),
    permission_mode: 'plan',
    origin: 'terminal',
    user_messages: 4,
    assistant_messages: 4,
    tokens: { input: 260, output: 520, cache_read: 7800, cache_write: 1040 },
    cost_usd: 0.01482,
    bytes: statSync(session.path).size + delegated.length,
    last_file_written: `${session.cwd}/file20`,
    last_messages: ['Answer 1', 'Question 2', 'Answer 2', 'Question 3', 'Answer 3'].map((text) => ({ text })),
    last_tools: numbered(20, (n) => ({ tool: 'Write', text: `file${n + 1}` })),
    subagents: [{ id: 'a1', title: 'Look around' }],
    remote_control_url: 'https://example.com/remote',
    resume_command: expect.stringContaining(`claude --resume ${session.id}`),
    processes: [],
  });
  const { stdout } = await machine.agentps('show', session.id);
  for (const line of [/^Worktree +yes, of .*src\/app$/m, /^Cost +\$0\.01 \(estimate\)$/m, /^Activity +\S/m])
    expect(stdout).toMatch(line);
});

test("a live one has what it waits for and its processes, and Desktop's metadata is merged", async ({ machine }) => {
  const session = claudeSession(machine);
  const script = "require('child_process').spawn('sleep', ['600']);";
  const { pid } = await startClaude(machine, session, {
    script,
    entry: { status: 'waiting', waitingFor: 'permission' },
  });
  const metadata = { cliSessionId: session.id, title: 'From Desktop', permissionMode: 'acceptEdits' };
  machine.write('.config/Claude/claude-code-sessions/a/b/local_1.json', JSON.stringify(metadata));
  const figures = { rss_bytes: expect.any(Number), cpu_percent: expect.any(Number) };
  expect(await machine.json('show', `pid:${pid}`)).toMatchObject({
    title: 'From Desktop',
    origin: 'desktop',
    permission_mode: 'acceptEdits',
    waiting_for: 'permission',
    processes: [
      { pid, ...figures },
      { parent_pid: pid, command: 'sleep 600', ...figures },
    ],
  });
});

test('what a format lacks is not available, and never 0', async ({ machine }) => {
  const { user, reply } = geminiRecords();
  const { id } = geminiSession(machine, { prompt: null, records: [user('Hello'), reply('Hello', { tokens: null })] });
  expect(await machine.json('show', id)).toMatchObject({ tokens: null, cost_usd: null, version: null });
  expect((await machine.agentps('show', id)).stdout).toMatch(/^Tokens +not available\nCost +not available$/m);
});

test('the transcript is Markdown in a pipe and paged on a terminal, and --tail counts messages', async ({
  machine,
}) => {
  const { id } = claudeSession(machine, {
    at: Date.UTC(2026, 2, 4, 12),
    prompt: 'Use \x1b]0;title\x07password=Zq7hunter2',
    records: (make) => toolUse(make, 'Bash', { command: 'cat notes' }, '```\nfenced'),
  });
  const reply =
    '## Assistant (2026-03-04 12:00)\n\nIt builds now.\n\nTool: Bash\n\n```\ncat notes\n```\n\nOutput:\n\n````\n```\nfenced\n````\n\n';
  const prompt = '## User (2026-03-04 12:00)\n\nUse ]0;titlepassword=[redacted]\n\n';
  expect((await machine.agentps('show', id, '--transcript')).stdout).toBe(prompt + reply);
  expect((await machine.agentps('show', id, '--tail', '1')).stdout).toBe(reply);
  expect(await onTerminal(machine, `PAGER='sed s/^/paged:/' agentps show ${id} --transcript`)).toMatch(
    /^paged:.*It builds now/m,
  );
});

const FOLLOWED = {
  file: [claudeSession, (session, text) => append(session.path, [claudeRecords(session).reply(text)])],
  database: [
    opencodeSession,
    ({ id, path }, text) =>
      withSqlite(path, (database) => {
        const times = { time_created: Date.now(), time_updated: Date.now() };
        const data = JSON.stringify({ type: 'text', text });
        insert(database, 'part', { id: `prt_9${id}`, message_id: `msg_2${id}`, session_id: id, ...times, data });
        database.prepare('UPDATE session SET time_updated = ?').run(Date.now());
      }),
  ],
};

test.for(Object.keys(FOLLOWED))('--follow prints what is added to a %s, once', async (kind, { machine }) => {
  const [write, add] = FOLLOWED[kind];
  const session = write(machine);
  const job = await machine.start([...AGENTPS, 'show', session.id, '--follow', '--tail', '1', '--json']);
  await job.prints('It builds now.');
  add(session, 'And it runs.');
  await job.prints('And it runs.');
  expect(
    job.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).text),
  ).toEqual(['It builds now.', 'And it runs.']);
});
