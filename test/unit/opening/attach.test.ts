import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { installRecorder, startAgent, startClaude } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

test("outside tmux it uses the agent's own attach command, and a path means the one that runs there", async ({
  machine,
}) => {
  const job = claudeSession(machine);
  claudeSession(machine);
  await startClaude(machine, job, { entry: { kind: 'bg', jobId: '3f9c01aa' } });
  const calls = installRecorder(machine, 'claude', () => ({ status: 3 }));
  expect(await machine.agentps('attach', '.', { cwd: job.cwd })).toMatchObject({ status: 3 });
  expect(calls()).toMatchObject([{ args: ['attach', '3f9c01aa'], cwd: job.cwd }]);
});

test('with nothing to join, it says what to do', async ({ machine }) => {
  const [past, running] = [claudeSession(machine), claudeSession(machine)];
  const { pid } = await startClaude(machine, running);
  expect(await machine.agentps('attach', past.id)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('agentps resume'),
  });
  expect(await machine.agentps('attach', running.id)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(`PID ${pid}\\b.*outside tmux`),
  });
});

test('an ambiguous path lists the running agents by a selector that works', async ({ machine }) => {
  const fresh = await Promise.all([startAgent(machine, 'gemini'), startAgent(machine, 'gemini')]);
  const { status, stderr } = await machine.agentps('attach', 'src/app');
  expect(status).toBe(1);
  for (const { pid } of fresh) expect(stderr).toContain(`  pid:${pid}`);
  expect(stderr).not.toContain('INSTANCE:ID');
});
