import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CRUSH } from './support/crush.ts';
import { about, useDesk } from './support/desk.ts';
import { essentials } from './support/essentials.ts';

const desk = useDesk(CRUSH);

essentials(desk);

test('resume is refused with the way out, and that way opens a restored session', async () => {
  const { session } = await desk.pastSession('topic-kept remember the number 1597');
  await desk.agentps('delete', '-y', session);
  await desk.agentps('restore', session);
  expect(await desk.machine.agentps('resume', session)).toMatchObject({ status: 1, stderr: about('press Ctrl-S') });

  const terminal = await (await desk.terminal('picker')).launch();
  await terminal.press('C-s');
  await terminal.shows('topic-older');
  await terminal.enter('topic-kept');
  await terminal.shows('Answer to topic-kept');
  expect(await terminal.ask('later-on which number was it')).toContain('the number 1597');
  await desk.agentps('kill', '-y', `pid:${(await terminal.listed({})).pid}`);
});

test('alone in its project it is paired, and is blocked until its command is allowed', async () => {
  desk.machine.write('src/chore', 'touch begun; until [ -e finished ]; do sleep 0.1; done');
  const cwd = desk.machine.mkdir('src/alone');
  const terminal = await (await desk.terminal('alone', cwd)).launch();
  await desk.pastSession('topic-brief hello', cwd);
  await terminal.listed({ session: null });

  await terminal.send('topic-alone run: sh ../chore');
  const { session } = await terminal.listed({ title: about('topic-alone'), match: 'inferred', status: 'blocked' });
  await terminal.answer('Enter');
  await desk.eventually(() => existsSync(`${cwd}/begun`)).toBe(true);
  await terminal.listed({ session, status: 'working' });
  desk.machine.write(`${cwd}/finished`, '');
  await terminal.listed({ session, status: 'idle' });
  await desk.agentps('kill', '-y', session);
});

test('crush run is paired, and killed', async () => {
  const job = await desk.start(desk.agent.headless('topic-run hold: run'), desk.machine.mkdir('src/batch'));
  const { short_id } = await desk.listed('topic-run', { pid: job.pid, status: 'working' });
  await desk.model.receives('topic-run');
  await desk.agentps('kill', '-y', short_id);
  await desk.eventually(() => desk.model.dropped()).toContain('run');
});
