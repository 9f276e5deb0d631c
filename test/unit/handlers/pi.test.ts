import { expect } from 'vitest';
import { session } from '../../support/agents/pi.ts';
import { eventually, test } from '../../support/fake-machine.ts';
import { installRecorder, startAgent } from '../../support/stand-ins.ts';
import { HOUR, uuid7 } from '../../support/stores.ts';

/** A process that has wiped its arguments, as pi does. */
const startPi = (machine) => startAgent(machine, 'pi', { title: 'pi' });

const liveRows = async (machine) => (await machine.json('list', '--live')).sort((a, b) => a.pid - b.pid);

test('the conversation is the branch that the file ends on, and every branch is billed', async ({ machine }) => {
  const { id } = session(machine, {
    records: (make) => [
      make.user('Use a queue'),
      make.reply('Queued.', { id: 'queue' }),
      make.user('Use a stack', { parentId: 'first' }),
      make.reply('Stacked.'),
      make.user('<file name="/notes.md">\nBoilerplate\n</file>\nBound it', { parentId: 'queue' }),
    ],
  });
  const shown = await machine.json('show', id);
  expect(shown).toMatchObject({ title: 'Bound it', user_messages: 3, tokens: { input: 5 * 120 } });
  expect(shown.last_messages.slice(-3).map(({ text }) => text)).toEqual(['Use a queue', 'Queued.', 'Bound it']);
});

test('a name counts however far back it is, until an empty one clears it', async ({ machine }) => {
  const named = (make) => make.entry('session_info', { name: 'Ferry times' });
  const long = session(machine, { records: (make) => [named(make), make.reply('x'.repeat(5e6)), make.user('More')] });
  const cleared = session(machine, { records: (make) => [named(make), make.entry('session_info', { name: '' })] });
  const titles = Object.fromEntries((await machine.json('list')).map((row) => [row.session, row.title]));
  expect(titles).toEqual({ [long.id]: 'Ferry times', [cleared.id]: 'Fix the build' });
});

test('two projects can use one id, and each is resumed and deleted alone', async ({ machine }) => {
  const kept = session(machine, { id: 'nightly', cwd: 'src/api', at: Date.now() - 2 * HOUR });
  session(machine, { id: 'nightly', cwd: 'src/web' });
  const [web, api] = await machine.json('list');
  installRecorder(machine, 'pi');
  expect((await machine.json('resume', api.session)).argv).toEqual(['pi', '--session', kept.path]);
  await machine.agentps('delete', '-y', web.session);
  expect(await machine.json('list')).toMatchObject([{ session: 'nightly', cwd: kept.cwd }]);
});

test("a folder for all sessions is read, and other programs' files in it are not", async ({ machine }) => {
  machine.write('.pi/agent/settings.json', JSON.stringify({ sessionDir: '~/chats' }));
  machine.write('chats/prices.jsonl', '{}\n');
  const { id } = session(machine, { folder: 'chats' });
  expect(await machine.ids()).toEqual([id]);
  expect(await machine.agentps('delete', '-y', id)).toMatchObject({ status: 0, stderr: '' });
  expect(await machine.ids()).toEqual([]);
});

test('a process is followed through the sessions that it makes, and lost when it may have resumed', async ({
  machine,
}) => {
  const { pid, started } = await startPi(machine);
  // What `pi -p` leaves.
  session(machine, { began: started + 3000, at: started + 3100 });
  expect(await liveRows(machine)).toMatchObject([{ pid, session: null }]);

  const first = session(machine, { began: started + 100, at: started + 9000 });
  expect(await liveRows(machine)).toMatchObject([{ session: first.id, match: 'inferred', status: 'idle' }]);

  const id = `${uuid7(started + 20_000).slice(0, 14)}${first.id.slice(14, 24)}000000000001`;
  session(machine, { id, began: started + 20_000, at: started + 25_000, records: (make) => [make.user('Go on')] });
  expect(await liveRows(machine)).toMatchObject([{ session: id, status: 'working' }]);

  session(machine, { began: started - HOUR, at: started + 30_000 });
  expect(await liveRows(machine)).toMatchObject([{ pid, session: null }]);
});

test("a running tool names its pi's session, and another program called pi is no agent", async ({ machine }) => {
  const busy = session(machine, { at: Date.now() + HOUR, began: 1e12, records: (make) => [make.user('Build it')] });
  const idle = await startPi(machine);
  const { pid } = await startPi(machine);
  machine.addProcess({ argv: ['/bin/sleep', '600'], parentPid: pid, env: { PI_SESSION_FILE: busy.path } });
  machine.addProcess({ argv: ['pi', '600'], executable: '/bin/sleep', cwd: machine.home, env: machine.env });
  await eventually(() => liveRows(machine)).toMatchObject([
    { pid: idle.pid, session: null },
    { pid, session: busy.id, match: 'exact', status: 'working' },
  ]);
});

test('a fresh one is not given the session that another process went on with', async ({ machine }) => {
  const { pid, started } = await startPi(machine);
  session(machine, { began: started - HOUR, at: started + 3000 });
  expect(await liveRows(machine)).toMatchObject([{ pid, session: null }]);
});

test('one that was slow to start on a handoff is matched', async ({ machine }) => {
  const { pid, started } = await startPi(machine);
  const prompt = `<file name="${machine.path('.cache/agentps/handoffs/0a1b/handoff.md')}">\nNotes\n</file>\nRead it`;
  const { id } = session(machine, { began: started + 3000, at: started + 3100, prompt });
  expect(await liveRows(machine)).toMatchObject([{ pid, session: id }]);
});
