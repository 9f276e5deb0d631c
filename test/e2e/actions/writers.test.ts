// A process that has a session's files open for writing protects it, whatever the process is called.
import { existsSync, linkSync } from 'node:fs';
import { basename } from 'node:path';
import { expect } from 'vitest';
import { act, skipped, untilAsked } from '../../support/actions.ts';
import { test } from '../../support/machine.ts';
import { installRecorder, startAgent, startClaude } from '../../support/stand-ins.ts';
import { claudeSession, codexSession, DAY, geminiSession } from '../../support/stores.ts';

const hold = (machine, path, how = 'writes', cwd = '.') => startAgent(machine, 'stranger', { [how]: [path], cwd });

test.for([claudeSession, codexSession, geminiSession])(
  'a writer protects, and a reader does not',
  async (write, { machine }) => {
    const [written, read] = [write(machine), write(machine)];
    const { pid } = await hold(machine, written.path);
    await hold(machine, read.path, 'reads');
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
