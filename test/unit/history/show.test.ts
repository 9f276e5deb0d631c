import { statSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { toolUse } from '../../support/history.ts';
import { claudeRecords, claudeSession, geminiRecords, geminiSession, jsonLines } from '../../support/stores.ts';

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

test('what a format lacks is not available, and never 0', async ({ machine }) => {
  const { user, reply } = geminiRecords();
  const { id } = geminiSession(machine, { prompt: null, records: [user('Hello'), reply('Hello', { tokens: null })] });
  expect(await machine.json('show', id)).toMatchObject({ tokens: null, cost_usd: null, version: null });
  expect((await machine.agentps('show', id)).stdout).toMatch(/^Tokens +not available\nCost +not available$/m);
});
