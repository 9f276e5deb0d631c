// A session that is, or may be, open is never deleted; nor is one that another depends on.
import { existsSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { act, contentsOf, did, skipped, untilAsked } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { registerClaude, startAgent, startClaude } from '../../support/stand-ins.ts';
import { append, claudeRecords, claudeSession, codexSession } from '../../support/stores.ts';

test('a running session stays: a sweep says so, and naming it fails', async ({ machine }) => {
  const [running, past] = [claudeSession(machine), claudeSession(machine)];
  await startClaude(machine, running);
  expect(await act(machine, 'delete', 'src/app')).toEqual({ ...did(past), skipped: { [running.id]: 'live' } });
  expect(await act(machine, 'delete', '--purge', running.id)).toEqual(skipped(running, 'live'));
  expect(existsSync(running.path)).toBe(true);
});

test("an unmatched agent protects its own kind's sessions in its directory, and no others", async ({ machine }) => {
  const beside = claudeSession(machine);
  const [elsewhere, otherKind] = [claudeSession(machine, { cwd: 'src/site' }), codexSession(machine)];
  await startAgent(machine, 'claude');
  expect(await act(machine, 'delete', beside.id)).toEqual(skipped(beside, 'may_be_open'));
  expect(await act(machine, 'delete', elsewhere.id, otherKind.id)).toMatchObject({ status: 0, done: { length: 2 } });
});

test('an inferred agent protects what was written in its directory since it started', async ({ machine }) => {
  const [resumed, older] = [claudeSession(machine), claudeSession(machine)];
  await startAgent(machine, 'claude', { args: ['--resume', resumed.id] });
  const newer = claudeSession(machine, { at: Date.now() + 1000 });
  expect(await act(machine, 'delete', newer.id)).toEqual(skipped(newer, 'may_be_open'));
  expect(await act(machine, 'delete', older.id)).toEqual(did(older));
});

test('a directory that was renamed under a running agent makes no orphan', async ({ machine }) => {
  const old = claudeSession(machine, { cwd: 'src/old', gone: true });
  await startAgent(machine, 'claude');
  const open = claudeSession(machine, { at: Date.now() + 1000 });
  machine.move('src/app', 'src/renamed');
  expect(await act(machine, 'delete', '--orphans')).toEqual({ ...did(old), skipped: { [open.id]: 'may_be_open' } });
});

test('a claim from another PID namespace stops a sweep, and only warns when named', async ({ machine }) => {
  const session = claudeSession(machine);
  await registerClaude(machine, 1, session, { pidDomain: 'linux:pid:[1]' });
  expect(await act(machine, 'delete', 'src/app')).toEqual(skipped(session, 'other_namespace', 0));
  const { status, stderr } = await machine.agentps('delete', '--yes', session.id);
  expect(stderr).toContain('another PID namespace');
  expect([status, existsSync(session.path)]).toEqual([0, false]);
});

const forkOf = (machine, base) =>
  codexSession(machine, { meta: { forked_from_id: base.id, history_base: { thread_id: base.id } } });

test.for([
  ['is resumed', 'live', startClaude],
  ['gets an agent in its directory', 'may_be_open', (machine) => startAgent(machine, 'claude')],
  ['is written to', 'changed', (_, session) => append(session.path, [claudeRecords(session).user('One more thing')])],
])('a session that %s while the question is open stays', async ([, code, meanwhile], { machine }) => {
  const session = claudeSession(machine);
  const sayYes = await untilAsked(machine, 'delete', session.id);
  await meanwhile(machine, session);
  expect(await sayYes()).toEqual(skipped(session, code));
  expect(existsSync(session.path)).toBe(true);
});

test('while the question is open, an orphan whose directory returns stays, and a new one is not taken', async ({
  machine,
}) => {
  const session = claudeSession(machine, { gone: true });
  const sayYes = await untilAsked(machine, 'delete', '--orphans', '--purge');
  machine.mkdir('src/app');
  claudeSession(machine, { cwd: 'src/old', gone: true });
  expect(await sayYes()).toEqual(skipped(session, 'changed', 0));
  expect(await machine.ids()).toHaveLength(2);
});

test("a fork's base goes only with the fork, after it, and comes back with it", async ({ machine }) => {
  const base = codexSession(machine, { at: Date.now() });
  const fork = forkOf(machine, base);
  const before = contentsOf(machine, '.codex');
  expect(await act(machine, 'delete', base.id)).toEqual(skipped(base, 'needed'));
  expect(await act(machine, 'delete', base.id, fork.id)).toEqual(did(fork, base));
  expect(await act(machine, 'restore', fork.id)).toEqual(did(base, fork));
  expect(contentsOf(machine, '.codex')).toEqual(before);
});

test('a session that is forked while the question is open stays', async ({ machine }) => {
  const base = codexSession(machine);
  const sayYes = await untilAsked(machine, 'delete', base.id);
  forkOf(machine, base);
  expect(await sayYes()).toEqual(skipped(base, 'needed'));
});

test("a session stays while another links to its sub-agents, and the other's delete takes just the link", async ({
  machine,
}) => {
  const [origin, continued] = [claudeSession(machine), claudeSession(machine)];
  const subagent = machine.write(origin.path.replace('.jsonl', '/subagents/agent-a1.jsonl'), '{}\n');
  symlinkSync(subagent, `${machine.mkdir(continued.path.replace('.jsonl', '/subagents'))}/agent-a1.jsonl`);
  const before = contentsOf(machine, '.claude');
  expect(await act(machine, 'delete', origin.id)).toEqual(skipped(origin, 'needed'));
  expect(await act(machine, 'delete', continued.id)).toEqual(did(continued));
  expect(existsSync(subagent)).toBe(true);
  await act(machine, 'restore', continued.id);
  expect(contentsOf(machine, '.claude')).toEqual(before);
});
