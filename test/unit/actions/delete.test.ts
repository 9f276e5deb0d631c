// What a delete takes, and that restore brings all of it back.
import { existsSync, renameSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { act, contentsOf, did, expectRoundTrip, namedCodexSession, skipped } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { claudeSession, codexSession, geminiSession, opencodeSession, withSqlite } from '../../support/stores.ts';

const writeJob = (machine, { id }, fields) =>
  machine.write(`.claude/jobs/${id.slice(0, 8)}/state.json`, JSON.stringify({ sessionId: id, ...fields }));

test("Claude's side files, sub-agents and job record", async ({ machine }) => {
  machine.write(`.claude/file-history/${claudeSession(machine).id}/a@v1`, 'of a neighbour');
  machine.write('.claude/history.jsonl', '{"display":"Fix the build"}\n');
  await expectRoundTrip(machine, '.claude', () => {
    const session = claudeSession(machine);
    const { id, path } = session;
    machine.write(path.replace('.jsonl', '/subagents/agent-a1.jsonl'), '{}\n');
    machine.write(path.replace('.jsonl', '/tool-results/größe 1.txt'), Buffer.from([0xff, 0, 10]));
    const sideFiles = [`file-history/${id}/a@v1`, `tasks/${id}/1.json`, `todos/${id}-agent-1.json`, `debug/${id}.txt`];
    for (const name of sideFiles) machine.write(`.claude/${name}`, name);
    writeJob(machine, session);
    return session;
  });
});

test('never a worktree, nor the job record that owns one', async ({ machine }) => {
  const session = claudeSession(machine);
  const checkouts = ['src/app/.claude/worktrees/fix', `.claude/tasks/${session.id}/checkout`];
  const kept = checkouts.flatMap((path) => ['.git', 'work.txt'].map((name) => machine.write(`${path}/${name}`, 'x')));
  kept.push(writeJob(machine, session, { worktreePath: machine.path(checkouts[0]) }));
  expect(await act(machine, 'delete', '--purge', session.id)).toEqual(did(session));
  expect(kept.filter(existsSync)).toEqual(kept);
});

test("Gemini's side files and sub-agents", async ({ machine }) => {
  geminiSession(machine);
  await expectRoundTrip(machine, '.gemini', () => {
    const session = geminiSession(machine);
    const subagent = crypto.randomUUID();
    const sideFiles = [`chats/${session.id}/${subagent}.jsonl`, `tool-outputs/session-${subagent}/1.txt`];
    for (const name of sideFiles) machine.write(`.gemini/tmp/app/${name}`, '{}\n');
    return session;
  });
});

test("Codex's sub-agents, snapshots, rows and name", async ({ machine }) => {
  const session = namedCodexSession(machine, 'Release notes');
  codexSession(machine, { meta: { source: { subagent: { thread_spawn: { parent_thread_id: session.id } } } } });
  machine.write(`.codex/shell_snapshots/${session.id}.1.sh`, 'export A=1');
  const whole = contentsOf(machine, '.codex');
  await act(machine, 'delete', session.id);
  expect(contentsOf(machine, '.codex')).toEqual({
    'logs_2.sqlite': { logs: [] },
    'state_5.sqlite': { threads: [] },
    'session_index.jsonl': whole['session_index.jsonl'],
  });
  await act(machine, 'restore', session.id);
  expect(contentsOf(machine, '.codex')).toEqual(whole);
});

test('rows come back after the agent has added a column and dropped their project', async ({ machine }) => {
  const session = opencodeSession(machine);
  await act(machine, 'delete', session.id);
  withSqlite(session.path, (database) => database.exec('ALTER TABLE session ADD mood TEXT; DELETE FROM project'));
  expect(await act(machine, 'restore', session.id)).toEqual(did(session));
  expect(await machine.json('list')).toMatchObject([{ session: session.id, title: 'Fix the build' }]);
});

test('a symlink among the side files goes, and what it leads to stays', async ({ machine }) => {
  const session = claudeSession(machine);
  const precious = [machine.write('notes/a.txt', 'mine'), machine.write(`elsewhere/${session.id}/b.txt`, 'mine')];
  symlinkSync(machine.path('notes'), session.path.replace('.jsonl', ''));
  symlinkSync(machine.path('elsewhere'), machine.path('.claude/file-history'));
  expect(await act(machine, 'delete', '--purge', session.id)).toEqual(did(session));
  expect(precious.filter(existsSync)).toEqual(precious);
  expect(contentsOf(machine, '.claude/projects')).toEqual({});
});

test.for([
  ['transcript', claudeSession, dirname],
  ['database', opencodeSession, (path) => path],
])('a %s that lies outside its store, behind a symlink, is left alone', async ([, write, linkOf], { machine }) => {
  const session = write(machine);
  renameSync(linkOf(session.path), machine.path('outside'));
  symlinkSync(machine.path('outside'), linkOf(session.path));
  expect(await act(machine, 'delete', session.id)).toEqual(skipped(session, 'outside_store'));
  expect(await machine.ids()).toEqual([session.id]);
});

test('several deletes at once take each session once', async ({ machine }) => {
  const sessions = [claudeSession, claudeSession, codexSession, opencodeSession].map((write) => write(machine));
  const ids = sessions.map(({ id }) => id).sort();
  const results = await Promise.all([1, 2, 3].map(() => act(machine, 'delete', 'src/app')));
  expect(results.flatMap(({ done }) => done).sort()).toEqual(ids);
  expect(results.map(({ status }) => status)).toEqual([0, 0, 0]);
  await act(machine, 'restore', 'src/app');
  expect((await machine.ids()).sort()).toEqual(ids);
});
