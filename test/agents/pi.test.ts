import { test } from 'vitest';
import { about, useDesk } from './support/desk.ts';
import { essentials, takesHandoff } from './support/essentials.ts';
import { PI } from './support/pi.ts';

const desk = useDesk(PI);

essentials(desk);
takesHandoff(desk);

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
