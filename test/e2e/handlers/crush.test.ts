import { expect } from 'vitest';
import { register, session } from '../../support/agents/crush.ts';
import { eventually, test } from '../../support/machine.ts';

test('a project that hangs or is damaged is named, and costs only its own sessions', async ({ machine }) => {
  const { id } = session(machine);
  const damaged = machine.write(register(machine, 'src/damaged'), 'This is not a database at all.');
  // Opening a FIFO waits for ever, as on a dead mount.
  machine.mkdir('src/hung/.crush');
  const hung = register(machine, 'src/hung');
  await machine.run(['mkfifo', hung]);

  const { status, stdout, stderr } = await machine.agentps('-q');
  expect({ status, stdout }).toEqual({ status: 1, stdout: `${id}\n` });
  expect(stderr).toContain(`${hung}: its drive does not answer`);
  expect(stderr).toContain(damaged);
  await eventually(async () => (await machine.sh('cat /proc/[0-9]*/cmdline')).stdout).not.toContain(hung);
});
