import { expect } from 'vitest';
import { act, did, skipped, untilAsked } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { registerClaude, startAgent, startClaude } from '../../support/stand-ins.ts';
import { claudeSession, codexSession } from '../../support/stores.ts';

async function runningClaude(machine, options) {
  const session = claudeSession(machine);
  return [session, await startClaude(machine, session, options)];
}

test('a process that moves to another session while the question is open is spared', async ({ machine }) => {
  const [session, agent] = await runningClaude(machine);
  const sayYes = await untilAsked(machine, 'kill', session.id);
  await registerClaude(machine, agent.pid, claudeSession(machine));
  expect(await sayYes()).toEqual(skipped(session, 'changed'));
  expect(await machine.isAlive(agent.pid)).toBe(true);
});

test('so is a process that takes over the session while the question is open', async ({ machine }) => {
  const [session, agent] = await runningClaude(machine);
  const sayYes = await untilAsked(machine, 'kill', session.id);
  await machine.signal(agent.pid);
  const successor = await startClaude(machine, session);
  expect(await sayYes()).toEqual(skipped(session, 'changed'));
  expect(await machine.isAlive(successor.pid)).toBe(true);
});

test('a process that holds two sessions stops only when both are selected', async ({ machine }) => {
  const [one, other] = [codexSession(machine), codexSession(machine)];
  const agent = await startAgent(machine, 'codex', { writes: [one.path, other.path] });
  expect(await act(machine, 'kill', '-9', one.id)).toEqual(skipped(one, 'shared_process'));
  expect(await machine.isAlive(agent.pid)).toBe(true);
  expect(await act(machine, 'kill', one.id, other.id)).toEqual(did(one, other));
});

test('a session in a shared service, with no process of its own, costs the service nothing', async ({ machine }) => {
  const session = codexSession(machine);
  const service = await startAgent(machine, 'codex', { args: ['app-server'], writes: [session.path] });
  expect(await act(machine, 'kill', '-9', session.id)).toEqual(skipped(session, 'no_process'));
  expect(await machine.isAlive(service.pid)).toBe(true);
});

test('a tool knows its own session by the environment too, also under a sub-agent', async ({ machine }) => {
  const session = codexSession(machine);
  const meta = { source: { subagent: { thread_spawn: { parent_thread_id: session.id } } } };
  const subagent = codexSession(machine, { meta });
  await startAgent(machine, 'codex', { writes: [session.path, subagent.path] });
  for (const { id } of [session, subagent]) {
    const env = { CODEX_THREAD_ID: id };
    expect(await act(machine, 'kill', session.id, { env })).toEqual(skipped(session, 'own_session'));
  }
});
