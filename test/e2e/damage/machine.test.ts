// Faults of the machine itself: a drive that hangs, processes that cannot be seen, and a crowd of commands.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, existsSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { act, addInstance, skipped } from '../../support/actions.ts';
import { test } from '../../support/machine.ts';
import { startAgent, startClaude } from '../../support/stand-ins.ts';
import { claudeRecords, claudeSession, codexSession, DAY, opencodeSession } from '../../support/stores.ts';

test('a store or a directory on a hung mount is never touched, and costs only itself', async ({ machine }) => {
  // Whoever opens a FIFO hangs, and a path through /proc lies on a mount that is not a local disk.
  const hung = `/proc/self/root${machine.root}/drive`;
  execFileSync('mkfifo', [`${machine.root}/drive`]);
  const { id, path, cwd } = claudeSession(machine);
  machine.write(path, machine.read(path).replaceAll(cwd, hung));
  addInstance(machine, 'far', 'claude', 'link');
  await machine.run(['ln', '-s', hung, 'link']);
  await startAgent(machine, 'codex', { env: { CODEX_HOME: hung } });
  const preload = `const fs = require('fs');
    for (const [owner, name] of [[fs, 'statSync'], [fs, 'existsSync'], [fs, 'readdirSync'], [fs.realpathSync, 'native']]) {
      const real = owner[name];
      owner[name] = (path, ...rest) => (/\\/(link|drive)(\\/|$)/.test(path) && console.error('touched', path), real(path, ...rest));
    }`;
  const env = { NODE_OPTIONS: `--require ${machine.write(`${machine.root}/spy.cjs`, preload)}` };
  const [listed, shown, ...opened] = await Promise.all(
    [['list'], ['show', id], ['resume', id], ['handoff', '--to', 'claude', id]].map((args) =>
      machine.agentps(...args, '--json', { env }),
    ),
  );
  expect(JSON.parse(listed.stdout)).toMatchObject([{ session: id, cwd: hung, cwd_missing: false }]);
  expect(listed).toMatchObject({
    status: 1,
    stderr: [`far: cannot read ${machine.path('link')}`, `codex: cannot read ${hung}`]
      .map((store) => `agentps: ${store}: its drive does not answer\n`)
      .join(''),
  });
  for (const { status, stderr } of opened) {
    expect([status, stderr]).toEqual([1, expect.stringContaining(`ran in ${hung}, which cannot be reached`)]);
    expect(stderr).not.toContain('touched');
  }
  expect([JSON.parse(shown.stdout).user_messages, shown.stderr]).toEqual([1, '']);
});

/** A program that cannot be read runs as Codex does: with its environment, directory and descriptors closed to us. */
function installGuardedCodex(machine) {
  copyFileSync('/bin/sleep', `${machine.root}/bin/codex`);
  chmodSync(`${machine.root}/bin/codex`, 0o111);
}

test('an agent whose directory and environment cannot be read protects every session of its kind', async ({
  machine,
}) => {
  const session = codexSession(machine);
  installGuardedCodex(machine);
  const { pid } = await machine.start(['codex', '1000']);
  expect(await machine.json('list', '--live')).toMatchObject([{ pid, cwd: null }]);
  expect(await act(machine, 'delete', session.id)).toEqual(skipped(session, 'may_be_open'));
});

test.for(['claude', 'codex', 'qwen'])('a %s that ends while it is being read has no row', async (name, { machine }) => {
  const { pid } = await startAgent(machine, name);
  const preload = `const fs = require('fs'), open = fs.openSync;
    fs.openSync = (path, ...rest) => {
      if (path === '/proc/${pid}/environ') process.kill(${pid}, 'SIGKILL');
      while (path === '/proc/${pid}/environ' && fs.existsSync(path));
      return open(path, ...rest);
    };`;
  const env = { NODE_OPTIONS: `--require ${machine.write(`${machine.root}/ending.cjs`, preload)}` };
  expect(await machine.agentps('list', '--json', { env })).toMatchObject({ status: 0, stdout: '[]\n', stderr: '' });
});

test('under hidepid a sweep spares recent sessions, and nothing goes without a warning', async ({ machine }) => {
  const [recent, old] = [codexSession(machine), codexSession(machine, { at: Date.now() - 2 * DAY })];
  // A real mount needs privileges that the test's machine does not have.
  const mounts = machine.write(`${machine.root}/mounts`, 'proc /proc proc rw,relatime,hidepid=invisible 0 0\n');
  const preload = `const fs = require('fs');
    for (const [name, real] of [['openSync', fs.openSync], ['readFileSync', fs.readFileSync]])
      fs[name] = (path, ...rest) => real(path === '/proc/self/mounts' ? '${mounts}' : path, ...rest);`;
  const env = { NODE_OPTIONS: `--require ${machine.write(`${machine.root}/hidepid.cjs`, preload)}` };
  const remove = async (selector) => {
    const { stdout, stderr } = await machine.agentps('delete', selector, '--yes', '--json', { env });
    expect(stderr).toContain('may be open in a process that /proc hides');
    return JSON.parse(stdout);
  };
  expect(await remove('src/')).toMatchObject({
    done: [{ session: old.id }],
    skipped: [{ session: recent.id, code: 'may_be_open' }],
  });
  expect(await remove(recent.id)).toMatchObject({ done: [{ session: recent.id }] });
});

test('twenty commands at once, while an agent writes, lose nothing and stumble over nothing', async ({ machine }) => {
  const busy = claudeSession(machine, { cwd: 'busy' });
  const [trashed, doomed] = ['trashed', 'doomed'].map((cwd) =>
    [claudeSession, codexSession, opencodeSession].map((write) => write(machine, { cwd })),
  );
  const bytes = readFileSync(trashed[0].path);
  await act(machine, 'delete', 'trashed/');
  const line = JSON.stringify(claudeRecords(busy).user('Prompt NUMBER'));
  const script = `let count = 0;
    const write = (text) => require('fs').appendFileSync('${busy.path}', text);
    const next = () => {
      const line = ${JSON.stringify(line)}.replace('NUMBER', ++count) + '\\n';
      write(line.slice(0, 90));
      setTimeout(() => (write(line.slice(90)), process.stdin.readableEnded ? (console.log(count), process.exit()) : next()), 40);
    };
    process.stdin.resume();
    next();`;
  const agent = await startClaude(machine, busy, { script });

  const readers = [['index'], ['index', '--rebuild'], ['search', 'prompt'], ['status'], ['list'], ['trash']];
  const commands = [
    ...doomed.map(({ id }) => ['delete', id, '--yes']),
    ...trashed.map(({ id }) => ['restore', id]),
    ['delete', 'busy/', '--yes'],
    ['show', busy.id],
    ...readers,
    ...readers,
  ];
  const results = await Promise.all(commands.map((args) => machine.agentps('--json', ...args)));
  expect(results.flatMap(({ status, stderr }, at) => (status === 0 ? [] : `${commands[at]}: ${stderr}`))).toEqual([]);

  const written = Number((await agent.finish()).stdout.split('\n').at(-2));
  const [shown, found, trash] = await Promise.all([
    machine.json('show', busy.id),
    machine.json('search', 'builds'),
    machine.json('trash'),
  ]);
  const idsOf = (items) => items.map((item) => item.session ?? item.id).sort();
  expect(shown.user_messages).toBe(written + 1);
  expect(idsOf(found)).toEqual(idsOf([busy, ...trashed]));
  // An entry stays in the trash after it is restored.
  expect(idsOf(trash)).toEqual(idsOf([...doomed, ...trashed]));
  expect([readFileSync(trashed[0].path), existsSync(doomed[0].path)]).toEqual([bytes, false]);
});
