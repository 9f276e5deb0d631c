import { expect } from 'vitest';
import { act, did, skipped } from '../../support/actions.ts';
import { session, typed } from '../../support/agents/cline.ts';
import { test } from '../../support/fake-machine.ts';
import { insert, withSqlite } from '../../support/stores.ts';

const BINARY = '/lib/node_modules/cline/bin/.cline';

function start(machine, argv, fields) {
  const about = { name: '.cline', cwd: machine.mkdir('src/app'), env: machine.env, started: Date.now() - 60_000 };
  return machine.addProcess({ argv, ...about, ...fields });
}
const startHub = (machine) => start(machine, [BINARY, '--cline-hub-daemon', '--cwd', '/']);

function startClient(machine) {
  const wrapper = start(machine, ['node', '/bin/cline'], { name: 'node', groupId: 7 });
  const client = start(machine, [BINARY], { parentPid: wrapper.pid, groupId: 7 });
  note(machine, 'hub.client.registered', null, {
    clientId: `c${client.pid}`,
    clientType: 'cli',
    metadata: { pid: client.pid },
  });
  const visit = (event, { id }, isPresent = true) =>
    note(machine, event, id, { session: { participants: isPresent ? [{ clientId: `c${client.pid}` }] : [] } });
  return { pids: [wrapper.pid, client.pid], visit };
}

function note(machine, event, session_id, payload) {
  withSqlite(`${machine.mkdir('.cline/data/db')}/hub-events-hub-production.db`, (database) => {
    database.exec(`CREATE TABLE IF NOT EXISTS hub_events (
      sequence INTEGER PRIMARY KEY, event TEXT, session_id TEXT, envelope_json TEXT, created_at INTEGER)`);
    insert(database, 'hub_events', {
      event,
      session_id,
      envelope_json: JSON.stringify({ payload }),
      created_at: Date.now(),
    });
  });
}

const hosted = (machine, { pid }, status) => session(machine, { at: Date.now(), manifest: { pid, status } });

test('each client has the session that the journal gives it, and kill spares the hub', async ({ machine }) => {
  const hub = startHub(machine);
  const [left, right] = [startClient(machine), startClient(machine)];
  const [asking, resting] = [hosted(machine, hub, 'pending'), hosted(machine, hub, 'idle')];
  left.visit('session.created', asking);
  right.visit('session.created', resting);
  const rowOf = async ({ pids }) => (await machine.json('list', '--live')).find(({ pid }) => pid === pids[0]);
  expect(await rowOf(left)).toMatchObject({ session: asking.id, pids: left.pids, status: 'blocked', match: 'exact' });
  expect(await rowOf(right)).toMatchObject({ session: resting.id, daemon_pid: hub.pid, status: 'idle' });

  right.visit('session.detached', resting, false);
  expect(await rowOf(right)).toMatchObject({ session: null });
  right.visit('session.attached', resting);
  await act(machine, 'kill', resting.id);
  expect(machine.system.processes.map(({ pid }) => pid)).toEqual([hub.pid, ...left.pids]);
  expect(hub.signals).toEqual([]);
});

test('a status is no proof of life, but a turn that the hub runs alone is a row', async ({ machine }) => {
  const hub = startHub(machine);
  hosted(machine, hub, 'idle');
  const dead = hosted(machine, { pid: 99_999 }, 'running');
  // Its PID has gone to the hub since.
  session(machine, { at: Date.now() - 120_000, manifest: { pid: hub.pid, status: 'running' } });
  const alone = hosted(machine, hub, 'running');
  expect(await machine.json('list', '--live')).toMatchObject([{ session: alone.id, pids: [], daemon_pid: hub.pid }]);
  expect(await act(machine, 'kill', alone.id)).toEqual(skipped(alone, 'no_process'));
  expect(hub.signals).toEqual([]);
  expect(await act(machine, 'delete', dead.id)).toEqual(did(dead));
});

test('a client without a hub has the session that names its PID', async ({ machine }) => {
  const client = start(machine, [BINARY]);
  const own = hosted(machine, client, 'running');
  expect(await machine.json('list', '--live')).toMatchObject([
    { session: own.id, status: 'working', daemon_pid: null },
  ]);
});

test("Cline's own texts are no prompts, an error is no reply, and a resume allows no more", async ({ machine }) => {
  const notice = (role, text, metadata) => ({ role, content: [{ type: 'text', text }], metadata });
  const more = [
    typed('<mode_notice>Now planning.</mode_notice>\n<user_command slash="review">Long text</user_command> it', 'plan'),
    notice('user', '[SYSTEM] Go on'),
    notice('user', 'Continue', { displayRole: 'system' }),
    notice('assistant', 'No credit', { displayOnly: true, displayRole: 'error' }),
  ];
  const { id } = session(machine, { more });
  expect(await machine.json('show', id)).toMatchObject({
    title: '/review it',
    user_messages: 2,
    assistant_messages: 1,
    last_turn: 'failed',
    resume_command: expect.stringContaining(`--id ${id} --auto-approve false --plan --provider openai --model gpt-5`),
  });
});
