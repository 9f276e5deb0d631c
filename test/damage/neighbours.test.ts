// One store, or one cache, does not trip another.
import { cpSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { OPENCODE } from '../support/actions.ts';
import { PROJECT, test } from '../support/machine.ts';
import { claudeSession } from '../support/stores.ts';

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

/** A copy of the built package that a test may change. Gives a function that runs it. */
function installCopy(machine) {
  for (const folder of ['bin', 'dist'])
    cpSync(`${PROJECT}/${folder}`, machine.path(`copy/${folder}`), { recursive: true });
  symlinkSync(`${PROJECT}/node_modules`, machine.path('copy/node_modules'));
  return (...args) => machine.run(['node', 'copy/bin/agentps.cjs', ...args]);
}

test('another build keeps the index, and a new events version costs only its own agent', async ({ machine }) => {
  claudeSession(machine);
  await machine.json('index');
  const run = installCopy(machine);
  const { build } = JSON.parse(
    machine.read(`.cache/agentps/summaries/${readdirSync(machine.path('.cache/agentps/summaries'))[0]}`),
  );
  machine.write('copy/dist/agentps.js', machine.read('copy/dist/agentps.js').replaceAll(build, 'another'));
  expect(JSON.parse((await run('index', '--json')).stdout).read).toBe(0);

  machine.write(
    '.config/agentps/handlers/own.mjs',
    `export const HANDLER = {
    name: 'own', command: 'own', locate: (env) => env('HOME'), summarise: () => ({}), events: () => [],
    discover: (store) => [{ id: 'own-1', path: store.dir, modified: Date.now(), stamp: '1' }],
    eventsVersion: Number(process.env.VERSION) };`,
  );
  const reads = [];
  for (const VERSION of ['1', '1', '2']) reads.push((await machine.json('index', { env: { VERSION } })).read);
  expect(reads).toEqual([1, 0, 1]);
});

test.for([
  ['missing', rmSync],
  ['refused', (path) => writeFileSync(path, 'from another version of Node')],
])('a code cache that is %s is made again, once, and survives damage', async ([, spoil], { machine }) => {
  const run = installCopy(machine);
  spoil(machine.path('copy/dist/agentps.v8'));
  const works = async () =>
    expect(await run('status')).toMatchObject({ status: 0, stdout: 'none running\n', stderr: '' });
  await works();
  const [path] = readdirSync(machine.path('.cache/agentps/code')).map((name) =>
    machine.path(`.cache/agentps/code/${name}`),
  );
  const { ino } = statSync(path);
  await works();
  expect(statSync(path).ino).toBe(ino);
  writeFileSync(path, readFileSync(path).fill(0xff, 1000, 20_000));
  await works();
  expect(statSync(path).ino).not.toBe(ino);
});
