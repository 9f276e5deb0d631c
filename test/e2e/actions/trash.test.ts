import { chmodSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { act } from '../../support/actions.ts';
import { test } from '../../support/machine.ts';
import { claudeSession, opencodeSession } from '../../support/stores.ts';

test('the trash is private, and a file gets its own mode back', async ({ machine }) => {
  const session = claudeSession(machine);
  chmodSync(session.path, 0o664);
  opencodeSession(machine);
  await act(machine, 'delete', 'src/app');
  const { stdout } = await machine.sh("find .local/share/agentps -printf '%y %m\\n' | sort -u");
  expect(stdout).toBe('d 700\nf 600\n');
  await act(machine, 'restore', session.id);
  expect(statSync(session.path).mode & 0o777).toBe(0o664);
});
