import { expect, test } from 'vitest';
import { CLAUDE } from './support/claude.ts';
import { useDesk } from './support/desk.ts';
import { everydayUse } from './support/scenarios.ts';

const desk = useDesk(CLAUDE);

everydayUse(desk);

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
