import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { AGENTPS, hasTmux, test } from '../../support/machine.ts';
import { installRecorder, startTmux } from '../../support/stand-ins.ts';
import { claudeSession, codexSession } from '../../support/stores.ts';

const CONFIG = '.config/agentps/config.toml';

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
  await machine.signal(job.pid);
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
