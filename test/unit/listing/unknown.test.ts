// What the platform cannot tell is unknown, and unknown protects.
import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { act, contentsOf, did, skipped } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

const CHANGES = [
  [['delete', 'src/app']],
  [['delete', '--purge', 'src/app']],
  [['prune', 'src/app']],
  [['mv', 'src/app', 'src/shop']],
  [['compact', '--min-size', '1k']],
];

function bulkySession(machine) {
  machine.mkdir('src/shop');
  return claudeSession(machine, { records: (make) => [make.result('output\n'.repeat(700))] });
}

test.for(CHANGES)('%j spares a session while written files are unknown', async ([args], { machine }) => {
  const session = bulkySession(machine);
  const before = contentsOf(machine, '.claude');
  machine.system.unknown = ['written files'];
  expect(await act(machine, ...args)).toEqual(skipped(session, 'may_be_open', 0));
  expect(contentsOf(machine, '.claude')).toEqual(before);
  machine.system.unknown = [];
  expect(await act(machine, ...args)).toEqual(did(session));
});

test.for(CHANGES)('%j fails, and says why, while processes are unknown', async ([args], { machine }) => {
  bulkySession(machine);
  const before = contentsOf(machine, '.claude');
  machine.system.unknown = ['processes'];
  expect(await machine.agentps(...args, '--yes')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('processes cannot be seen'),
  });
  expect(contentsOf(machine, '.claude')).toEqual(before);
});

test.for(['written files', 'processes', 'mounts'])(
  'an orphan stays if %s become unknown while the question is open',
  async (reader, { machine }) => {
    const { path } = claudeSession(machine, { gone: true });
    const job = await machine.startAgentps('delete', '--orphans', '--purge');
    await job.prints('[y/N]');
    machine.system.unknown = [reader];
    expect((await job.finish('y\n')).stdout).not.toContain('Destroyed');
    expect(existsSync(path)).toBe(true);
  },
);

test('with processes unknown, nothing is called idle or ended, and nothing gets a signal', async ({ machine }) => {
  const session = claudeSession(machine);
  const agent = await startClaude(machine, session);
  machine.system.unknown = ['processes'];
  for (const args of [['status'], ['wait', session.id], ['resume', '--print', session.id], ['kill', '-y', session.id]])
    expect(await machine.agentps(...args), args[0]).toMatchObject({ status: 1, stdout: '' });
  expect(agent.signals).toEqual([]);
});

test('with mounts unknown, no directory is gone', async ({ machine }) => {
  const session = claudeSession(machine, { gone: true });
  machine.system.unknown = ['mounts'];
  expect(await machine.json('list')).toMatchObject([{ session: session.id, cwd_missing: false }]);
  expect(await act(machine, 'delete', '--orphans')).toEqual(did());
  machine.system.unknown = [];
  expect(await act(machine, 'delete', '--orphans')).toEqual(did(session));
});

test('a directory on a drive that does not answer is not gone', async ({ machine }) => {
  const session = claudeSession(machine, { cwd: 'nas/app', gone: true });
  Object.assign(machine.system, {
    mounted: [{ point: machine.path('nas'), type: 'nfs' }],
    hung: [machine.path('nas')],
  });
  expect(await act(machine, 'delete', '--orphans')).toEqual(did());
  machine.system.hung = [];
  expect(await act(machine, 'delete', '--orphans')).toEqual(did(session));
});
