// format-1.tar.gz is a home, /tmp/home, as the first release left it: a trash entry of each kind, a name, and a pin whose
// session its agent has removed. Every later release must open it. Add another archive, and never remake this one.
import { expect } from 'vitest';
import { act } from '../support/actions.ts';
import { test } from '../support/machine.ts';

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
