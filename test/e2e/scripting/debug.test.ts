import { expect } from 'vitest';
import { OPENCODE } from '../../support/actions.ts';
import { test } from '../../support/machine.ts';
import { claudeSession } from '../../support/stores.ts';

test('AGENTPS_DEBUG says what each store cost, and where in the source an error arose', async ({ machine }) => {
  claudeSession(machine);
  machine.write(`${OPENCODE}/opencode.db`, 'not a database at all');
  const env = { AGENTPS_DEBUG: '1' };
  const { stderr } = await machine.agentps('show', 'ffff0', { env });
  expect(stderr).toMatch(/^agentps: debug: claude: found \d in .*: [\d.]+ ms$/m);
  expect(stderr).toMatch(/ at .*\(src\/queries\/reader\.ts:\d+:\d+\)/);
  expect((await machine.agentps('list', '--agent', 'claude', { env })).stderr).not.toContain('opencode');
  expect((await machine.agentps('show', 'ffff0')).stderr).not.toMatch(/debug| at /);
});
