// A process that has a session's files open for writing protects it, whatever the process is called.
import { expect } from 'vitest';
import { act, did } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { startAgent } from '../../support/stand-ins.ts';
import { claudeSession, codexSession, DAY, opencodeSession } from '../../support/stores.ts';

const hold = (machine, path, how = 'writes', cwd = '.') => startAgent(machine, 'stranger', { [how]: [path], cwd });

test('a lock that is named after the session protects it, and no other', async ({ machine }) => {
  const [locked, free] = [codexSession(machine), codexSession(machine)];
  await hold(machine, machine.write(`.codex/locks/${locked.id}.lock`, ''));
  await hold(machine, machine.write(`notes/${free.id}.md`, ''));
  expect(await act(machine, 'delete', 'src/app')).toEqual({ ...did(free), skipped: { [locked.id]: 'may_be_open' } });
});

test('an unknown writer of a shared database protects its directory, and what was written since it started', async ({
  machine,
}) => {
  const [beside, old] = [opencodeSession(machine), opencodeSession(machine, { cwd: 'src/site' })];
  await hold(machine, beside.path, 'writes', 'src/app');
  const fresh = opencodeSession(machine, { cwd: 'src/site', at: Date.now() + 1000 });
  expect(await act(machine, 'delete', 'src/')).toEqual({
    ...did(old),
    skipped: { [beside.id]: 'may_be_open', [fresh.id]: 'may_be_open' },
  });
});

test('a restore does not make an old session look open to an inferred agent', async ({ machine }) => {
  const [resumed, old] = [claudeSession(machine), claudeSession(machine, { at: Date.now() - 90 * DAY })];
  await startAgent(machine, 'claude', { args: ['--resume', resumed.id] });
  await act(machine, 'delete', old.id);
  await act(machine, 'restore', old.id);
  expect(await act(machine, 'delete', old.id)).toEqual(did(old));
});

test('resume speaks up wherever an agent holds the session, unless it joins the holder', async ({ machine }) => {
  machine.write(
    '.config/agentps/handlers/own.mjs',
    `export const HANDLER = {
    name: 'own', command: 'own', locate: (env) => env('HOME'), summarise: (_, store) => ({ cwd: store.dir }),
    discover: (store) => ['held', 'joined'].map((id) => ({ id, path: store.dir, modified: Date.now(), stamp: '1' })),
    claims: () => ['held', 'joined'].map((id) => ({ session: id, held: 'is loaded', certain: true, resumeJoins: id === 'joined' })),
    resume: ({ id }) => ({ program: 'own', args: [id] }) };`,
  );
  expect((await machine.agentps('resume', '--print', 'held')).stderr).toBe('agentps: held is loaded\n');
  expect((await machine.json('show', 'held')).resume_command).toBe('agentps resume own:held');
  expect(await machine.agentps('resume', '--print', 'joined')).toMatchObject({ status: 0, stderr: '' });
});
