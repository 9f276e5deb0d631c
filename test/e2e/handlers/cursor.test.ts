import { expect } from 'vitest';
import { session } from '../../support/agents/cursor.ts';
import { AGENTPS, test } from '../../support/machine.ts';

test('more chats than there are file descriptors are all indexed', async ({ machine }) => {
  for (let count = 0; count < 80; count++) session(machine);
  const { stdout, stderr } = await machine.run([
    'sh',
    '-c',
    'ulimit -n 160; exec "$@"',
    'sh',
    ...AGENTPS,
    'index',
    '--json',
  ]);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toMatchObject({ sessions: 80 });
});
