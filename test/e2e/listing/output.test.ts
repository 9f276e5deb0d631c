import { expect } from 'vitest';
import { AGENTPS, test } from '../../support/machine.ts';
import { claudeSession } from '../../support/stores.ts';

const linesOf = ({ stdout }) => stdout.trimEnd().split('\n');

test('in a pipe nothing is cut, coloured or left out, and a closed pipe is success', async ({ machine }) => {
  const [cwd, prompt] = [`src/${'deep/'.repeat(40)}app`, 'A long title '.repeat(6).trim()];
  for (let n = 0; n < 300; n++) claudeSession(machine, { cwd: cwd.slice(0, 150), prompt });
  const listing = await machine.agentps({ env: { COLUMNS: '40', FORCE_COLOR: '1' } });
  expect(
    linesOf(listing).filter((line) => line.includes(machine.path(cwd.slice(0, 150))) && line.endsWith(prompt)),
  ).toHaveLength(300);
  expect(listing.stdout).not.toContain('\x1b');
  const closed = await machine.sh('{ agentps --json; echo "status $?" >&2; } | head -c 1');
  expect(closed).toMatchObject({ stdout: '[', stderr: 'status 0\n' });
  expect(await machine.sh('agentps >/dev/full')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('cannot write'),
  });
});

test('off Linux it takes the portable platform', async ({ machine }) => {
  const macOS = machine.write('darwin.cjs', "Object.defineProperty(process, 'platform', { value: 'darwin' });");
  const run = (...args) => machine.run([AGENTPS[0], '--require', macOS, AGENTPS[1], ...args]);
  expect(JSON.parse((await run('doctor', '--json')).stdout).versions).toMatchObject({ platform: 'portable' });
  expect(await run('resume', '--help')).toMatchObject({ status: 0, stdout: expect.stringContaining('--print') });
});
