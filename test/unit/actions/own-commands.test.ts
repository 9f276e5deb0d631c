// Deleting through `codex delete` and `opencode session delete`.
import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { act, addInstance, contentsOf, did, failed, namedCodexSession } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { installRecorder, startAgent } from '../../support/stand-ins.ts';
import { codexSession, opencodeSession } from '../../support/stores.ts';

/** Returns a reader of the calls that are not about its version. */
function installAgent(machine, name, version, behaviour = () => {}) {
  const calls = installRecorder(machine, name, ({ args }) =>
    args[0] === '--version' ? { stdout: version } : behaviour(),
  );
  return () => calls().filter(({ args }) => args[0] !== '--version');
}

const removing =
  (paths, status = 0) =>
  () => {
    for (const path of paths) rmSync(path);
    return { status };
  };

test("codex deletes in its instance's environment, after all that undo needs is saved", async ({ machine }) => {
  addInstance(machine, 'work', 'codex', 'work-codex');
  const session = namedCodexSession(machine, 'Release notes', { store: 'work-codex' });
  const before = contentsOf(machine, 'work-codex');
  const deleting = removing([session.path, machine.path('work-codex/session_index.jsonl')]);
  const calls = installAgent(machine, 'codex', 'codex-cli 0.177.3', deleting);
  const env = { CODEX_HOME: machine.mkdir('another'), CODEX_SQLITE_HOME: machine.path('another') };
  expect(await act(machine, 'delete', session.id, { env })).toEqual(did(session));
  expect(calls()).toMatchObject([
    { args: ['delete', '--force', session.id], env: { CODEX_HOME: machine.path('work-codex') } },
  ]);
  expect(calls()[0].env).not.toHaveProperty('CODEX_SQLITE_HOME');
  await act(machine, 'restore', session.id);
  expect(contentsOf(machine, 'work-codex')).toEqual(before);
});

test.for([
  ['codex', 'codex-cli 0.130.0', codexSession],
  ['opencode', '1.2.0', opencodeSession],
  ['opencode', '2.2.5', opencodeSession],
])(
  '%s is not asked in version %s, and the session is removed directly',
  async ([name, version, write], { machine }) => {
    const session = write(machine);
    const calls = installAgent(machine, name, version);
    expect(await act(machine, 'delete', session.id)).toEqual(did(session));
    expect(calls()).toEqual([]);
    expect(await machine.ids()).toEqual([]);
  },
);

test('a command that fails half-way is reported, and what it removed is put back', async ({ machine }) => {
  const session = namedCodexSession(machine, 'Release notes');
  const before = contentsOf(machine, '.codex');
  installAgent(machine, 'codex', 'codex-cli 0.177.3', removing([session.path], 1));
  expect(await act(machine, 'delete', session.id)).toEqual(failed(session, 'error'));
  expect(contentsOf(machine, '.codex')).toEqual(before);
  expect(await machine.json('trash')).toEqual([]);
});

test('a command that claims success and removes nothing does not have the last word', async ({ machine }) => {
  const session = opencodeSession(machine);
  const calls = installAgent(machine, 'opencode', '1.19.5');
  expect(await act(machine, 'delete', session.id)).toEqual(did(session));
  expect(calls()).toMatchObject([{ args: ['session', 'delete', session.id] }]);
  expect(await machine.ids()).toEqual([]);
});

test('opencode 2 is asked only while a service holds the database', async ({ machine }) => {
  const [first, second] = [1, 2].map(() => opencodeSession(machine, { generation: 2 }));
  const calls = installAgent(machine, 'opencode', '2.2.5');
  expect(await act(machine, 'delete', first.id)).toEqual(did(first));
  const env = { XDG_STATE_HOME: machine.mkdir('state') };
  await startAgent(machine, 'opencode', { args: ['serve', '--service'], reads: [first.path], env });
  expect(await act(machine, 'delete', second.id)).toEqual(did(second));
  expect(calls()).toMatchObject([{ args: ['session', 'delete', second.id], env }]);
});

test('codex is not asked where it would follow a symlink to files that are not saved', async ({ machine }) => {
  const session = codexSession(machine);
  const snapshot = machine.write(`outside/${session.id}.1.sh`, 'export A=1');
  symlinkSync(machine.path('outside'), machine.path('.codex/shell_snapshots'));
  installAgent(machine, 'codex', 'codex-cli 0.177.3', removing([session.path, snapshot]));
  expect(await act(machine, 'delete', session.id)).toEqual(did(session));
  expect(existsSync(snapshot)).toBe(true);
});

test('--dupes never asks the agent', async ({ machine }) => {
  const session = codexSession(machine);
  machine.copy('.codex', 'work-codex');
  addInstance(machine, 'work', 'codex', 'work-codex');
  const calls = installAgent(machine, 'codex', 'codex-cli 0.177.3');
  expect(await act(machine, 'delete', '--dupes')).toEqual(did(session));
  expect(calls()).toEqual([]);
});

test('many Codex sessions are removed directly, with their rows and their lines of the index', async ({ machine }) => {
  const sessions = Array.from({ length: 12 }, (_, n) =>
    namedCodexSession(machine, `Name ${n}`, { cwd: n ? 'src/app' : 'src/kept' }),
  );
  const lines = sessions.map(({ id }) => `{"id": "${id}", "thread_name": "Café"}\n`);
  machine.write('.codex/session_index.jsonl', lines.join(''));
  const calls = installAgent(machine, 'codex', 'codex-cli 0.177.3');
  expect(await act(machine, 'prune', 'src/app')).toMatchObject({ status: 0, done: { length: 11 } });
  expect(calls()).toEqual([]);
  expect(machine.read('.codex/session_index.jsonl')).toBe(lines[0]);
  expect(contentsOf(machine, '.codex')).toMatchObject({
    'state_5.sqlite': { threads: [{ id: sessions[0].id }] },
    'logs_2.sqlite': { logs: [{ thread_id: sessions[0].id }] },
  });
  await act(machine, 'restore', '--last');
  expect(
    machine
      .read('.codex/session_index.jsonl')
      .split(/(?<=\n)/)
      .sort(),
  ).toEqual(lines.sort());
});
