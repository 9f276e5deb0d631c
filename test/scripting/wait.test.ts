import { chmodSync } from 'node:fs';
import { expect } from 'vitest';
import { AGENTPS, test } from '../support/machine.ts';
import { registerClaude, startAgent, startClaude } from '../support/stand-ins.ts';
import { claudeSession } from '../support/stores.ts';

const short = ({ id }) => id.slice(0, 8);
const BUSY = { entry: { status: 'busy' } };
const glance = (machine, ...args) => machine.agentps('wait', '--timeout', '0', ...args);

/** A session's status is unknown at first, and the warning about that shows that wait has had its first look. */
async function startWaiting(machine, ...args) {
  const job = await machine.start([...AGENTPS, 'wait', '-d', '0.05', ...args]);
  await job.prints('does not count as idle');
  return job;
}

test('wait needs all the sessions, or with --any one, and a timeout exits 1', async ({ machine }) => {
  const [busy, idle, past] = [claudeSession(machine), claudeSession(machine), claudeSession(machine)];
  await startClaude(machine, busy, BUSY);
  await startClaude(machine, idle);

  expect(await machine.agentps('wait', 'src/app', '--timeout', '0.2s')).toMatchObject({
    status: 1,
    stderr: `agentps: timed out: ${short(busy)} is working\n`,
  });
  expect(await glance(machine, '--any')).toMatchObject({ status: 0, stdout: `${short(idle)}  idle  Fix the build\n` });
  expect(await glance(machine, idle.id, past.id)).toMatchObject({ status: 0, stderr: '' });
  expect(await glance(machine, idle.id, '--until', 'blocked,exited')).toMatchObject({ status: 1 });
  expect(await machine.agentps('wait', past.id, '--until', 'idle')).toMatchObject({
    status: 1,
    stderr: `agentps: ${short(past)} has exited, so will not be idle\n`,
  });
});

test('with nothing running, nothing is working and nothing will be blocked', async ({ machine }) => {
  expect(await machine.agentps('wait', '.', '--json')).toMatchObject({ status: 0, stdout: '[]\n' });
  expect(await machine.agentps('wait', '.', '--until', 'blocked')).toMatchObject({ status: 1 });
  expect(await machine.agentps('wait', 'feed')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no session'),
  });
  expect(await machine.agentps('wait', '--until', 'unknown')).toMatchObject({ status: 2 });
  expect(await machine.agentps('wait', '--timeout', 'soon')).toMatchObject({ status: 2 });
});

test('an unknown status is not idle, and the agent is followed into its session', async ({ machine }) => {
  const { pid } = await startAgent(machine, 'claude');
  expect(await glance(machine, `pid:${pid}`)).toMatchObject({ status: 1, stdout: `pid:${pid}  unknown  -\n` });

  const waiting = await startWaiting(machine, `pid:${pid}`, '--json');
  const session = claudeSession(machine);
  await registerClaude(machine, pid, session, { status: 'waiting' });
  const { status, stdout } = await waiting.ended;
  expect([status, JSON.parse(stdout)]).toMatchObject([0, [{ session: session.id, status: 'blocked' }]]);
});

test('a session whose registry cannot be read has not exited', async ({ machine }) => {
  const session = claudeSession(machine);
  const { pid } = await startClaude(machine, session, { entry: { status: 'novel' } });
  const waiting = await startWaiting(machine, session.id);
  chmodSync(machine.path('.claude/sessions'), 0);
  await waiting.prints('.claude/sessions');
  expect(await glance(machine, session.id)).toMatchObject({ status: 1, stdout: expect.stringContaining('unknown') });

  chmodSync(machine.path('.claude/sessions'), 0o700);
  await registerClaude(machine, pid, session);
  expect(await waiting.ended).toMatchObject({ status: 0, stdout: `${short(session)}  idle  Fix the build\n` });
});

test('an agent does not wait for itself', async ({ machine }) => {
  const session = claudeSession(machine);
  await startClaude(machine, session, BUSY);
  const env = { CLAUDE_CODE_SESSION_ID: session.id };
  expect(await glance(machine, 'src/app', { env })).toMatchObject({ status: 0, stdout: '' });
  expect((await glance(machine, session.id, { env })).stderr).toContain('runs under');
});
