import { existsSync, utimesSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { summarise } from '../../../handlers/claude/summary.ts';
import { act, contentsOf, did, skipped } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { registerClaude, startAgent, startClaude } from '../../support/stand-ins.ts';
import { claudeRecords, claudeSession, DAY, writeDated } from '../../support/stores.ts';

/** Writes a session that /clear began at this time. */
function clearedSession(machine, cwd, at) {
  const id = crypto.randomUUID();
  const { user } = claudeRecords({ id, cwd, at });
  const records = [
    user('<local-command-caveat>Made up</local-command-caveat>', { isMeta: true }),
    user('<command-name>/clear</command-name>'),
    user('The next task'),
  ];
  writeDated(machine, `.claude/projects/${cwd.replace(/[^a-zA-Z0-9]/g, '-')}/${id}.jsonl`, records, Date.now());
  return { id };
}

describe('a registry that keeps the id from before /clear', () => {
  test('holds the session that /clear began, and no other', async ({ machine }) => {
    const own = claudeSession(machine);
    await startClaude(machine, own);
    const now = Date.now();
    const open = clearedSession(machine, own.cwd, now);
    const closed = [
      clearedSession(machine, own.cwd, now - DAY),
      clearedSession(machine, machine.mkdir('elsewhere'), now),
      claudeSession(machine, { at: now }),
    ];
    expect(await act(machine, 'delete', open.id)).toEqual(skipped(open, 'may_be_open'));
    for (const session of closed) expect(await act(machine, 'delete', session.id)).toEqual(did(session));
  });

  test('holds nothing once the registered session has gone on', async ({ machine }) => {
    const own = claudeSession(machine, { at: Date.now() + 60_000 });
    await startClaude(machine, own);
    const left = clearedSession(machine, own.cwd, Date.now());
    expect(await act(machine, 'delete', left.id)).toEqual(did(left));
  });
});

test('a process that the registry names protects its session, whatever it is called', async ({ machine }) => {
  const [exact, undated, stale] = [claudeSession(machine), claudeSession(machine), claudeSession(machine)];
  const register = async (session, entry) =>
    registerClaude(machine, (await startAgent(machine, 'assistant')).pid, session, entry);
  await register(exact);
  await register(undated, { procStart: undefined, startedAt: Date.now() + 60_000 });
  await register(stale, { procStart: undefined, startedAt: Date.now() - DAY });
  expect(await act(machine, 'delete', exact.id)).toEqual(skipped(exact, 'live'));
  expect(await act(machine, 'delete', undated.id)).toEqual(skipped(undated, 'may_be_open'));
  expect(await act(machine, 'delete', stale.id)).toEqual(did(stale));
});

test.for([
  ['dialog open', 'idle'],
  ['permission prompt', 'blocked'],
  ['input needed', 'blocked'],
])('waiting with "%s" is %s', async ([waitingFor, status], { machine }) => {
  await startClaude(machine, claudeSession(machine), { entry: { status: 'waiting', waitingFor } });
  expect(await machine.json('list')).toMatchObject([{ status }]);
});

test('a question and a plan are shown with their tools', async ({ machine }) => {
  const questions = [{ question: 'Which fruit?' }, { question: 'How many?' }];
  const records = ({ tool }) => [tool('AskUserQuestion', { questions }), tool('ExitPlanMode', { plan: 'Buy pears' })];
  const { id } = claudeSession(machine, { records });
  expect((await machine.json('show', id)).last_tools).toMatchObject([
    { text: 'Which fruit?\nHow many?' },
    { text: 'Buy pears' },
  ]);
});

test('a fresh agent is not given a session whose only time is a renewed mtime', async ({ machine }) => {
  const id = crypto.randomUUID();
  const { path } = claudeSession(machine, { id, at: Date.now() - 90 * DAY });
  const undated = machine.read(path).replaceAll('"timestamp"', '"other"');
  const { pid } = await startAgent(machine, 'claude');
  utimesSync(machine.write(path, undated), new Date(), new Date());
  expect(await machine.json('list', '--live')).toMatchObject([{ pid, session: null }]);
});

describe('side files', () => {
  function withSideFiles(machine) {
    const session = claudeSession(machine);
    const marker = machine.write(session.path.replace(/jsonl$/, 'desktop-released.json'), '{}');
    for (const folder of ['uploads', 'image-cache']) machine.write(`.claude/${folder}/${session.id}/1.png`, 'Made up');
    return { ...session, marker };
  }

  test('go to the trash with their session, and come back', async ({ machine }) => {
    withSideFiles(machine);
    const others = contentsOf(machine, '.claude');
    const session = withSideFiles(machine);
    const all = contentsOf(machine, '.claude');
    expect(await act(machine, 'delete', session.id)).toEqual(did(session));
    expect(contentsOf(machine, '.claude')).toEqual(others);
    await machine.agentps('restore', session.id);
    expect(contentsOf(machine, '.claude')).toEqual(all);
  });

  test('that stand beside the transcript move with it', async ({ machine }) => {
    const session = withSideFiles(machine);
    expect(await act(machine, 'mv', session.cwd, machine.mkdir('src/renamed'))).toEqual(did(session));
    const [{ session_path }] = await machine.json('list');
    const moved = session_path.replace(/jsonl$/, 'desktop-released.json');
    expect([session.marker, moved].map(existsSync)).toEqual([false, true]);
  });
});

describe('the summary', () => {
  test('has the latest directory, unless the session was moved since', ({ machine }) => {
    const later = ({ user }) => user('Go on', { cwd: '/renamed' });
    const summaryOf = (records) => summarise(claudeSession(machine, { records }));
    expect(summaryOf([]).lastCwd).toBeUndefined();
    expect(summaryOf((make) => [later(make)])).toMatchObject({ cwd: machine.path('src/app'), lastCwd: '/renamed' });
    const moved = summaryOf((make) => [later(make), { type: 'relocated', relocatedCwd: '/moved' }]);
    expect(moved).toMatchObject({ cwd: '/moved', lastCwd: undefined });
  });

  test.for([
    ['app/.claude/worktrees/tax', 'app/.claude/worktrees/tax', 'app/lib', 'app'],
    ['app-tax', 'app-tax', 'app', 'app'],
    ['moved', 'app-tax', 'app', undefined],
  ])(
    'in %s, with the worktree %s entered from %s, has the repository %s',
    ([cwd, worktree, from, repo], { machine }) => {
      const worktreeSession = { originalCwd: machine.path(from), worktreePath: machine.path(worktree) };
      const records = [worktreeSession, null].map((state) => ({ type: 'worktree-state', worktreeSession: state }));
      expect(summarise(claudeSession(machine, { cwd, records })).repo).toBe(repo && machine.path(repo));
    },
  );
});
