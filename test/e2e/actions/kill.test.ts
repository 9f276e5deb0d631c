import { expect } from 'vitest';
import { act, did, failed, skipped } from '../../support/actions.ts';
import { eventually, hasTmux, test } from '../../support/machine.ts';
import { installRecorder, registerClaude, startAgent, startClaude, startTicksOf } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';

/** A script that starts a child in the agent's own process group, and prints `LABEL=PID`. */
const spawning = (label, ...argv) =>
  `console.log('${label}=' + require('child_process').spawn(${JSON.stringify(argv[0])}, ${JSON.stringify(argv.slice(1))}, { stdio: 'ignore' }).pid);`;
const pidOf = (label, job) => Number(new RegExp(`${label}=(\\d+)`).exec(job.stdout)[1]);

async function runningClaude(machine, options) {
  const session = claudeSession(machine);
  return [session, await startClaude(machine, session, options)];
}

test('it stops one of two agents in a directory, and signals no process group', async ({ machine }) => {
  const [session, agent] = await runningClaude(machine, { script: spawning('tool', 'sleep', '600') });
  const [, neighbour] = await runningClaude(machine);
  expect(await act(machine, 'kill', session.id)).toEqual(did(session));
  expect((await agent.ended).signal).toBe('SIGTERM');
  expect(await machine.isAlive(pidOf('tool', agent))).toBe(true);
  expect(await machine.isAlive(neighbour.pid)).toBe(true);
  expect(await act(machine, 'kill', session.id)).toEqual(skipped(session, 'not_running'));
});

test('an agent that ignores SIGTERM is reported, and -9 ends it', async ({ machine }) => {
  const [session, agent] = await runningClaude(machine, { ignores: ['SIGTERM'] });
  expect(await act(machine, 'kill', session.id)).toEqual(failed(session, 'survived'));
  expect(await act(machine, 'kill', '-9', session.id)).toEqual(did(session));
  expect((await agent.ended).signal).toBe('SIGKILL');
});

test('a suspended agent is woken to act on SIGTERM', async ({ machine }) => {
  const [session, agent] = await runningClaude(machine, { script: 'process.on("SIGTERM", () => process.exit(7));' });
  await machine.signal(agent.pid, 'SIGSTOP');
  expect(await act(machine, 'kill', session.id)).toEqual(did(session));
  expect((await agent.ended).status).toBe(7);
});

test('-9 takes the tools, but not a daemon or a tmux server that the agent started', async ({ machine, skip }) => {
  skip(!hasTmux, 'needs tmux');
  const daemon = machine.write('daemon/claude', 'setInterval(() => {}, 1e6);');
  const script = [
    spawning('tool', 'sleep', '600'),
    spawning('daemon', process.execPath, daemon, 'daemon', 'run'),
    spawning('tmux', 'tmux', '-D', '-f', '/dev/null'),
  ].join('');
  const [session, agent] = await runningClaude(machine, { script });
  await eventually(async () => (await machine.run(['tmux', '-N', 'show', '-s'])).status).toBe(0);
  expect(await act(machine, 'kill', '--force', session.id)).toEqual(did(session));
  expect(await machine.isAlive(pidOf('tool', agent))).toBe(false);
  expect(await machine.isAlive(pidOf('daemon', agent))).toBe(true);
  expect(await machine.isAlive(pidOf('tmux', agent))).toBe(true);
});

test("a stale registry entry whose PID is now another's gets no signal", async ({ machine }) => {
  const session = claudeSession(machine);
  const newcomer = await startAgent(machine, 'claude', { cwd: 'src/other' });
  const procStart = `${(await startTicksOf(machine, newcomer.pid)) - 1}`;
  await registerClaude(machine, newcomer.pid, session, { procStart });
  expect(await act(machine, 'kill', '-9', session.id)).toEqual(skipped(session, 'not_running'));
  expect(await machine.isAlive(newcomer.pid)).toBe(true);
});

test('a sweep from inside an agent stops the others and spares that one', async ({ machine }) => {
  const script = `process.stdin.once('data', () =>
    require('child_process').exec('agentps kill --live --yes --json', (error, out) => console.log(out, 'status', error?.code ?? 0)));`;
  const [, own] = await runningClaude(machine, { script });
  const [, other] = await runningClaude(machine);
  own.type('go\n');
  await own.prints('status 0');
  expect(own.stdout).toContain('"own_session"');
  expect(await machine.isAlive(other.pid)).toBe(false);
  expect(await machine.isAlive(own.pid)).toBe(true);
});

test('a process that only mentions an agent is stopped by its PID alone', async ({ machine }) => {
  const editor = await startAgent(machine, 'editor', { args: ['claude.md'] });
  const stranger = await startAgent(machine, 'editor');
  expect(await act(machine, 'kill', 'src/app', '--agent', 'claude')).toEqual(did());
  expect(await act(machine, 'kill', 'src/app', `pid:${stranger.pid}`)).toEqual(failed({ id: null }, 'not_found'));
  expect(await machine.isAlive(editor.pid)).toBe(true);
  expect(await act(machine, 'kill', `pid:${editor.pid}`)).toEqual(did({ id: null }));
  expect((await editor.ended).signal).toBe('SIGTERM');
});

const BACKGROUND = { entry: { kind: 'bg', jobId: 'ab12cd34' } };

test('a background job is stopped by "claude stop", and gets no signal of ours', async ({ machine }) => {
  const [session, worker] = await runningClaude(machine, BACKGROUND);
  const calls = installRecorder(machine, 'claude', `setTimeout(() => process.kill(${worker.pid}, 'SIGHUP'));`);
  expect(await act(machine, 'kill', session.id)).toEqual(did(session));
  expect(calls().map(({ args }) => args)).toEqual([['stop', 'ab12cd34']]);
  expect((await worker.ended).signal).toBe('SIGHUP');
});

test('when "claude stop" fails the job is left, and --force tries it again before SIGKILL', async ({ machine }) => {
  const [session, worker] = await runningClaude(machine, BACKGROUND);
  const calls = installRecorder(machine, 'claude', 'process.exit(1);');
  expect(await act(machine, 'kill', session.id)).toEqual(failed(session, 'stop_failed'));
  expect(await act(machine, 'kill', '--force', session.id)).toEqual(did(session));
  expect(calls()).toHaveLength(2);
  expect((await worker.ended).signal).toBe('SIGKILL');
});
