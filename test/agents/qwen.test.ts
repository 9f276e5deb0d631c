import { expect, test } from 'vitest';
import { about, useDesk } from './support/desk.ts';
import { essentials, takesHandoff } from './support/essentials.ts';
import { QWEN } from './support/qwen.ts';

const desk = useDesk(QWEN);

essentials(desk);
takesHandoff(desk);

test('one that waits for permission is blocked, and still has to ask when it is resumed', async () => {
  const terminal = await (await desk.terminal('asking')).launch('qwen --approval-mode default');
  await terminal.send('topic-asking run: touch allowed');
  const { session } = await terminal.listed({ title: about('topic-asking'), match: 'exact', status: 'blocked' });
  await terminal.answer('Enter');
  await terminal.shows('Answer to topic-asking');
  await desk.agentps('kill', '-y', session);
  await terminal.shows('To continue this session');
  await desk.eventually(async () => (await desk.machine.sh('ps axo args')).stdout).not.toContain('qwen-code');

  await (await desk.terminal('again')).launch(`agentps resume ${session}`);
  expect(desk.commands()).toContain(`--resume ${session} -m mock-large --approval-mode default`);
  await desk.agentps('kill', '-y', session);
});

test('a headless run is paired, and killed', async () => {
  const job = await desk.start(desk.agent.headless('topic-batch hold: batch'));
  await desk.model.receives('topic-batch');
  const row = await desk.listed('topic-batch', { match: 'inferred', status: 'working' });
  await desk.agentps('kill', '-y', row.short_id);
  await job.ended;
  await desk.eventually(() => desk.model.dropped()).toContain('batch');
});
