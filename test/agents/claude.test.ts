import { expect, test } from 'vitest';
import { act, skipped } from '../support/actions.ts';
import { CLAUDE } from './support/claude.ts';
import { about, useDesk } from './support/desk.ts';
import { everydayUse } from './support/scenarios.ts';

const desk = useDesk(CLAUDE);

everydayUse(desk);

test('a menu that the user opened does not block, and a question does and is shown', async () => {
  const terminal = await (await desk.terminal('asking')).launch();
  await terminal.ask('topic-asking hello');
  const { session, pid } = await terminal.listed({ status: 'idle' });
  await terminal.enter('/model');
  await desk.eventually(() => desk.machine.read(`.claude/sessions/${pid}.json`)).toContain('dialog open');
  expect(await terminal.rows()).toMatchObject([{ status: 'idle' }]);
  await terminal.answer('Escape', 'Select model');

  await terminal.send('topic-asking ask: Which fruit?');
  await terminal.listed({ status: 'blocked' });
  await desk
    .eventually(async () => (await desk.agentps('show', session)).last_tools)
    .toMatchObject([{ tool: 'AskUserQuestion', text: 'Which fruit?' }]);
  await desk.agentps('kill', '-y', session);
});

test('where the registry keeps the id from before /clear, the new session is not deleted', async () => {
  const terminal = await (await desk.terminal('cleared')).launch();
  await terminal.ask('topic-before hello');
  const { pid } = await terminal.listed({ title: about('topic-before'), status: 'idle' });
  const path = `.claude/sessions/${pid}.json`;
  const stale = desk.machine.read(path);
  await terminal.enter('/clear');
  await terminal.listed({ title: null });
  await terminal.ask('topic-after hello');
  const { session } = await terminal.listed({ title: about('topic-after'), status: 'idle' });

  desk.machine.write(path, stale);
  expect(await act(desk.machine, 'delete', session)).toEqual(skipped({ id: session }, 'may_be_open'));
  await desk.agentps('kill', '-y', `pid:${pid}`);
});

async function backgroundJob(topic) {
  const { stdout } = await (await desk.start(['--bg', `${topic} hold: ${topic}`])).ended;
  await desk.model.receives(topic);
  const row = await desk.listed(topic, { status: 'working', match: 'exact', pane: null });
  expect(row.where).toMatch(/^bg:\w+$/);
  const job = row.where.slice('bg:'.length);
  expect(stdout).toContain(job);
  return { ...row, job };
}

const stopped = [];

test.for([[[]], [['-9']]])('kill %j stops a background job through claude stop', async ([options]) => {
  const { job, pid, session } = await backgroundJob(`topic-job${stopped.length}`);
  await desk.agentps('kill', '-y', ...options, session);
  expect(desk.commands()).toContain(`stop ${job}`);
  expect(await desk.machine.isAlive(pid)).toBe(false);
  stopped.push(session);
});

test('resume attaches to a background job, and no stopped job respawns', async () => {
  const { job, pid, session } = await backgroundJob('topic-joined');
  desk.model.release('topic-joined');
  const terminal = await desk.terminal('joined');
  await terminal.run(`agentps resume ${session}`);
  await terminal.shows('Answer to topic-joined');
  expect(desk.commands()).toContain(`attach ${job}`);
  expect(await desk.rows('--live')).toMatchObject([{ session, pids: [pid], where: `bg:${job}` }]);

  // A worker that is merely signalled comes back. By then, those stopped before it would have come back too.
  await terminal.close();
  await desk.machine.sh(`kill -9 ${pid}`);
  await desk.eventually(() => desk.row(session)).toSatisfy((row) => row.live && row.pid !== pid);
  expect(stopped).toHaveLength(2);
  // While it loads, the new worker may register under a passing id.
  await desk.eventually(() => desk.machine.ids('--live')).toEqual([session]);
});
