import { existsSync, readdirSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { act, did } from '../../support/actions.ts';
import { eventually, hasTmux, test } from '../../support/machine.ts';
import { installRecorder, startTmux } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

/** A Claude that registers the session in its arguments, and ends with the status that is typed. */
const CLAUDE = `
  const fs = require('fs');
  const procStart = fs.readFileSync('/proc/self/stat', 'utf8').split(' ')[21];
  const entry = { pid: process.pid, sessionId: args[1], cwd: process.cwd(), procStart, status: 'idle' };
  fs.mkdirSync(process.env.HOME + '/.claude/sessions', { recursive: true });
  fs.writeFileSync(process.env.HOME + '/.claude/sessions/' + process.pid + '.json', JSON.stringify(entry));
  console.log('Ready');
  process.stdin.on('data', (typed) => process.exit(Number(typed)));`;
const AWKWARD = String.raw`a #{pid} #(touch ran) ##[b] \x $y 'z';`;

describe.skipIf(!hasTmux)('in a window', () => {
  test('an agent gets its prompt, directory and environment as they are, whatever tmux would make of them', async ({
    machine,
  }) => {
    machine.env.OF_THE_SERVER = 'yes';
    const tmux = await startTmux(machine);
    delete machine.env.OF_THE_SERVER;
    const calls = installRecorder(machine, 'codex', 'console.log("Ready"); process.stdin.resume();');
    const [cwd, prompt] = [machine.mkdir(AWKWARD), `${AWKWARD}\n`.repeat(1500)];
    const env = {
      TMUX: await tmux.run('display-message', '-p', '#{socket_path},#{pid},0'),
      OURS: AWKWARD,
      'odd.name': '1',
      CLAUDECODE: '1',
    };
    machine.write('.codex/sessions/.keep', '');
    expect(
      await machine.agentps('new', 'codex', '--window', '--name', AWKWARD, '--', prompt, ';', { cwd, env }),
    ).toMatchObject({
      status: 0,
      stdout: 'Opened codex in tmux:work:1.0.\n',
    });
    const [call] = calls();
    expect(call).toMatchObject({ args: [prompt, ';'], cwd, env: { OURS: AWKWARD, 'odd.name': '1', TMUX_PANE: '%1' } });
    expect([call.env.OF_THE_SERVER, call.env.CLAUDECODE]).toEqual([undefined, undefined]);
    expect(await tmux.run('display-message', '-p', '-t', '%1', '#{window_name}')).toBe(AWKWARD);
    expect(readdirSync(machine.path('.local/state/agentps/windows'))).toEqual(['lock']);
  });

  test('one that ends at once says why, and leaves no window', async ({ machine }) => {
    const tmux = await startTmux(machine);
    installRecorder(machine, 'claude', 'console.error("Please log in"); process.exit(3);');
    expect(await machine.agentps('new', 'claude', '--window')).toMatchObject({
      status: 1,
      stderr: 'agentps: claude ended at once with status 3: Please log in\n',
    });
    expect(await tmux.run('list-sessions', '-F', '#{session_name}')).toBe('work');
  });

  test('two revives at once bring a session back once, under its old names, and its own end is no crash', async ({
    machine,
  }) => {
    const tmux = await startTmux(machine, { socket: 'own' });
    const calls = installRecorder(machine, 'claude', CLAUDE);
    const session = claudeSession(machine);
    await tmux.open(`claude --resume ${session.id}`, session.cwd);
    const literal = AWKWARD.replace(/#(?!#?\[)/g, '##').replace(/;$/, '\\;');
    await tmux.run('rename-window', '-t', '%1', literal, ';', 'rename-session', '-t', '%1', literal);
    const names = (pane) => tmux.run('display-message', '-p', '-t', pane, '#{session_name} | #{window_name}');
    const before = await names('%1');
    await eventually(() => machine.ids('--live')).toEqual([session.id]);
    await tmux.run('kill-server');
    await eventually(() => machine.ids('--live')).toEqual([]);
    await machine.sh('rm -r "$TMUX_TMPDIR"/tmux-*');

    const results = await Promise.all([0, 1].map(() => act(machine, 'revive')));
    expect(results).toContainEqual(did(session));
    expect(calls()).toHaveLength(2);
    expect(await names('%0')).toBe(before);
    expect(existsSync(`${session.cwd}/ran`)).toBe(false);

    await tmux.run('send-keys', '-t', '%0', '0', 'Enter');
    await eventually(() => tmux.run('list-sessions').catch(() => 'gone')).toBe('gone');
    expect(await machine.json('revive', '--dry-run')).toMatchObject({ planned: [] });
  });

  test('a later failure stays on the screen', async ({ machine }) => {
    const tmux = await startTmux(machine);
    installRecorder(machine, 'claude', CLAUDE);
    await machine.agentps('resume', claudeSession(machine).id, '--window');
    await tmux.run('send-keys', '-t', 'agentps:0', '5', 'Enter');
    await tmux.shows('agentps:0', 'claude ended with status 5');
  });
});

test('--worktree makes one beside the main checkout, or finds it', async ({ machine, skip }) => {
  const made = await machine.sh(
    'git init -q -b main src/app && cd src/app && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m First && git branch old',
  );
  skip(made.status !== 0, 'needs git');
  const calls = installRecorder(machine, 'claude');
  const start = (branch, cwd, ...args) => machine.agentps('new', 'claude', `--worktree=${branch}`, ...args, { cwd });

  const { stdout: line } = await start('old', 'src/app', '--print');
  expect(existsSync(machine.path('src/app-old'))).toBe(false);
  await machine.sh(line);
  await start('fix/login', 'src/app-old');
  await start('fix/login', 'src/app');
  expect(calls().map(({ cwd }) => cwd)).toEqual(
    ['old', 'fix-login', 'fix-login'].map((name) => machine.path(`src/app-${name}`)),
  );
  expect((await machine.sh('git -C src/app-fix-login branch --show-current')).stdout).toBe('fix/login\n');

  machine.write('src/app-taken/file', '');
  expect(await start('taken', 'src/app')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('already exists'),
  });
  expect((await machine.sh('git -C src/app branch --list taken')).stdout).toBe('');
  for (const branch of ['-f', 'a..b']) expect(await start(branch, 'src/app')).toMatchObject({ status: 2 });
});
