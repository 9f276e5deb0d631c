import { expect, test } from 'vitest';
import { CODEX } from './support/codex.ts';
import { about, useDesk } from './support/desk.ts';
import { everydayUse } from './support/scenarios.ts';

const desk = useDesk(CODEX);

everydayUse(desk);

test('with no terminal title, /resume never leaves the process on the thread that it left', async () => {
  const cwd = desk.machine.mkdir('src/shop/switch');
  const { session } = await desk.pastSession('topic-target hello', cwd);
  const terminal = await desk.plainTerminal('switch', cwd);
  await terminal.ask('topic-behind hello');
  const { pid } = await desk.listed('topic-behind', { pid: expect.any(Number) });
  await terminal.enter(`/resume ${session}`);
  await terminal.shows('Answer to topic-target');

  expect(await desk.rows(`pid:${pid}`)).toMatchObject([{ session: expect.toBeOneOf([null, session]) }]);
  await desk.agentps('kill', '-y', `pid:${pid}`);
});

test('codex exec is paired exactly, and killed', async () => {
  const job = await desk.start(desk.agent.headless('topic-exec hold: exec'));
  const row = await desk.listed('topic-exec', { pid: job.pid, match: 'exact', status: 'working', daemon_pid: null });
  await desk.model.receives('topic-exec');
  await desk.agentps('kill', '-y', row.short_id);
  await job.ended;
  await desk.eventually(() => desk.model.dropped()).toContain('exec');
});

test('a turn whose terminal has gone is interrupted, while the other thread and the daemon live on', async () => {
  const gone = await (await desk.terminal('gone')).launch();
  const staying = await (await desk.terminal('staying')).launch();
  await gone.send('topic-gone hold: gone');
  await staying.send('topic-staying hold: staying');
  await gone.close();
  const row = await desk.listed('topic-gone', { pids: [], status: 'working', match: 'exact' });

  await desk.agentps('kill', '-y', row.short_id);
  await desk.eventually(() => desk.model.dropped()).toContain('gone');
  await staying.listed({ title: about('topic-staying'), status: 'working', daemon_pid: row.daemon_pid });
  desk.model.release('staying');
  await staying.shows('Answer to topic-staying');
  await staying.close();
});

test('a blocked thread shows the command that it asks about, and a menu does not block', async () => {
  const terminal = await (await desk.terminal('asking')).launch();
  const commands = async (id) => (await desk.agentps('show', id)).last_tools.map(({ text }) => text);
  await terminal.send('topic-asking run: echo first');
  const { session } = await terminal.listed({ status: 'blocked' });
  expect(await commands(session)).toEqual(['echo first']);
  await terminal.answer('Enter');
  await terminal.listed({ status: 'idle' });

  await terminal.send('topic-asking run: echo second');
  await terminal.listed({ status: 'blocked' });
  expect(await commands(session)).toEqual(['echo first', 'echo second']);
  await terminal.answer('Enter');
  await terminal.listed({ status: 'idle' });
  expect(await commands(session)).toEqual(['echo first', 'echo second']);

  await terminal.enter('/model');
  await terminal.shows(/Select Model/i);
  expect(await terminal.rows()).toMatchObject([{ status: 'idle' }]);
  await desk.agentps('kill', '-y', session);
});

test('a thread that is resumed after a crash in mid-turn is idle, and can be killed', async () => {
  const crashing = await (await desk.terminal('crashing')).launch();
  await crashing.send('topic-crash hold: crash');
  const { session, pids, daemon_pid } = await crashing.listed({ status: 'working' });
  await desk.machine.sh(`kill -9 ${daemon_pid} ${pids.join(' ')}`);
  await crashing.close();

  for (const [name, options] of [
    ['direct', '--no-daemon'],
    ['hosted', ''],
  ]) {
    const terminal = await (await desk.terminal(name)).launch(`codex ${options} resume ${session}`);
    const { pid } = await terminal.listed({ session, status: 'idle' });
    await desk.agentps('kill', '-y', session);
    expect(await desk.machine.isAlive(pid)).toBe(false);
  }
});

test('codex --no-daemon is paired exactly, and its name survives delete and restore', async () => {
  const terminal = await (await desk.terminal('alone')).launch('codex --no-daemon');
  await terminal.send('topic-alone run: true');
  await terminal.shows(desk.agent.asking);
  const { session } = await terminal.listed({ match: 'exact', status: 'blocked', daemon_pid: null });
  await terminal.answer('Enter');
  await terminal.listed({ session, status: 'idle' });
  await terminal.enter('/rename Spring prices');
  await terminal.listed({ session, title: 'Spring prices' });
  await desk.agentps('kill', '-y', session);

  await desk.agentps('delete', '-y', session);
  expect(await desk.row(session)).toBeUndefined();
  await desk.agentps('restore', session);
  expect(await desk.row(session)).toMatchObject({ title: 'Spring prices' });
  const resumed = await (await desk.terminal('named')).launch(`agentps resume ${session}`);
  await desk.eventually(() => desk.tmux('display-message', '-p', '-t', resumed.pane, '#T')).toContain('Spring prices');
});
