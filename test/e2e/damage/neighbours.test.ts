// One store, or one cache, does not trip another.
import { cpSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { PROJECT, test } from '../../support/machine.ts';
import { claudeSession } from '../../support/stores.ts';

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
