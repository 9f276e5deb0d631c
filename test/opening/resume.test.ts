import { existsSync, rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { AGENTPS, hasTmux, test } from '../support/machine.ts';
import { installRecorder, startAgent, startClaude, startTmux } from '../support/stand-ins.ts';
import { claudeSession, codexSession, DAY, geminiSession, opencodeSession } from '../support/stores.ts';

const CONFIG = '.config/agentps/config.toml';
const AGENTS = [
  {
    name: 'claude',
    write: claudeSession,
    args: (id) => ['--resume', id],
    variable: 'CLAUDE_CONFIG_DIR',
    store: 'work',
  },
  { name: 'codex', write: codexSession, args: (id) => ['resume', id], variable: 'CODEX_HOME', store: 'work' },
  {
    name: 'gemini',
    write: geminiSession,
    args: (id) => ['--resume', id, '-m', 'gemini-2.5-pro'],
    variable: 'GEMINI_CLI_HOME',
    store: 'work/.gemini',
  },
  {
    name: 'opencode',
    write: opencodeSession,
    args: (id) => ['-s', id],
    variable: 'XDG_DATA_HOME',
    store: 'work/opencode',
  },
];
const optionsFor = async (machine, { id }) => (await machine.json('resume', id)).argv.slice(3).join(' ');

test.for(AGENTS)(
  "$name opens in the recorded cwd, with its instance's environment",
  async ({ name, write, args, variable, store }, { machine }) => {
    machine.write(
      CONFIG,
      `[[extra]]\nname = "work"\nhandler = "${name}"\ndir = "~/${store}"\n[extra.env]\nPROFILE = "work"`,
    );
    const { id, cwd } = write(machine, { store });
    const calls = installRecorder(machine, name, 'process.exit(7)');
    const result = await machine.agentps('resume', id.slice(0, -2), {
      env: { [variable]: machine.path('inherited'), KEPT: 'yes' },
    });
    expect(result).toMatchObject({ status: 7, stdout: '', stderr: '' });
    expect(calls()).toMatchObject([
      { args: args(id), cwd, env: { [variable]: machine.path('work'), PROFILE: 'work', KEPT: 'yes', PWD: cwd } },
    ]);
  },
);

test('for the usual store the variable is left unset, since Claude would look for its login elsewhere', async ({
  machine,
}) => {
  machine.write(CONFIG, '[[extra]]\nname = "home"\nhandler = "claude"\ndir = "~/.claude"');
  const { id } = claudeSession(machine);
  const calls = installRecorder(machine, 'claude');
  await machine.agentps('resume', id);
  await machine.sh(`agentps resume ${id} && eval "$(agentps resume --print ${id})"`, {
    env: { CLAUDE_CONFIG_DIR: machine.path('other') },
  });
  expect(calls().map(({ env }) => env.CLAUDE_CONFIG_DIR)).toEqual([undefined, undefined, undefined]);
});

test('a relative store variable still leads to the store from the new directory', async ({ machine }) => {
  const { id } = codexSession(machine);
  const calls = installRecorder(machine, 'codex');
  await machine.agentps('resume', id, { env: { CODEX_HOME: '.codex' } });
  expect(calls()).toMatchObject([{ env: { CODEX_HOME: machine.path('.codex') } }]);
});

describe('replays what the agent would forget, and no more permission than it last had', () => {
  test('Claude Code', async ({ machine }) => {
    const records = ({ user, result }) => [
      user('Careful now', { permissionMode: 'plan' }),
      result([{ permissionMode: 'auto' }]),
    ];
    expect(await optionsFor(machine, claudeSession(machine, { mode: 'bypassPermissions', records }))).toBe(
      '--permission-mode plan',
    );
    expect(await optionsFor(machine, claudeSession(machine, { mode: '--dangerously-skip-permissions' }))).toBe('');
  });

  test('Codex before 0.160', async ({ machine }) => {
    installRecorder(machine, 'codex', 'console.log("codex-cli 0.177.3")');
    const old = (context, records) => codexSession(machine, { meta: { cli_version: '0.130.0' }, context, records });
    const [free, tight] = ['danger-full-access', 'read-only'].map((type) => ({
      approval_policy: 'never',
      sandbox_policy: { type },
    }));
    expect(
      await optionsFor(
        machine,
        old(free, ({ line }) => [line('turn_context', tight)]),
      ),
    ).toBe('-a never -s read-only');
    expect(await optionsFor(machine, old({ approval_policy: 'untrusted' }, []))).toBe('-a on-request -s read-only');
  });

  test('opencode 1.x', async ({ machine }) => {
    expect(await optionsFor(machine, opencodeSession(machine, { row: { agent: 'plan' } }))).toBe('--agent plan');
  });
});

test("Ctrl-C is the agent's to act on, SIGTERM is passed on, and a death by signal stays one", async ({ machine }) => {
  const { id } = claudeSession(machine);
  installRecorder(
    machine,
    'claude',
    `process.on('SIGINT', () => console.log('interrupted')); process.stdin.pipe(process.stdout); console.log('ready');`,
  );
  const job = await machine.start([...AGENTPS, 'resume', id]);
  await job.prints('ready');
  await machine.sh(`kill -s INT -- -${job.pid}`);
  await job.prints('interrupted');
  job.type('still here\n');
  await job.prints('still here');
  await machine.sh(`kill ${job.pid}`);
  expect(await job.ended).toMatchObject({ signal: 'SIGTERM', stdout: 'ready\ninterrupted\nstill here\n' });
});

test.skipIf(!hasTmux).for([
  ['its process group', "0, 'SIGTSTP'"],
  ['only itself', "process.pid, 'SIGSTOP'"],
])('an agent that suspends %s gives the shell back, and fg returns to it', async ([, target], { machine }) => {
  const { id } = claudeSession(machine);
  installRecorder(machine, 'claude', `process.kill(${target}); setTimeout(() => process.exit(7), 200);`);
  const tmux = await startTmux(machine);
  const { pane } = await tmux.open('bash --norc');
  await tmux.run('send-keys', '-t', pane, `agentps resume ${id}`, 'Enter');
  await tmux.shows(pane, 'Stopped');
  await tmux.run('send-keys', '-t', pane, 'fg; echo "status $?"', 'Enter');
  await tmux.shows(pane, 'status 7');
});

test('--print gives a line that a shell runs as it stands, whatever is in the paths', async ({ machine }) => {
  const calls = installRecorder(machine, 'claude');
  const names = [`it's "a" $(touch made) \`touch made\`; * ! %s \\n 日本`, 'two\nlines\x1b[0m %d \\'];
  for (const name of names) {
    const { id, cwd } = claudeSession(machine, { cwd: `src/${name}`, store: name });
    const before = calls().length;
    const { stdout } = await machine.agentps('resume', '--print', id, {
      env: { CLAUDE_CONFIG_DIR: machine.path(name) },
    });
    expect(stdout.trimEnd()).not.toContain('\n');
    for (const shell of ['sh', 'bash']) await machine.run([shell], { input: stdout });
    expect(calls().slice(before)).toMatchObject(
      Array(2).fill({ args: ['--resume', id], cwd, env: { CLAUDE_CONFIG_DIR: machine.path(name) } }),
    );
  }
  expect(existsSync(machine.path('made'))).toBe(false);
});

test('--in serves a directory that is gone', async ({ machine }) => {
  const { id } = codexSession(machine, { cwd: 'src/old', gone: true });
  const calls = installRecorder(machine, 'codex');
  expect(await machine.agentps('resume', id)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('is gone: choose one with --in'),
  });
  expect(await machine.agentps('resume', id, '--in', 'nowhere')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('not a directory'),
  });
  const cwd = machine.mkdir('src/new');
  await machine.agentps('resume', id, '--in', '.', { cwd });
  expect(calls()).toMatchObject([{ args: ['resume', id, '--cd', cwd], cwd }]);
});

test('what cannot be resumed says why, and the way out', async ({ machine }) => {
  const cases = [
    [claudeSession(machine).id, 'claude is not on PATH'],
    [codexSession(machine, { archived: true }).id, 'codex unarchive'],
    [claudeSession(machine, { id: '--dangerously-skip-permissions' }).id, 'for an option'],
    ['ffffffff', 'no session matches'],
  ];
  for (const [id, cause] of cases) {
    const result = await machine.agentps('resume', '--', id, { env: { PATH: '/nowhere' } });
    expect(result).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(cause) });
  }
});

test('a running session gets no second writer', async ({ machine }) => {
  const [session, job] = [claudeSession(machine), claudeSession(machine)];
  const { pid } = await startClaude(machine, session);
  await startClaude(machine, job, { entry: { kind: 'bg', jobId: '3f9c01aa' } });
  const calls = installRecorder(machine, 'claude');
  const stderr = expect.stringMatching(new RegExp(`PID ${pid}\\b.*agentps attach ${session.id.slice(0, 8)}`));
  for (const args of [[], ['--print']])
    expect(await machine.agentps('resume', session.id, ...args)).toMatchObject({ status: 1, stdout: '', stderr });
  await machine.agentps('resume', job.id);
  expect(calls()).toMatchObject([{ args: ['attach', '3f9c01aa'] }]);
});

test('it warns where an unmatched process may have the session open', async ({ machine }) => {
  await Promise.all([startAgent(machine, 'claude'), startAgent(machine, 'claude')]);
  const { id } = claudeSession(machine, { at: Date.now() });
  expect(await machine.agentps('resume', '--print', id)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('may be open in PID'),
  });
});

test('a Gemini session that its start-up may prune is copied to the trash first, once', async ({ machine }) => {
  const [old, recent] = [geminiSession(machine, { at: Date.now() - 40 * DAY }), geminiSession(machine)];
  const content = machine.read(old.path);
  installRecorder(machine, 'gemini');
  for (const { id } of [recent, old, old]) await machine.agentps('resume', id);
  expect(await machine.json('trash')).toMatchObject([{ session: old.id, reason: 'backup' }]);
  rmSync(old.path);
  expect(await machine.agentps('restore', old.id)).toMatchObject({ status: 0 });
  expect(machine.read(old.path)).toBe(content);
});
