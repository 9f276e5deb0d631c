// A session that is, or may be, open is never deleted; nor is one that another depends on.
import { chmodSync } from 'node:fs';
import { expect } from 'vitest';
import { act, did, skipped } from '../../support/actions.ts';
import { eventually, test } from '../../support/machine.ts';
import { installRecorder, startAgent } from '../../support/stand-ins.ts';
import { codexSession, HOUR } from '../../support/stores.ts';

const forkOf = (machine, base) =>
  codexSession(machine, { meta: { forked_from_id: base.id, history_base: { thread_id: base.id } } });

test('a session that is resumed in the middle of a long batch stays', async ({ machine }) => {
  const [first, second, last] = [1, 2, 3].map((hours) => codexSession(machine, { at: Date.now() - hours * HOUR }));
  const slowOnFirst = `if (args[0] === '--version') console.log('codex-cli 0.177.3');
    if (args[2] === '${first.id}') setInterval(() => require('fs').existsSync('${machine.path('go')}') && process.exit(), 600);`;
  const calls = installRecorder(machine, 'codex', slowOnFirst);
  const deleting = act(machine, 'delete', 'src/app');
  await eventually(calls).toHaveLength(2);
  await startAgent(machine, 'codex', { writes: [last.path] });
  machine.write('go', '');
  expect(await deleting).toEqual({ ...did(first, second), skipped: { [last.id]: 'live' } });
});

test('nothing is purged beside a session that cannot be read, since that may be its fork', async ({ machine }) => {
  const base = codexSession(machine);
  chmodSync(forkOf(machine, base).path, 0);
  expect(await act(machine, 'delete', '--purge', base.id)).toEqual(skipped(base, 'needed'));
});
