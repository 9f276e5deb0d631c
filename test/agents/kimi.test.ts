import { expect, test } from 'vitest';
import { about, useDesk } from './support/desk.ts';
import { essentials } from './support/essentials.ts';
import { KIMI } from './support/kimi.ts';

const desk = useDesk(KIMI);

essentials(desk);

test('one that waits for permission is blocked, and kill ends the command that it was then allowed', async () => {
  const terminal = await (await desk.terminal('asking')).launch();
  const sleepers = async () => (await desk.machine.sh('ps axo args | grep -c "^sleep 600"')).stdout.trim();
  await terminal.send('topic-asking run: sleep 600');
  const { session } = await terminal.listed({ title: about('topic-asking'), status: 'blocked' });
  await terminal.answer('Enter');
  await desk.eventually(sleepers).toBe('1');
  await terminal.listed({ session, status: 'working' });

  await desk.agentps('kill', '-y', session);
  expect(await sleepers()).toBe('0');
});
