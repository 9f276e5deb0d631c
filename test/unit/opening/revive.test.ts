import { existsSync, rmSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { act, did, failed, skipped, untilAsked } from '../../support/actions.ts';
import { test as base } from '../../support/fake-machine.ts';
import { registerClaude, startAgent, startClaude } from '../../support/stand-ins.ts';
import { append, claudeRecords, claudeSession, codexSession, DAY, HOUR } from '../../support/stores.ts';
import { FakeTmux } from './fake-tmux.ts';

const NOTE = '.local/state/agentps/running.json';
const test = base.extend({ tmux: ({ machine }, use) => use(new FakeTmux(machine)) });
const unfinished = (make) => [make.user('Go on'), make.tool('Bash', { command: 'make' })];

/** A Claude that a command has seen running. */
async function noted(machine, options, fields) {
  const session = claudeSession(machine, fields);
  const process = await startClaude(machine, session, options);
  await machine.agentps('status');
  return { ...session, process };
}

const plan = async (machine, ...args) => (await machine.json('revive', '--dry-run', ...args)).planned;
const planned = async (machine, ...args) => (await plan(machine, ...args)).map(({ session }) => session);
const reboot = (machine) => Object.assign(machine.system, { boot: Date.now() - 1000, processes: [] });

test('what went down with its server goes back to its socket, session and window, once', async ({ machine, tmux }) => {
  const socket = machine.path('../tmp/emptied/own');
  const first = await noted(machine, {
    ...tmux.pane({ window: 'api' }),
    args: ['--tools', 'Read', 'Grep', '--model', 'x'],
  });
  const second = await noted(machine, tmux.pane({ socket, session: 'side' }), { records: unfinished, mode: 'plan' });
  tmux.kill();
  tmux.kill([], socket);
  for (const command of ['status', 'list', 'status']) await machine.agentps(command);

  tmux.onOpen = (opened) => tmux.claudeIn(opened, { id: opened.argv[2], cwd: first.cwd });
  expect((await machine.json('revive', '--yes')).done).toMatchObject([
    { session: first.id, inferred: false, cut_turn: false, where: 'tmux:work:0.0', pids: [expect.any(Number)] },
    { session: second.id, inferred: false, cut_turn: true, tmux_session: 'side', tmux_window: 'code' },
  ]);
  expect(tmux.opened).toMatchObject([
    {
      socket: tmux.usual,
      session: 'work',
      window: 'api',
      argv: ['/fake/claude', '--resume', first.id, '--tools', 'Read', 'Grep'],
    },
    {
      socket,
      session: 'side',
      window: 'code',
      argv: ['/fake/claude', '--resume', second.id, '--permission-mode', 'plan'],
    },
  ]);
  expect(await act(machine, 'revive')).toEqual(did());
  expect(await act(machine, 'revive', first.id)).toEqual(skipped(first, 'live'));
});

test('one that ends, or moves on to another session, while its server goes on is forgotten', async ({
  machine,
  tmux,
}) => {
  const [ended, left] = [await noted(machine, tmux.pane()), await noted(machine, tmux.pane())];
  const next = claudeSession(machine);
  tmux.end(ended.process.pid);
  await registerClaude(machine, left.process.pid, next);
  await machine.agentps('status');
  tmux.kill();
  expect(await planned(machine)).toEqual([next.id]);
});

test('one that you stopped is not offered, though its server ends before the next command', async ({
  machine,
  tmux,
}) => {
  const [stopped, lost] = [await noted(machine, tmux.pane()), await noted(machine, tmux.pane())];
  await machine.json('kill', stopped.id, '--yes');
  tmux.kill();
  expect(await planned(machine)).toEqual([lost.id]);
});

test('one that ends while its server is shutting down is kept', async ({ machine, tmux }) => {
  const { id, process } = await noted(machine, tmux.pane());
  tmux.end(process.pid);
  tmux.server().panes = 'server exited unexpectedly';
  expect(await planned(machine)).toEqual([]);
  tmux.kill();
  expect(await planned(machine)).toEqual([id]);
});

test('an agent that outlives its server is not started twice, and keeps its place', async ({ machine, tmux }) => {
  const pane = tmux.pane();
  const launcher = await startAgent(machine, 'claude', pane);
  const session = await noted(machine, { parentPid: launcher.pid, groupId: launcher.pid, terminal: 1 });
  tmux.kill([session.process]);
  expect(await planned(machine)).toEqual([]);
  expect(await act(machine, 'revive', session.id)).toEqual(skipped(session, 'live'));
  tmux.end(session.process.pid);
  expect(await plan(machine)).toMatchObject([{ session: session.id, tmux_session: 'work' }]);
});

test('a reboot brings back what had a terminal, and no headless or nested run', async ({ machine, tmux }) => {
  const [inTmux, outside] = [await noted(machine, tmux.pane()), await noted(machine, { terminal: 2 })];
  await noted(machine, { ...tmux.pane(), args: ['-p', 'Summarise'] }, { at: Date.now() + HOUR });
  await noted(machine, { parentPid: inTmux.process.pid, terminal: 3 }, { at: Date.now() + HOUR });
  await noted(machine, {}, { at: Date.now() + HOUR });
  reboot(machine);
  expect(await plan(machine)).toMatchObject([
    { session: inTmux.id, tmux_session: 'work' },
    { session: outside.id, tmux_session: null },
  ]);
  expect(await planned(machine, outside.id.slice(0, 8))).toEqual([outside.id]);
  expect(await planned(machine, '--agent', 'codex')).toEqual([]);

  append(inTmux.path, [claudeRecords(inTmux).user('Resumed by hand')]);
  expect(await planned(machine)).toEqual([outside.id]);
});

test('a session that stores its first prompt after the last look is revived, and one that never did is dropped', async ({
  machine,
  tmux,
}) => {
  const [late, never] = [0, 1].map(() => ({ id: crypto.randomUUID(), cwd: machine.mkdir('src/app') }));
  for (const session of [late, never]) await startClaude(machine, session, tmux.pane());
  await machine.agentps('status');
  claudeSession(machine, { id: late.id });
  tmux.kill();
  expect(await planned(machine)).toEqual([late.id]);
  await machine.agentps('revive', '--agent', 'codex');
  expect(JSON.parse(machine.read(NOTE)).sightings).toMatchObject([{ session: late.id }]);
});

test('a look at one agent, or from another PID namespace, forgets nothing', async ({ machine, tmux }) => {
  const session = await noted(machine, tmux.pane());
  const before = machine.read(NOTE);
  await machine.agentps('list', '--agent', 'codex');
  Object.assign(machine.system, { pidNamespace: 'pid:[1]', processes: [] });
  await machine.agentps('status');
  expect(await act(machine, 'revive')).toEqual(skipped(session, 'other_namespace', 0));
  expect(machine.read(NOTE)).toBe(before);
  expect(await planned(machine, session.id)).toEqual([session.id]);
});

test('a running agent whose session cannot be told for a while is not forgotten', async ({ machine, tmux }) => {
  const { id, process } = await noted(machine, tmux.pane());
  rmSync(machine.path(`.claude/sessions/${process.pid}.json`));
  expect(await machine.ids('--live')).toEqual([null]);
  tmux.kill();
  expect(await planned(machine)).toEqual([id]);
});

test('the note is written only when the live set changes', async ({ machine, tmux }) => {
  await machine.agentps('status');
  expect(existsSync(machine.path(NOTE))).toBe(false);
  const session = await noted(machine, tmux.pane());
  const { ino, mode } = statSync(machine.path(NOTE));
  await registerClaude(machine, session.process.pid, session, { status: 'busy' });
  await machine.agentps('list');
  expect([statSync(machine.path(NOTE)).ino, mode & 0o777]).toEqual([ino, 0o600]);
});

test('a store that only the agent knew of is found again', async ({ machine, tmux }) => {
  const env = { CLAUDE_CONFIG_DIR: machine.path('other') };
  const session = await noted(machine, { ...tmux.pane(), env, entry: { store: 'other' } }, { store: 'other' });
  tmux.kill();
  tmux.onOpen = (opened) => tmux.fail(opened, 1, '');
  await act(machine, 'revive');
  expect(tmux.opened).toMatchObject([
    {
      argv: ['/fake/claude', '--resume', session.id],
      script: expect.stringContaining(`CLAUDE_CONFIG_DIR=${env.CLAUDE_CONFIG_DIR}`),
    },
  ]);
});

test('of two revives that planned together, one starts the agent, even before that has a session', async ({
  machine,
  tmux,
}) => {
  const session = await noted(machine, tmux.pane());
  tmux.kill();
  tmux.onOpen = (opened) => tmux.claudeIn(opened, session);
  const confirm = await untilAsked(machine, 'revive');
  expect(await act(machine, 'revive')).toEqual(did(session));
  rmSync(machine.path('.claude/sessions'), { recursive: true });
  expect(await confirm()).toEqual(skipped(session, 'changed', 0));
  expect(await machine.agentps('resume', session.id, '--window')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('is already open in PID'),
  });
  expect(tmux.opened).toHaveLength(1);
});

test('an agent that ends at once says why, and is offered again', async ({ machine, tmux }) => {
  const session = await noted(machine, tmux.pane());
  tmux.kill();
  tmux.onOpen = (opened) => tmux.fail(opened, 3, 'Please log in');
  expect(await machine.json('revive', '--yes')).toMatchObject({
    failed: [{ reason: 'claude ended at once with status 3: Please log in' }],
  });
  expect(await plan(machine)).toMatchObject([{ session: session.id, tmux_window: 'code' }]);
});

test('it asks first, and --forget dismisses without opening or deleting', async ({ machine, tmux }) => {
  const [one, other] = [await noted(machine, tmux.pane()), await noted(machine, tmux.pane())];
  tmux.kill();
  expect(await machine.agentps('revive', { input: 'n\n' })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('work:code'),
  });
  expect(await act(machine, 'revive', '--forget', one.id)).toEqual(did(one));
  expect(await planned(machine)).toEqual([other.id]);
  expect(await act(machine, 'revive', one.id)).toEqual(skipped(one, 'not_found'));
  expect([tmux.opened, existsSync(one.path)]).toEqual([[], true]);
});

test('with no note, stale registries and the unfinished turns of the last day of work are inferred', async ({
  machine,
  tmux,
}) => {
  const at = Date.now() - 9 * DAY;
  const stale = claudeSession(machine, { at: at - 5 * DAY });
  await registerClaude(machine, 4711, stale, { procStart: '1' });
  const cut = codexSession(machine, { at, records: (make) => [make.user('Go on')] });
  claudeSession(machine, { at });
  claudeSession(machine, { at: at - 2 * DAY, records: unfinished });
  // The note that the first command begins knows nothing of them either.
  await noted(machine, tmux.pane(), { cwd: 'src/web' });
  expect(await plan(machine)).toMatchObject([
    { session: stale.id, inferred: true, cut_turn: false },
    { session: cut.id, inferred: true, cut_turn: true },
  ]);
  tmux.onOpen = (opened) => tmux.fail(opened, 1, '');
  expect(await act(machine, 'revive', stale.id)).toEqual(failed(stale, 'error'));
  await act(machine, 'revive', '--forget', cut.id);
  expect(await planned(machine)).toEqual([stale.id]);
});

test("a newer version's note is refused unharmed, and a damaged one is replaced", async ({ machine, tmux }) => {
  machine.write(NOTE, '{"format": 2}');
  const { id } = await noted(machine, tmux.pane());
  expect(await machine.agentps('revive')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('newer agentps'),
  });
  expect(machine.read(NOTE)).toBe('{"format": 2}');
  machine.write(NOTE, '{"form');
  expect(await machine.agentps('status')).toMatchObject({ status: 0, stderr: '' });
  tmux.kill();
  expect(await planned(machine)).toEqual([id]);
});
