import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { startAgent, startClaude } from '../../support/stand-ins.ts';
import { claudeSession, codexSession } from '../../support/stores.ts';

const idFrom = (start) => start + crypto.randomUUID().slice(start.length);

async function named(machine, name, session = claudeSession(machine)) {
  expect(await machine.agentps('rename', session.id, name)).toMatchObject({ status: 0 });
  return session;
}

/** `start` gets the fields that put a process into the pane, on a server of its own. */
async function inPane(machine, target, start) {
  const server = machine.addProcess({ argv: ['tmux'], name: 'tmux: server', terminal: null, panes: [] });
  const agent = await start({ parentPid: server.pid, terminal: 1 });
  server.panes.push({ target, id: '%1', title: '', pid: agent.pid });
  return agent;
}

test('a name selects its session when it is whole, in any case or Unicode form', async ({ machine }) => {
  const { id } = await named(machine, 'Café: login  bug', codexSession(machine));
  claudeSession(machine, { prompt: 'Café: login bug' });
  for (const typed of [
    'Café: login bug',
    'CAFÉ: LOGIN BUG'.normalize('NFD'),
    ' café: login  bug',
    'codex:café: login bug',
  ])
    expect(await machine.ids(typed), typed).toEqual([id]);
  for (const typed of ['Café: login', 'claude:café: login bug'])
    expect(await machine.agentps('list', '-q', typed), typed).toMatchObject({ status: 1, stdout: '' });
  expect(await machine.json('show', 'café: login bug')).toMatchObject({ session: id });
  expect(await machine.json('delete', 'café: login bug', '--yes')).toMatchObject({ done: [{ session: id }] });
});

test('an id wins over a name, also where its session is not listed', async ({ machine }) => {
  const owner = claudeSession(machine, { id: idFrom('beef') });
  const archived = codexSession(machine, { id: idFrom('face') });
  machine.mkdir('.codex/archived_sessions');
  machine.move(archived.path, `.codex/archived_sessions/${archived.path.split('/').at(-1)}`);
  await named(machine, 'beef');
  await named(machine, 'face');
  expect(await machine.ids('beef')).toEqual([owner.id]);
  expect(await machine.json('show', 'face')).toMatchObject({ session: archived.id });
  expect(await machine.agentps('list', '-q', 'face')).toMatchObject({ status: 1, stdout: '' });
});

test('a name that two sessions have lists them, and nothing is done', async ({ machine }) => {
  const both = [await named(machine, 'Review'), await named(machine, 'review', codexSession(machine))];
  const { status, stderr } = await machine.agentps('delete', 'review', '--yes');
  expect(status).toBe(1);
  for (const { id } of both) expect(stderr).toContain(id);
  expect(await machine.ids()).toHaveLength(2);
});

test('a pane selects the agent in it, and no other', async ({ machine }) => {
  const [one, other] = [claudeSession(machine), claudeSession(machine)];
  const agent = await inPane(machine, 'claude:1.0', (fields) => startClaude(machine, one, fields));
  const spared = await inPane(machine, 'team/web:1.0', (fields) => startClaude(machine, other, fields));
  const fresh = await inPane(machine, 'new:1.0', (fields) => startAgent(machine, 'gemini', fields));
  for (const { where, pid } of await machine.json('list'))
    expect(await machine.json('list', where)).toMatchObject([{ pid }]);
  expect(await machine.json('list', 'new:1.0')).toMatchObject([{ pid: fresh.pid, session: null }]);
  expect(await machine.agentps('list', '-q', 'tmux:claude:1')).toMatchObject({ status: 1, stdout: '' });
  expect(await machine.json('kill', 'claude:1.0', '--yes')).toMatchObject({ done: [{ session: one.id }] });
  expect([await machine.isAlive(agent.pid), await machine.isAlive(spared.pid)]).toEqual([false, true]);
});

test('a pane does not select a process that only mentions an agent', async ({ machine }) => {
  const { pid } = await inPane(machine, 'work:1.0', (fields) =>
    machine.addProcess({ argv: ['vim', 'claude'], name: 'vim', ...fields }),
  );
  expect(await machine.json('list', '--all')).toMatchObject([{ pid, match: 'loose', where: 'tmux:work:1.0' }]);
  expect(await machine.agentps('kill', 'pid:99999', 'tmux:work:1.0', '--yes')).toMatchObject({ status: 1 });
  expect(await machine.isAlive(pid)).toBe(true);
});

test('one target on two tmux servers is ambiguous', async ({ machine }) => {
  const agents = [];
  for (const cwd of ['a', 'b'])
    agents.push(await inPane(machine, 'work:1.0', (fields) => startAgent(machine, 'gemini', { cwd, ...fields })));
  const { status, stderr } = await machine.agentps('kill', 'tmux:work:1.0', '--yes');
  expect(status).toBe(1);
  for (const { pid } of agents) {
    expect(stderr).toContain(`pid:${pid}`);
    expect(await machine.isAlive(pid)).toBe(true);
  }
});

test("a bare number that is an agent's PID gets a hint, and selects nothing", async ({ machine }) => {
  const session = claudeSession(machine, { id: idFrom('aaaa') });
  const { pid } = await startClaude(machine, session, { pid: 43210 });
  for (const args of [['kill', '--yes'], ['attach'], ['list']]) {
    const { status, stdout, stderr } = await machine.agentps(...args, `${pid}`);
    expect([status, stdout + stderr]).toEqual([1, expect.stringContaining(`write pid:${pid}`)]);
  }
  expect(await machine.isAlive(pid)).toBe(true);
  expect((await machine.agentps('list', '43211')).stderr).not.toContain('pid:');
});
