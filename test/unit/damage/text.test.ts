// Escapes, bidi marks and secrets, wherever a store can hold them, through every output.
import { expect } from 'vitest';
import { filesUnder } from '../../support/damage.ts';
import { test } from '../../support/fake-machine.ts';
import { claudeSession } from '../../support/stores.ts';

const SECRET = `ghp_${'Zq7'.repeat(12)}`;

test('a directory with a secret in its name can be used, and is neither cached nor handed off', async ({ machine }) => {
  const { id, cwd } = claudeSession(machine, { cwd: `src/${SECRET}` });
  expect(await machine.json('list', cwd)).toMatchObject([{ session: id, cwd }]);
  expect((await machine.json('handoff', id)).document).toContain('src/[redacted]');
  machine.mkdir('.cache');
  expect(
    filesUnder(machine.path('.cache'))
      .map((path) => machine.read(path))
      .join(),
  ).not.toContain('Zq7');
});

test('a model, a branch or a directory of absurd length does not flood the listing', async ({ machine }) => {
  const long = 'x'.repeat(100_000);
  const { path } = claudeSession(machine, { model: long, branch: long });
  machine.write(path, machine.read(path).replaceAll('src/app', long));
  const [{ model, git_branch, cwd }] = await machine.json('list');
  expect([model.length, git_branch.length, cwd]).toEqual([256, 256, null]);
});
