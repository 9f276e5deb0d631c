import { expect, test } from 'vitest';
import { useDesk } from './support/desk.ts';
import { OPENCODE } from './support/opencode.ts';
import { everydayUse } from './support/scenarios.ts';

const desk = useDesk({ ...OPENCODE, packages: ['@opencode/cli@2.2.5'] });

everydayUse(desk);

test("delete goes through the service's own command", async () => {
  const { session } = await desk.pastSession('topic-spent hello');
  await desk.agentps('delete', '-y', session);
  // agentps runs the service's executable, whatever is on PATH, so only opencode's log shows it.
  const log = () => desk.machine.read('.local/share/opencode/log/opencode.log').replaceAll('\\', '');
  await desk.eventually(log).toContain(`["session","delete","${session}"]`);
  expect(await desk.row(session)).toBeUndefined();
});

test.for([[[]], [['-9']]])('kill %j ends a turn that has no client, and spares the service', async ([options]) => {
  const name = `unseen${options.length}`;
  const terminal = await (await desk.terminal(name)).launch();
  await terminal.send(`topic-${name} hold: ${name}`);
  await terminal.close();
  const { session, daemon_pid } = await desk.listed(`topic-${name}`, { pids: [], status: 'working', match: 'exact' });

  expect(await desk.machine.agentps('kill', '-y', ...options, `pid:${daemon_pid}`)).toMatchObject({ status: 1 });
  await desk.agentps('kill', '-y', ...options, session);
  await desk.eventually(() => desk.model.dropped()).toContain(name);
  expect(await desk.row(session)).toMatchObject({ live: false });
  expect(await desk.machine.isAlive(daemon_pid)).toBe(true);
});
