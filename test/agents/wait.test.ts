import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { AGENTPS } from '../support/machine.ts';
import { CLAUDE } from './support/claude.ts';
import { useDesk } from './support/desk.ts';

const desk = useDesk(CLAUDE);
const start = (...args) => desk.machine.start([...AGENTPS, ...args]);

test('wait and watch follow a Claude through a turn, a permission and its end', async () => {
  const terminal = await (await desk.terminal('turn')).launch();
  const { session } = await terminal.listed({ status: 'idle', match: 'exact' });
  const wait = (...args) => desk.agentps('wait', session, '--timeout', '1m', ...args);
  const watch = await start('watch', session, '--initial');
  await watch.prints('started');

  await terminal.send('topic-turn hold: turn');
  await wait('--until', 'working');
  const waiting = await start('wait', session);
  expect(await desk.machine.agentps('wait', session, '--timeout', '3s')).toMatchObject({ status: 1 });
  expect(await desk.agentps('status')).toMatchObject({ live: 1, working: 1 });
  await watch.prints('"status":"working"');
  expect(waiting.stdout).toBe('');
  desk.model.release('turn');
  expect(await waiting.ended).toMatchObject({ status: 0, stdout: expect.stringContaining('  idle  ') });
  await terminal.shows('Answer to topic-turn');

  await terminal.send('topic-turn run: touch made');
  expect(await wait('--until', 'blocked')).toMatchObject([{ session, status: 'blocked' }]);
  await watch.prints('"status":"blocked"');
  await terminal.answer('Enter');
  await desk.eventually(() => existsSync(`${desk.project}/made`)).toBe(true);
  await wait('--until', 'idle');

  await terminal.enter('/exit');
  expect(await wait('--until', 'exited')).toMatchObject([{ session, live: false }]);
  await watch.prints('"event":"ended"');
});
