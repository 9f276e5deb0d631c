import { expect } from 'vitest';
import { onTerminal, toolUse } from '../../support/history.ts';
import { AGENTPS, test } from '../../support/machine.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { append, claudeRecords, claudeSession, insert, opencodeSession, withSqlite } from '../../support/stores.ts';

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

test('--follow goes on with the turns that replace an undone one', async ({ machine }) => {
  const { id, path } = opencodeSession(machine, { generation: 2 });
  const replaceLastTurn = (...prompts) =>
    withSqlite(path, (database) => {
      const time = Date.now();
      database.exec(`BEGIN; DELETE FROM session_message WHERE seq > 2; UPDATE session_v2 SET time_updated = ${time}`);
      for (const [at, text] of prompts.entries()) {
        const row = { id: text, session_id: id, type: 'user', seq: 3 + at, time_created: time };
        insert(database, 'session_message', { ...row, data: JSON.stringify({ text }) });
      }
      database.exec('COMMIT');
    });
  replaceLastTurn('Undone');
  const job = await machine.start([...AGENTPS, 'show', id, '--follow', '--tail', '1', '--json']);
  await job.prints('Undone');
  replaceLastTurn('Instead', 'Further');
  await job.prints('Further');
  expect(job.stdout.match(/(?<="text":")\w+/g)).toEqual(['Undone', 'Instead', 'Further']);
});
