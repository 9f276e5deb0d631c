import { expect } from 'vitest';
import { act, did, skipped } from '../../support/actions.ts';
import { session } from '../../support/agents/kilo.ts';
import { test } from '../../support/fake-machine.ts';
import { installRecorder, startAgent } from '../../support/stand-ins.ts';
import { opencodeSession } from '../../support/stores.ts';

test("its sessions are apart from opencode's, and are deleted without its own command", async ({ machine }) => {
  const calls = installRecorder(machine, 'kilo');
  const own = session(machine, { prompt: '"two words"', title: 'New session - 2026-01-02T03:04:05.000Z (fork #1)' });
  const other = opencodeSession(machine, { at: 1e12 });
  expect(await machine.json('list')).toMatchObject([
    { agent: 'kilo', session: own.id, title: 'two words' },
    { agent: 'opencode', session: other.id },
  ]);

  await machine.agentps('resume', own.id);
  expect(await act(machine, 'delete', own.id)).toEqual(did(own));
  expect(calls().map(({ args }) => args)).toEqual([['-s', own.id, '--agent', 'code']]);
});

test('the editor of the same name, and its own other commands, are no rows', async ({ machine }) => {
  const { id } = session(machine);
  machine.addProcess({ argv: ['kilo', '1000'], executable: '/bin/sleep', cwd: machine.home, env: machine.env });
  await startAgent(machine, 'kilo', { args: ['console'] });
  const { pid } = await startAgent(machine, '.kilo', { args: ['-s', id] });
  expect(await machine.json('list', '--live')).toMatchObject([{ agent: 'kilo', session: id, pid }]);
});

test('a turn that its daemon may be running is not deleted', async ({ machine }) => {
  const { path } = session(machine);
  await startAgent(machine, '.kilo', { args: ['serve'], reads: [path] });
  const at = Date.now() + 1000;
  const busy = session(machine, { at, assistant: { time: { created: at }, finish: undefined } });
  const finished = session(machine, { at });
  expect(await act(machine, 'delete', busy.id)).toEqual(skipped(busy, 'may_be_open'));
  expect(await act(machine, 'delete', finished.id)).toEqual(did(finished));
});
