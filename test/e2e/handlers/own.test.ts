import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { act, addInstance, did, skipped } from '../../support/actions.ts';
import { PROJECT, test } from '../../support/machine.ts';
import { installRecorder, startAgent } from '../../support/stand-ins.ts';
import { claudeSession, jsonLines } from '../../support/stores.ts';

const EXAMPLE = readFileSync(`${PROJECT}/docs/examples/notebook.mjs`, 'utf8');
const install = (machine, name, code) => machine.write(`.config/agentps/handlers/${name}`, code);

function notebookSession(machine, id, store = '.notebook') {
  const [cwd, time] = [machine.mkdir('src/app'), '2026-01-31T09:00:00Z'];
  const records = [
    { role: 'user', text: 'Water the quince', time, cwd },
    { role: 'assistant', text: 'It has had enough rain.', time },
  ];
  return { id, cwd, path: machine.write(`${store}/${id}.jsonl`, jsonLines(records)) };
}

/** A handler with one session, whose functions `more` replaces. */
const minimal = (name, more = '') => `export const HANDLER = {
  name: '${name}', command: '${name}', locate: (env) => env('HOME'),
  discover: (store) => [1, 2, 3].map((n) => ({ id: '${name}-' + n, path: store.dir, modified: Date.now(), stamp: '1' })),
  summarise: () => ({ title: 'First' }), ${more} };`;

test('the manual shows the example as it is', () => {
  expect(readFileSync(`${PROJECT}/docs/handlers.md`, 'utf8')).toContain(EXAMPLE);
});

test('the example lists, resumes, searches, deletes and restores', async ({ machine }) => {
  install(machine, 'notebook.mjs', EXAMPLE);
  const session = notebookSession(machine, 'garden-1');
  const { id, cwd, path } = session;
  const calls = installRecorder(machine, 'notebook');
  const before = machine.read(path);

  expect(await machine.json('list')).toMatchObject([
    { agent: 'notebook', session: id, cwd, title: 'Water the quince', last_used: 1769850000 },
  ]);
  expect(await machine.agentps('resume', id)).toMatchObject({ status: 0, stderr: '' });
  expect(calls()).toMatchObject([{ args: ['--session', id], cwd }]);
  expect(await machine.json('search', 'rain')).toMatchObject([{ session: id }]);
  expect(await machine.agentps('doctor', '--check', 'notebook')).toMatchObject({ status: 0 });
  expect(await act(machine, 'delete', id)).toEqual(did(session));
  expect(existsSync(path)).toBe(false);
  expect(await act(machine, 'restore', id)).toEqual(did(session));
  expect(machine.read(path)).toBe(before);

  await startAgent(machine, 'notebook');
  expect(await act(machine, 'delete', id)).toEqual(skipped(session, 'may_be_open'));
});

test('the example finds its agent when Python runs it', async ({ machine }) => {
  install(machine, 'notebook.mjs', EXAMPLE);
  const { id, cwd } = notebookSession(machine, 'garden-1');
  const python = `${machine.mkdir('venv/bin')}/python3.12`;
  symlinkSync(process.execPath, python);
  const script = machine.write('venv/bin/notebook', 'console.log("ready"); setInterval(() => {}, 1e6);');
  const job = await machine.start([python, script, '--session', id], { cwd });
  await job.prints('ready');
  expect(await machine.json('list')).toMatchObject([{ session: id, pid: job.pid, match: 'inferred', status: 'idle' }]);
});

test('an extra store can be bound to it, and it may be a symlink', async ({ machine }) => {
  symlinkSync(machine.write('dotfiles/notebook.mjs', EXAMPLE), `${machine.mkdir('.config/agentps/handlers')}/n.mjs`);
  addInstance(machine, 'work', 'notebook', 'work-notes');
  notebookSession(machine, 'garden-2', 'work-notes');
  expect(await machine.json('resume', 'garden-2')).toMatchObject({
    agent: 'work',
    env: { NOTEBOOK_HOME: machine.path('work-notes') },
  });
});

test("one with a built-in's name takes its place, and an edit to it shows at once", async ({ machine }) => {
  claudeSession(machine);
  const titles = async () => (await machine.json('list')).map(({ agent, title }) => `${agent} ${title}`);
  install(machine, 'mine.js', minimal('claude'));
  expect(await titles()).toEqual(Array(3).fill('claude First'));
  install(machine, 'mine.js', minimal('claude').replace('First', 'Later'));
  expect(await titles()).toEqual(Array(3).fill('claude Later'));
});

test('each broken module is named with its cause, and costs only its own rows', async ({ machine }) => {
  const { id } = claudeSession(machine);
  install(machine, 'a-good.mjs', `\uFEFFawait null;\r\n${minimal('good')}`);
  install(machine, 'b-common.js', minimal('common').replace('export const ', 'exports.'));
  install(machine, '.#lock.mjs', 'not code');
  const broken = {
    syntax: ['export const = ;', 'syntax.mjs was not loaded: Unexpected token'],
    bare: ['export const other = 1;', 'bare.mjs was not loaded: it exports no HANDLER'],
    partial: ['export const HANDLER = { name: "x", command: "x" };', 'HANDLER.locate must be a function'],
    twin: [minimal('good'), 'a-good.mjs has the name "good" already'],
    throws: [minimal('throws', 'discover() { throw new Error("no luck"); }'), ': no luck'],
    shape: [minimal('shape', 'discover: () => [{ id: 7 }]'), 'discover()[0].id must be a string'],
    claims: [
      minimal('claims', 'discover: () => [], claims: () => [{ pids: "1" }]'),
      'claims()[0].pids must be an array',
    ],
    shared: [minimal('shared'), 'other users can write to'],
  };
  for (const [name, [code]] of Object.entries(broken)) install(machine, `${name}.mjs`, code);
  chmodSync(machine.path('.config/agentps/handlers/shared.mjs'), 0o666);
  addInstance(machine, 'bound', 'syntax', 'elsewhere');

  const { status, stdout, stderr } = await machine.agentps('list', '-q');
  expect(stdout.split('\n').sort().join(' ')).toBe(
    ['', id, 'common-1', 'common-2', 'common-3', 'good-1', 'good-2', 'good-3'].sort().join(' '),
  );
  for (const [, cause] of Object.values(broken)) expect(stderr).toContain(cause);
  expect(stderr).not.toContain('lock');
  expect(status).toBe(1);
});

test.concurrent.for([
  ['waits for good', minimal('slow', 'discover: () => new Promise((done) => setTimeout(done, 1e8))'), 'discover()'],
  ['loops', minimal('slow', 'summarise() { for (;;); }'), 'summarise()'],
  ['loops over a process', minimal('slow', 'discover: () => [], recognise() { for (;;); }'), 'recognise()'],
  ['loops as it loads', 'for (;;);', 'loading'],
])('one that %s is given up on', async ([, code, what], { machine }) => {
  const { id } = claudeSession(machine);
  install(machine, 'slow.mjs', code);
  expect(await machine.agentps('list', '-q')).toMatchObject({
    status: 1,
    stdout: `${id}\n`,
    stderr: expect.stringContaining(`${what} did not finish in 2 seconds`),
  });
});

test('TypeScript is loaded where Node can, and explained where it cannot', async ({ machine }) => {
  install(machine, 'typed.ts', `const unused: number = 1;\n${minimal('typed')}`);
  const { stdout, stderr } = await machine.agentps('list', '-q');
  expect(stdout + stderr).toContain(process.features.typescript ? 'typed-1' : 'cannot load TypeScript');
});

test('doctor --check names the rules that a handler breaks', async ({ machine }) => {
  const faulty = EXAMPLE.replace(
    "sessions: '{id}.jsonl'",
    `sessions: '{id}.jsonl', sideFiles: ({ path }) => [path.replace('garden-1', 'garden-2')]`,
  ).replace('time, kit.asText(text)', 'time / 1000, kit.asText(text)');
  install(machine, 'notebook.mjs', faulty);
  for (const id of ['garden-1', 'garden-2']) notebookSession(machine, id);
  const { status, stdout } = await machine.agentps('doctor', '--check', 'notebook');
  expect(stdout).toContain('garden-1: another session would go');
  expect(stdout).toContain('events()[0].time must be a time in epoch milliseconds');
  expect(status).toBe(1);
});

test('events that stop coming cost that handler alone, and only one wait', async ({ machine }) => {
  install(machine, 'stuck.mjs', minimal('stuck', "*events() { yield { type: 'prompt', text: 'One' }; for (;;); }"));
  const { id } = claudeSession(machine);
  const { status, stdout, stderr } = await machine.agentps('search', 'build', '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([1, [{ session: id }]]);
  expect(stderr).toMatch(/stuck: .*events\(\) did not finish in 5 seconds/);
});
