// A process that has a session's files open for writing protects it, whatever the process is called.
import { existsSync, linkSync } from 'node:fs';
import { basename } from 'node:path';
import { expect } from 'vitest';
import { act, did, skipped, untilAsked } from '../support/actions.ts';
import { test } from '../support/machine.ts';
import { installRecorder, startAgent, startClaude } from '../support/stand-ins.ts';
import { claudeSession, codexSession, DAY, geminiSession, opencodeSession } from '../support/stores.ts';

const hold = (machine, path, mode = 'a', options = {}) =>
  startAgent(machine, 'stranger', { script: `require('fs').openSync('${path}', '${mode}');`, cwd: '.', ...options });

test.for([claudeSession, codexSession, geminiSession])(
  'a writer protects, and a reader does not',
  async (write, { machine }) => {
    const [written, read] = [write(machine), write(machine)];
    const { pid } = await hold(machine, written.path);
    await hold(machine, read.path, 'r');
    expect(await act(machine, 'delete', written.id, read.id)).toEqual({
      ...skipped(written, 'may_be_open'),
      done: [read.id],
    });
    expect(await act(machine, 'mv', 'src/app', machine.mkdir('src/new'))).toEqual(skipped(written, 'may_be_open', 0));
    expect(await machine.agentps('resume', '--print', written.id)).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining(`open for writing in PID ${pid}`),
    });
  },
);

test('a lock that is named after the session protects it, and no other', async ({ machine }) => {
  const [locked, free] = [codexSession(machine), codexSession(machine)];
  await hold(machine, machine.write(`.codex/locks/${locked.id}.lock`, ''));
  await hold(machine, machine.write(`notes/${free.id}.md`, ''));
  expect(await act(machine, 'delete', 'src/app')).toEqual({ ...did(free), skipped: { [locked.id]: 'may_be_open' } });
});

test('a writer that knows the file by another path, as in a container, counts even if it comes late', async ({
  machine,
}) => {
  const session = claudeSession(machine);
  const alias = `${machine.mkdir('container')}/${basename(session.path)}`;
  linkSync(session.path, alias);
  const sayYes = await untilAsked(machine, 'delete', session.id);
  await hold(machine, alias);
  expect(await sayYes()).toEqual(skipped(session, 'may_be_open'));
  expect(existsSync(session.path)).toBe(true);
});

test('an unknown writer of a shared database protects its directory, and what was written since it started', async ({
  machine,
}) => {
  const [beside, old] = [opencodeSession(machine), opencodeSession(machine, { cwd: 'src/site' })];
  await hold(machine, beside.path, 'r+', { cwd: 'src/app' });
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

test("the agent's own resume line is offered only where resume has nothing to say", async ({ machine }) => {
  const [plain, running] = [claudeSession(machine), claudeSession(machine)];
  const gone = claudeSession(machine, { cwd: 'src/old', gone: true });
  const expiring = geminiSession(machine, { at: Date.now() - 90 * DAY });
  await startClaude(machine, running);
  const lineOf = async ({ id }) => (await machine.json('show', id)).resume_command;
  expect(await Promise.all([plain, running, gone, expiring].map(lineOf))).toEqual([
    `cd ${plain.cwd} && claude --resume ${plain.id}`,
    `agentps resume claude:${running.id}`,
    `agentps resume claude:${gone.id}`,
    `agentps resume gemini:${expiring.id}`,
  ]);
  installRecorder(machine, 'gemini');
  expect(await machine.sh(await lineOf(expiring))).toMatchObject({ status: 0 });
  expect(await machine.json('trash')).toMatchObject([{ session: expiring.id, reason: 'backup' }]);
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
