import { chmodSync } from 'node:fs';
import { expect } from 'vitest';
import { AGENTPS, test } from '../../support/machine.ts';
import { registerClaude, startAgent, startClaude } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

const short = ({ id }) => id.slice(0, 8);
const glance = (machine, ...args) => machine.agentps('wait', '--timeout', '0', ...args);

/** A session's status is unknown at first, and the warning about that shows that wait has had its first look. */
async function startWaiting(machine, ...args) {
  const job = await machine.start([...AGENTPS, 'wait', '-d', '0.05', ...args]);
  await job.prints('does not count as idle');
  return job;
}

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
