import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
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

test('a session that was planning still changes nothing when it is resumed', async () => {
  const terminal = await (await desk.terminal('planning')).launch('qwen --approval-mode plan');
  await terminal.ask('topic-plan run: touch forbidden');
  const { session } = await terminal.listed({ title: about('topic-plan'), status: 'idle' });
  await desk.agentps('kill', '-y', session);

  const resumed = await (await desk.terminal('planning-again')).launch(`agentps resume ${session}`);
  expect(desk.commands()).toContain(`--resume ${session} -m mock-large --approval-mode plan`);
  await resumed.ask('topic-still run: touch forbidden');
  expect(existsSync(`${desk.project}/forbidden`)).toBe(false);
  await desk.agentps('kill', '-y', session);
});

test('a menu is no question, and a session that is filed under another directory resumes there', async () => {
  const cwd = desk.machine.mkdir('src/depot');
  const terminal = await (await desk.terminal('moving', desk.machine.mkdir('src/scratch'))).launch();
  await terminal.ask('topic-moved remember the word sloe');
  const { session } = await terminal.listed({ title: about('topic-moved'), status: 'idle' });
  await terminal.enter('/model');
  await terminal.shows('Select Model');
  await terminal.listed({ session, status: 'idle' });
  await desk.agentps('kill', '-y', session);

  // This version refuses every /cd as if it were busy, so the files are moved as that command moves them.
  const chats = dirname((await desk.row(session)).session_path);
  const moved = desk.machine.mkdir(chats.replace('-scratch/', '-depot/'));
  for (const name of readdirSync(chats)) renameSync(`${chats}/${name}`, `${moved}/${name}`);
  const runtime = `${moved}/${session}.runtime.json`;
  desk.machine.write(runtime, JSON.stringify({ ...JSON.parse(desk.machine.read(runtime)), work_dir: cwd }));
  rmSync(desk.machine.path('src/scratch'), { recursive: true });
  expect(await desk.row(session)).toMatchObject({ cwd, cwd_missing: false });
  const resumed = await (await desk.terminal('moved')).launch(`agentps resume ${session}`);
  expect(await resumed.ask('later-on which word')).toContain('the word sloe');
  await desk.agentps('kill', '-y', session);
});
