// format-1.tar.gz is a home, /tmp/home, as the first release left it: a trash entry of each kind, a name, and a pin whose
// session its agent has removed. Every later release must open it. Add another archive, and never remake this one.
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { act } from '../support/actions.ts';
import { test } from '../support/machine.ts';
import { claudeSession } from '../support/stores.ts';

const HOME = '/tmp/home';

test('a trash, names and pins of format 1 open, whole', async ({ newMachine }) => {
  const machine = newMachine({ mounts: (home) => ['--bind', home, HOME] });
  machine.env.HOME = HOME;
  await machine.run(['tar', 'xzf', `${import.meta.dirname}/format-1.tar.gz`]);
  const listing = async () =>
    (await machine.json('list'))
      .map(({ title, cwd, pinned }) => `${title} in ${cwd.slice(-3)}${pinned ? ', pinned' : ''}`)
      .sort();
  expect(await listing()).toEqual(['Compacted in app', 'Moved in new', 'Moved rows in new', 'My own name in app']);

  const entries = await machine.json('trash');
  expect(entries.map(({ reason }) => reason).sort()).toEqual(['compact', 'delete', 'delete', 'move', 'move']);
  const restored = await act(machine, 'restore', ...entries.map(({ trash_id }) => trash_id), '44444444');
  expect(restored).toMatchObject({ status: 0, done: { length: 6 } });
  expect(await listing()).toEqual([
    'Compacted in app',
    'Deleted in app',
    'Deleted rows in app',
    'Moved in old',
    'Moved rows in old',
    'My own name in app',
    'Pinned in app, pinned',
  ]);
  expect((await machine.json('show', '22222222', '--transcript')).at(-1).text).toBe('Long output. '.repeat(400));
  expect(await machine.json('show', 'ses_deleted', '--transcript')).toMatchObject([
    { text: 'Deleted rows' },
    { text: 'It builds now.' },
  ]);
  expect((await machine.sh('cat .claude/projects/*/11111111*/tool-results/one.txt')).stdout).toBe('Side file\n');
});

// ledger-1.sqlite has a request of a session that its agent swept, and one of a session that was purged.
test('a ledger of format 1 opens, whole, also after new spending is recorded', async ({ newMachine }) => {
  const machine = newMachine({ mounts: (home) => ['--bind', home, HOME] });
  machine.env.HOME = HOME;
  machine.write('.local/share/agentps/ledger.sqlite', readFileSync(`${import.meta.dirname}/ledger-1.sqlite`));
  const deleted = { requests: 2, tokens: { input: 20, output: 40, cache_read: 600, cache_write: 80 } };
  const { rows, total } = await machine.json('usage', '--all', '--by', 'session');
  expect(total).toMatchObject(deleted);
  expect(new Set(rows.map(({ session }) => session))).toEqual(new Set([null, '11111111-0000-4000-8000-000000000000']));

  claudeSession(machine);
  expect(await machine.json('usage', '--all')).toMatchObject({ total: { requests: 3 }, deleted });
});
