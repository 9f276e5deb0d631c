import { expect, test } from 'vitest';
import { COPILOT } from './support/copilot.ts';
import { about, useDesk } from './support/desk.ts';
import { essentials } from './support/essentials.ts';

const desk = useDesk(COPILOT);

essentials(desk);

test('it is blocked while it asks, and follows /fork while the origin stays safe from deletion', async () => {
  const terminal = await (await desk.terminal('forking')).launch();
  await terminal.send('topic-origin run: touch made');
  const origin = await terminal.listed({ title: about('topic-origin'), match: 'exact', status: 'blocked' });
  await terminal.answer('Enter');
  await terminal.listed({ session: origin.session, status: 'idle' });

  await terminal.enter('/fork');
  const fork = await terminal.listed({ title: about('(fork)'), pid: origin.pid, match: 'exact', status: 'idle' });
  for (const { session } of [origin, fork])
    expect(await desk.machine.agentps('delete', '-y', session)).toMatchObject({ status: 1 });

  await terminal.send('topic-origin run: touch refused');
  await terminal.listed({ session: fork.session, status: 'blocked' });
  await terminal.answer('Escape');
  await terminal.listed({ session: fork.session, status: 'idle' });
  await desk.agentps('kill', '-y', fork.session);
});

test('a session in plan mode resumes in it, and a handoff starts a new one', async () => {
  const terminal = await (await desk.terminal('planning')).launch('copilot --plan');
  await terminal.send('topic-plan hello');
  const { session } = await terminal.listed({ title: about('topic-plan'), status: 'idle' });
  await desk.agentps('kill', '-y', session);

  await (await desk.terminal('planning-again')).launch(`agentps resume ${session}`);
  expect(desk.commands()).toContain(`--resume=${session} --plan`);
  await desk.listed('topic-plan', { session });
  await (await desk.terminal('handed')).run(`agentps handoff ${session} --to copilot`);
  expect(await desk.model.receives('This session continues one from copilot')).toContain('handoff.md');
});

test('a session follows /cwd, and a menu is no question', async () => {
  const cwd = desk.machine.mkdir('src/shop/depot');
  const terminal = await (await desk.terminal('moving')).launch();
  await terminal.ask('topic-moved hello');
  const { session } = await terminal.listed({ title: about('topic-moved'), status: 'idle' });
  await terminal.enter(`/cwd ${cwd}`);
  await terminal.listed({ session, cwd });
  await terminal.enter('/theme');
  await terminal.listed({ session, status: 'idle' });
  await desk.agentps('kill', '-y', session);
});
