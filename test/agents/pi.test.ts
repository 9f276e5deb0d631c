import { test } from 'vitest';
import { about, useDesk } from './support/desk.ts';
import { essentials, takesHandoff, tellsItsOwnTurns } from './support/essentials.ts';
import { PI } from './support/pi.ts';

const desk = useDesk(PI);

essentials(desk);
takesHandoff(desk);
tellsItsOwnTurns(desk, 'pi -c');

test('one that is slow to start on a handoff is matched', async () => {
  const { short_id } = await desk.pastSession('topic-slow hello');
  const pause =
    'if (/\\/pi$/.test(process.argv[1])) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);';
  const preload = desk.machine.write('../pause.cjs', pause);
  const terminal = await desk.terminal('slow');
  await terminal.run(`NODE_OPTIONS='-r ${preload}' agentps handoff ${short_id} --to pi`);
  await terminal.shows('Answer to');
  const { session } = await terminal.listed({ title: about('continues one from pi'), status: 'idle' });
  await desk.agentps('kill', '-y', session);
});

test('/new moves the process to the new session, and a running tool makes the match exact', async () => {
  const terminal = await (await desk.terminal('moving')).launch();
  await terminal.ask('topic-before hello');
  await terminal.enter('/new');
  await desk.eventually(() => terminal.screen()).not.toContain('Answer to topic-before');
  await terminal.ask('topic-after hello');
  const { session } = await terminal.listed({ title: about('topic-after'), match: 'inferred', status: 'idle' });

  await terminal.send('topic-after run: sleep 600');
  await terminal.listed({ session, match: 'exact', status: 'working' });
  await desk.agentps('kill', '-y', session);
});
