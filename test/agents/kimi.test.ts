import { expect, test } from 'vitest';
import { about, useDesk } from './support/desk.ts';
import { essentials, tellsItsOwnTurns } from './support/essentials.ts';
import { KIMI } from './support/kimi.ts';

const desk = useDesk(KIMI);

essentials(desk);
tellsItsOwnTurns(desk, 'kimi -c');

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

test('it waits for the command that it asks about, and a menu is no question', async () => {
  const terminal = await (await desk.terminal('twice')).launch();
  for (const file of ['first', 'second']) {
    await terminal.send(`topic-${file} run: touch ${file}`);
    const { session } = await terminal.listed({ status: 'blocked' });
    expect((await desk.agentps('show', session)).waiting_for).toContain(`touch ${file}`);
    await terminal.answer('Enter');
    await terminal.listed({ status: 'idle' });
  }
  await terminal.enter('/model');
  await terminal.shows(/select a model/i);
  await desk.agentps('kill', '-y', (await terminal.listed({ status: 'idle' })).session);
});

test('the title that a killed one leaves does not give its restored session to a fresh one', async () => {
  const terminal = await (await desk.terminal('reused')).launch();
  await terminal.ask('topic-stale hello');
  const { session, pid } = await terminal.listed({ title: about('topic-stale') });
  await desk.machine.sh(`kill -KILL ${pid}`);
  await desk.eventually(() => desk.rows('--live')).toEqual([]);
  await desk.agentps('delete', '-y', session);
  await terminal.launch();
  await desk.agentps('restore', session);
  expect(await terminal.rows()).toMatchObject([{ session: null }]);
});
