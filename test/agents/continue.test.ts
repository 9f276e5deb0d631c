import { expect, test } from 'vitest';
import { CONTINUE } from './support/continue.ts';
import { about, useDesk } from './support/desk.ts';
import { essentials } from './support/essentials.ts';
import { Terminal } from './support/terminal.ts';

const desk = useDesk(CONTINUE);

essentials(desk);

test('a resume says that it is a fork, which has the conversation and names its parent', async () => {
  const { session } = await desk.pastSession('topic-origin remember the word damson');
  const terminal = await desk.terminal('resumed', desk.machine.home);
  await terminal.run(`agentps resume ${session}`);
  await terminal.shows('Ask anything');
  expect(await terminal.ask('topic-copy which word was it')).toContain('the word damson');
  const copy = await terminal.listed({ session: expect.any(String), parent: session, cwd: desk.project });
  expect(await desk.row(session)).toMatchObject({ live: false });
  expect(await desk.agentps('show', copy.session)).toMatchObject({ tokens: { input: 100 } });
  await desk.agentps('kill', '-y', copy.session);
  expect((await desk.machine.agentps('resume', session, '--print')).stderr).toContain('this is a fork');
});

test('a handoff names its document in the first prompt', async () => {
  const { session } = await desk.pastSession('topic-given hello');
  const terminal = await desk.terminal('taking');
  await terminal.run(`agentps handoff ${session} --to continue`);
  await desk.model.receives('handoff.md');
  await desk.agentps('kill', '-y', (await terminal.listed({ session: expect.any(String) })).session);
});

test('new gives it a prompt and a name, and revive goes on from that session once', async () => {
  await desk.agentps('new', 'continue', '- topic-first sloe', '--window', '--name', 'First', '--in', desk.project);
  await desk.model.receives('- topic-first sloe');
  const { session } = await desk.listed('First', { status: 'idle' });
  desk.terminals.length = 0;
  await desk.tmux('kill-server');
  await desk.eventually(() => desk.rows('--live')).toEqual([]);

  const { done } = await desk.agentps('revive', '--yes');
  expect(done).toMatchObject([{ session }]);
  expect(await desk.agentps('revive', '--yes')).toMatchObject({ planned: [] });
  const pane = done[0].where.replace('tmux:', '');
  const terminal = Object.assign(new Terminal(desk, pane), { pane });
  await terminal.shows('Ask anything');
  expect(await terminal.ask('topic-again which word')).toContain('sloe');
  await terminal.listed({ parent: session, title: about('topic-') });
});
