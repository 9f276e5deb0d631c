import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { act, did, skipped, untilAsked } from '../../support/actions.ts';
import { eventually, hasTmux, test } from '../../support/machine.ts';
import { registerClaude, startClaude } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

const from = ({ id }, more) => ({ CLAUDE_CODE_SESSION_ID: id, ...more });
const pidsOn = async (machine) => (await machine.json('leftovers')).flatMap(({ pids }) => pids);

/** Starts a command whose parent then exits, and resolves to its PID. */
async function orphan(machine, env, command = 'sleep 600') {
  return Number((await machine.sh(`${command} > /dev/null 2>&1 & echo $!`, { env })).stdout);
}

test('what an ended session left is listed and stopped, and its look-alikes are not', async ({ machine }) => {
  const [ended, running] = [claudeSession(machine), claudeSession(machine, { cwd: 'src/other' })];
  const server = await orphan(
    machine,
    from(ended),
    `node -e 'require("net").createServer().listen(4321)' -- --token=abcdef123456`,
  );
  await startClaude(machine, running);
  const innocent = [
    await orphan(machine, {}, `sh -c 'sleep 600; : claude ${ended.id}'`),
    await orphan(machine, from(running)),
    (await machine.start(['sleep', '600'], { env: from(ended) })).pid,
  ];
  await eventually(() => machine.json('leftovers')).toMatchObject([
    {
      session: ended.id,
      cause: 'session_ended',
      processes: [{ pid: server, ports: [4321], command: expect.stringContaining('[redacted]') }],
    },
  ]);
  expect(await machine.json('leftovers', { env: from(ended) })).toEqual([]);
  expect(await act(machine, 'leftovers', '--kill')).toEqual(did(ended));
  expect(await Promise.all([server, ...innocent].map((pid) => machine.isAlive(pid)))).toEqual([
    false,
    true,
    true,
    true,
  ]);
});

test('an agent that has gone on to a new session keeps what the old one started', async ({ machine }) => {
  const [cleared, current] = [claudeSession(machine), claudeSession(machine)];
  const agent = await startClaude(machine, current);
  const pids = [
    await orphan(machine, from(cleared, { CLAUDE_PID: `${agent.pid}` })),
    await orphan(machine, from(cleared)),
  ];
  expect(await pidsOn(machine)).toEqual([]);
  await machine.sh(`kill -9 ${agent.pid}`);
  await agent.ended;
  expect(await pidsOn(machine)).toEqual(pids);
});

test('an agent that is turned off in the configuration keeps its processes', async ({ machine }) => {
  const extra = '[[extra]]\nname = "work"\nhandler = "claude"\ndir = "~/work"\n';
  machine.write('.config/agentps/config.toml', `${extra}[agents]\nclaude = false\n`);
  const session = claudeSession(machine);
  const earlier = await orphan(machine, from({ id: randomUUID() }));
  expect(await pidsOn(machine)).toEqual([earlier]);
  await startClaude(machine, session);
  await orphan(machine, from(session));
  expect(await pidsOn(machine)).toEqual([earlier]);
});

test('a session that is resumed after the plan keeps its processes', async ({ machine }) => {
  const session = claudeSession(machine);
  const pid = await orphan(machine, from(session));
  const confirm = await untilAsked(machine, 'leftovers', '--kill');
  await startClaude(machine, session);
  expect(await confirm()).toEqual(skipped(session, 'changed', 0));
  expect(await machine.isAlive(pid)).toBe(true);
});

test('a program with a life of its own is spared, with what it may have started', async ({ machine, skip }) => {
  skip(!hasTmux, 'needs tmux');
  machine.write('agents/gemini', 'setInterval(() => {}, 1e6)');
  await machine.sh('cp /bin/sleep emacs');
  const launches = {
    'tmux -f /dev/null new-session -d "sleep 601"': /^sleep 601/m,
    'script -qc "sleep 602" /dev/null': /^(sh -c )?sleep 602/m,
    './emacs 603': /^\.\/emacs 603/m,
    'node agents/gemini': /^node agents\/gemini/m,
  };
  for (const [command, sign] of Object.entries(launches)) {
    const env = from({ id: randomUUID() });
    await orphan(machine, env, command);
    await eventually(async () => (await machine.sh('ps axo args')).stdout).toMatch(sign);
    await orphan(machine, env);
  }
  const plain = await orphan(machine, from({ id: randomUUID() }));
  expect(await pidsOn(machine)).toEqual([plain]);
});

test('an agent that waits at a closed terminal is one, and a headless run is not', async ({ machine }) => {
  const [waiting, headless] = [claudeSession(machine), claudeSession(machine, { cwd: 'src/other' })];
  machine.write(
    'agents/claude',
    'process.on("SIGHUP", () => {}); console.log("pid", process.pid, "."); setInterval(() => {}, 1e6)',
  );
  const terminals = [];
  for (const [session, args, status] of [
    [waiting, '', 'idle'],
    [headless, '-p task', 'busy'],
  ]) {
    const terminal = await machine.start(['script', '-qc', `exec node ~/agents/claude ${args}`, '/dev/null'], {
      cwd: session.cwd,
      env: { NO_COLOR: '1' },
    });
    await terminal.prints(' .');
    await registerClaude(machine, Number(/pid (\d+)/.exec(terminal.stdout)[1]), session, { status });
    terminals.push(terminal.pid);
  }
  expect(await pidsOn(machine)).toEqual([]);
  await machine.sh(`kill -9 ${terminals.join(' ')}`);
  await eventually(() => machine.json('leftovers')).toMatchObject([{ session: waiting.id, cause: 'terminal_closed' }]);
  expect(await act(machine, 'leftovers', '--kill')).toEqual(did(waiting));
  expect(await machine.ids('--live')).toEqual([headless.id]);
});
