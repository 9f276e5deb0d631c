import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { about, useDesk } from './support/desk.ts';
import { configure, GEMINI } from './support/gemini.ts';
import { everydayUse } from './support/scenarios.ts';

const desk = useDesk(GEMINI);

everydayUse(desk);

test('resume --in continues a session whose directory is gone', async () => {
  const { session, cwd } = await desk.pastSession(
    'topic-moved remember the colour teal',
    desk.machine.mkdir('src/old'),
  );
  rmSync(cwd, { recursive: true });
  const elsewhere = desk.machine.mkdir('src/new');
  const terminal = await (await desk.terminal('moved')).launch(`agentps resume ${session} --in ${elsewhere}`);
  expect(await terminal.ask('over-here which colour was it')).toContain('the colour teal');
  await terminal.listed({ cwd: elsewhere, session: expect.any(String), status: 'idle' });
  expect(await desk.row(session)).toMatchObject({ live: false, cwd_missing: true });
});

test('/resume moves the process to the session that is picked', async () => {
  const cwd = desk.machine.mkdir('src/picked');
  const { session } = await desk.pastSession('topic-picked hello', cwd);
  const terminal = await (await desk.terminal('picker', cwd)).launch();
  await terminal.ask('topic-behind hello');
  const { pid } = await terminal.listed({ title: about('topic-behind') });
  await terminal.enter('/resume');
  await terminal.shows('topic-picked');
  await terminal.press('Down');
  await terminal.shows(/❯.*topic-picked/);
  await terminal.press('Enter');
  await terminal.shows('Answer to topic-picked');
  await terminal.listed({ pid, session });
});

test('an agent whose unused file was pruned by later ones gets none of their sessions, and then its own', async () => {
  configure(desk.machine, { prunes: true });
  const cwd = desk.machine.mkdir('src/pruned');
  const early = await (await desk.terminal('early', cwd)).launch();
  await early.listed({ session: expect.any(String) });
  await desk.pastSession('topic-passing hello', cwd);
  await early.listed({ session: null });

  const late = await (await desk.terminal('late', cwd)).launch();
  await late.ask('topic-late hello');
  await late.listed({ title: about('topic-late') });
  await early.listed({ session: null });
  await early.ask('topic-early hello');
  await early.listed({ title: about('topic-early') });
  await late.listed({ title: about('topic-late') });
});
