// One store, or one cache, does not trip another.
import { cpSync } from 'node:fs';
import { expect } from 'vitest';
import { OPENCODE } from '../../support/actions.ts';
import { test } from '../../support/fake-machine.ts';
import { claudeSession } from '../../support/stores.ts';

test('a broken store fails only the commands that need it', async ({ machine }) => {
  const { id } = claudeSession(machine);
  machine.write(`${OPENCODE}/opencode.db`, 'not a database at all');
  const endOf = async (args) => {
    const { status, stderr } = await machine.agentps(...args, '--json');
    return [args.join(' '), status, stderr.includes('opencode.db')];
  };
  const sweeps = [
    ['list'],
    ['search', 'build'],
    ['usage'],
    ['du'],
    ['prune', '--keep', '1'],
    ['compact', '--dry-run', 'src/app'],
  ];
  const byId = [['list'], ['usage'], ['du'], ['show'], ['pin'], ['unpin'], ['compact'], ['delete', '-y'], ['restore']];
  const moving = ['mv', 'src/app', machine.mkdir('src/new'), '--dry-run'];
  for (const args of [...sweeps, moving]) {
    expect(await endOf(args)).toEqual([args.join(' '), 1, true]);
    expect(await endOf([...args, '--agent', 'claude'])).toEqual([expect.any(String), 0, false]);
  }
  for (const args of byId) expect(await endOf([...args, id])).toEqual([expect.any(String), 0, false]);
  expect(await endOf(['delete', '-y', 'ffff0'])).toEqual([expect.any(String), 1, true]);
});

test("a run on another store keeps the usual one's index, and neither takes the other's requests", async ({
  machine,
}) => {
  claudeSession(machine);
  cpSync(machine.path('.claude'), machine.path('.a-copy'), { recursive: true });
  const env = { CLAUDE_CONFIG_DIR: machine.path('.a-copy') };
  for (const options of [{}, { env }, {}, { env }])
    expect((await machine.json('usage', options)).total.requests).toBe(1);
  await machine.json('usage', '--agent', 'codex');
  expect([await machine.json('index'), await machine.json('index', { env })]).toMatchObject([{ read: 0 }, { read: 0 }]);
});
