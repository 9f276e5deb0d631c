import { copyFileSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { eventually, hasTmux, test } from '../../support/machine.ts';
import { registerClaude, startAgent, startClaude, startTmux } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

/** A `claude` on PATH that only waits. */
const installClaude = (machine) => machine.install('claude', '#!/usr/bin/env node\nsetInterval(() => {}, 1e6);');
const places = async (machine, options = {}) =>
  Object.fromEntries((await machine.json('list', options)).map(({ cwd, where }) => [cwd.split('/').at(-1), where]));

test.skipIf(!hasTmux)('a pane is found on any tmux server, even with the bare PATH of cron', async ({ machine }) => {
  installClaude(machine);
  const [usual, other] = [await startTmux(machine), await startTmux(machine, { socket: 'my other' })];
  await other.run('rename-session', '-t', 'work', 'work日本');
  await usual.open('claude', 'one');
  await other.run('split-window', '-c', machine.mkdir('two'), 'claude; true');
  await eventually(() => places(machine, { env: { PATH: '/nowhere', LANG: 'C', TMUX_TMPDIR: '' } })).toEqual({
    one: 'tmux:work:1.0',
    two: 'tmux:work日本:0.1',
  });
  expect(await machine.json('list', './one')).toMatchObject([{ pane: 'work:1.0' }]);
});

test('outside tmux it names screen, ssh, cron or the script that launched it', async ({ machine }) => {
  installClaude(machine);
  for (const name of ['screen', 'sshd-session', 'cron']) {
    symlinkSync('/bin/sh', `${machine.root}/bin/${name}`);
    await machine.start([name, '-c', 'sh -c "claude; true"; true'], { cwd: machine.mkdir(name) });
  }
  await machine.start([machine.install('nightly.sh', '#!/bin/sh -e\nsh -c "claude; true"; true')], {
    cwd: machine.mkdir('script'),
  });
  (await machine.start(['sh'], { cwd: machine.mkdir('typed') })).type('claude\n');
  await eventually(() => places(machine)).toEqual({
    screen: 'screen',
    'sshd-session': 'ssh',
    cron: 'via:cron',
    script: 'via:nightly.sh',
    typed: null,
  });
});

test('under systemd it names the unit, unless that is only a terminal window', async ({ machine }) => {
  const units = { nightly: 'system.slice/nightly.service', window: 'app.slice/app-konsole@1.service' };
  for (const [cwd, unit] of Object.entries(units)) {
    const { pid } = await startAgent(machine, 'claude', { cwd });
    machine.write(`proc/${pid}/cgroup`, `0::/${unit}\n`);
  }
  // Making a control group needs privileges that the test's machine does not have.
  const preload = `const fs = require('fs'), open = fs.openSync;
    fs.openSync = (path, ...rest) => open(path.endsWith('/cgroup') ? '${machine.home}' + path : path, ...rest);`;
  const env = { NODE_OPTIONS: `--require ${machine.write('cgroup.cjs', preload)}` };
  expect(await places(machine, { env })).toEqual({ nightly: 'via:nightly.service', window: 'via:init.cjs' });
});

test.skipIf(!hasTmux).for(['tmux-next', 'a-long-name-for-the-multiplexer'])(
  'tmux is found under the name %s',
  async (name, { machine }) => {
    installClaude(machine);
    copyFileSync((await machine.sh('command -v tmux')).stdout.trim(), `${machine.root}/bin/${name}`);
    await machine.run([name, '-f', '/dev/null', 'new', '-d', '-s', 'work', '-c', machine.mkdir('one'), 'claude']);
    await eventually(() => places(machine)).toEqual({ one: 'tmux:work:0.0' });
  },
);

test.skipIf(!hasTmux)('a tmux that does not answer is named, and not taken for none', async ({ machine }) => {
  installClaude(machine);
  const tmux = await startTmux(machine);
  await tmux.open('claude', 'one');
  await eventually(() => places(machine)).toEqual({ one: 'tmux:work:1.0' });
  await machine.sh(`kill -STOP ${await tmux.run('display', '-p', '#{pid}')}`);
  const { status, stdout, stderr } = await machine.agentps('list', '--json');
  expect([status, JSON.parse(stdout)]).toMatchObject([0, [{ where: 'tmux', pane: null }]]);
  expect(stderr).toMatch(/^agentps: tmux \(PID \d+\) cannot be asked.*no answer/);
});

test.skipIf(!hasTmux)(
  "an agent that another runs as a tool has no pane, even on its parent's terminal",
  async ({ machine }) => {
    installClaude(machine);
    const spawn = (cwd, detached) =>
      `require('child_process').spawn('claude', [], { cwd: '${machine.mkdir(cwd)}', detached: ${detached}, stdio: 'inherit' });`;
    machine.install('gemini', `#!/usr/bin/env node\n${spawn('shared', false)}${spawn('apart', true)}`);
    await (await startTmux(machine)).open('gemini', 'parent');
    await eventually(() => places(machine)).toEqual({
      parent: 'tmux:work:1.0',
      shared: 'via:gemini',
      apart: 'via:gemini',
    });
    expect((await machine.json('list', '--agent', 'claude')).map(({ pane }) => pane)).toEqual([null, null]);
  },
);

test('a suspended agent is neither idle nor blocked', async ({ machine }) => {
  const session = claudeSession(machine);
  const { pid } = await startClaude(machine, session);
  await machine.signal(pid, 'SIGSTOP');
  await eventually(() => machine.json('list')).toMatchObject([{ state: 'T', status: 'unknown' }]);
  await registerClaude(machine, pid, session, { status: 'waiting' });
  expect(await machine.json('status')).toMatchObject({ blocked: 0, unknown: 1 });
  await machine.signal(pid, 'SIGCONT');
  await eventually(() => machine.json('status')).toMatchObject({ blocked: 1 });
});

test("in a container whose uptime is not the host's, an agent still protects what it wrote", async ({ machine }) => {
  await startAgent(machine, 'claude', { args: ['--resume', claudeSession(machine).id] });
  const { id } = claudeSession(machine, { at: Date.now() + 100 });
  const preload = `const fs = require('fs'), read = fs.readFileSync;
    fs.readFileSync = (path, ...rest) => (path === '/proc/uptime' ? '1.00 1.00' : read(path, ...rest));`;
  const env = { NODE_OPTIONS: `--require ${machine.write('lxcfs.cjs', preload)}` };
  expect((await machine.json('delete', '--dry-run', id, { env })).skipped).toMatchObject([{ code: 'may_be_open' }]);
});
