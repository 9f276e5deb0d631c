import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

const short = ({ id }) => id.slice(0, 8);
const BUSY = { entry: { status: 'busy' } };
const glance = (machine, ...args) => machine.agentps('wait', '--timeout', '0', ...args);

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

test('an agent does not wait for itself', async ({ machine }) => {
  const session = claudeSession(machine);
  await startClaude(machine, session, BUSY);
  const env = { CLAUDE_CODE_SESSION_ID: session.id };
  expect(await glance(machine, 'src/app', { env })).toMatchObject({ status: 0, stdout: '' });
  expect((await glance(machine, session.id, { env })).stderr).toContain('runs under');
});
