import { readdirSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { log, session, thread } from '../../support/agents/amp.ts';
import { test } from '../../support/machine.ts';
import { installRecorder } from '../../support/stand-ins.ts';

const FETCHED = '.cache/agentps/fetched/amp';

/** An `amp` whose server has what `serve` gave it. Like the real one, it is not to be trusted with a pipe. */
function installAmp(machine) {
  const calls = installRecorder(
    machine,
    'amp',
    `const fs = require('fs'), path = process.env.HOME + '/server/' + args[2];
    if (!fs.existsSync(path)) { console.error('Error: no such thread'); process.exit(1); }
    fs.writeSync(1, fs.readFileSync(path, 'utf8').slice(0, fs.fstatSync(1).isFile() ? undefined : 10));`,
  );
  const serve = (id, content) =>
    machine.write(`server/${id}`, typeof content === 'string' ? content : JSON.stringify(content));
  return { serve, commands: () => calls().map(({ args }) => args.join(' ')) };
}

test('index --fetch exports changed threads into a private cache, without their secrets', async ({ machine }) => {
  const { serve, commands } = installAmp(machine);
  const { id } = log(machine);
  session(machine);
  const prompt = 'Use "password=hunter2hunter2" with\n-----BEGIN PRIVATE KEY-----\nMIIEv';
  serve(id, thread(machine, { id, prompt, reply: 'The quokka agrees.', input: { api_key: 'hunter3hunter3' } }));

  expect(await machine.json('index', '--fetch', 'amp')).toMatchObject({ fetched: 1, complete: true });
  expect(await machine.json('search', 'quokka')).toMatchObject([{ session: id, cwd: machine.path('src/app') }]);
  expect(machine.read(`${FETCHED}/${id}.json`)).not.toMatch(/hunter|MIIEv/);
  expect(readdirSync(machine.path(FETCHED))).toEqual([`${id}.json`]);
  expect([FETCHED, `${FETCHED}/${id}.json`].map((path) => statSync(machine.path(path)).mode & 0o777)).toEqual([
    0o700, 0o600,
  ]);

  expect((await machine.agentps('index', '--fetch', 'amp')).stdout).toContain('Fetched 0 ');
  log(machine, { id, at: Date.now() });
  serve(id, thread(machine, { id, prompt: 'Now the wombat' }));
  await machine.agentps('index', '--fetch', 'amp');
  expect(await machine.json('show', id)).toMatchObject({ title: 'Now the wombat', tokens: { output: 20 } });
  expect(commands()).toEqual([`threads export ${id}`, `threads export ${id}`]);

  expect((await machine.agentps('delete', '--yes', id)).stderr).toContain("stays on Amp's server");
  expect(readdirSync(machine.path(FETCHED))).toEqual([]);
});

test('a failed export costs that thread alone, and keeps its old copy', async ({ machine }) => {
  const { serve } = installAmp(machine);
  const [missing, garbled, good] = [1, 2, 3].map(() => log(machine));
  const old = JSON.stringify(thread(machine, { id: garbled.id }));
  machine.write(`${FETCHED}/${garbled.id}.json`, old);
  log(machine, { id: garbled.id, at: Date.now() + 1000 });
  serve(garbled.id, 'Please log in');
  serve(good.id, thread(machine, { id: good.id }));

  const { status, stdout, stderr } = await machine.agentps('index', '--fetch', 'amp');
  expect([status, stdout]).toEqual([1, expect.stringContaining('Fetched 1 ')]);
  expect(stderr).toContain(`amp threads export ${missing.id} failed: Error: no such thread`);
  expect(stderr).toContain(`${garbled.id} failed: what it printed is not a JSON object`);
  expect(machine.read(`${FETCHED}/${garbled.id}.json`)).toBe(old);
});

test('no other command runs amp, and a thread that is only a log is listed', async ({ machine }) => {
  const { commands } = installAmp(machine);
  const { id } = log(machine);
  expect(await machine.json('list')).toMatchObject([{ session: id, cwd: null, cwd_missing: false, title: null }]);
  expect((await machine.json('show', id)).tokens).toBeNull();
  const others = [
    ['index', '--rebuild'],
    ['search', 'build'],
    ['usage'],
    ['handoff', id],
    ['delete', '-y', id],
    ['restore', id],
  ];
  for (const args of others) await machine.agentps(...args);
  expect(commands()).toEqual([]);
  await machine.agentps('resume', id, '--in', '.');
  expect(commands()).toEqual([`threads continue ${id}`]);
});
