// Real processes that look like agents, and commands that record how they were run.
import { existsSync } from 'node:fs';
import { eventually } from './machine.ts';

const WAIT = 'process.stdout.write("ready\\n"); setInterval(() => {}, 1e6);';

/** Runs `node …/NAME ARGS`, as an agent from npm does. `script` is JavaScript to run first. */
export async function startAgent(machine, name, { args = [], script = '', cwd = 'src/app', ...options } = {}) {
  const path = machine.write(`${machine.root}/agents/${crypto.randomUUID()}/${name}`, `${script}\n${WAIT}`);
  const job = await machine.start([process.execPath, path, ...args], { cwd: machine.mkdir(cwd), ...options });
  await job.prints('ready');
  return job;
}

export async function startTicksOf(machine, pid) {
  const { stdout } = await machine.run(['cat', `/proc/${pid}/stat`]);
  return stdout.slice(stdout.lastIndexOf(')') + 2).split(' ')[19];
}

/** Enters a process in Claude's registry. `entry` adds to it or replaces its fields. */
export async function registerClaude(machine, pid, session, { store = '.claude', ...entry } = {}) {
  const procStart = await startTicksOf(machine, pid);
  const fields = {
    pid,
    sessionId: session.id,
    cwd: session.cwd,
    procStart,
    kind: 'interactive',
    status: 'idle',
    ...entry,
  };
  machine.write(`${store}/sessions/${pid}.json`, JSON.stringify(fields));
}

/** A Claude that has this session open. */
export async function startClaude(machine, session, { entry, ...options } = {}) {
  const job = await startAgent(machine, 'claude', { cwd: existsSync(session.cwd) ? session.cwd : '.', ...options });
  await registerClaude(machine, job.pid, session, entry);
  return job;
}

/** Puts a command on PATH that runs `script` (JavaScript, with `args`). Returns a reader of its calls so far. */
export function installRecorder(machine, name, script = '') {
  const log = `${machine.root}/${name}.calls`;
  machine.install(
    name,
    `#!${process.execPath}
    const args = process.argv.slice(2);
    const call = { args, cwd: process.cwd(), env: process.env };
    require('fs').appendFileSync(${JSON.stringify(log)}, JSON.stringify(call) + '\\n');
    ${script}`,
  );
  return () => (existsSync(log) ? machine.read(log).trim().split('\n') : []).map((line) => JSON.parse(line));
}

/** A tmux server on the machine, with one session that is called "work". */
export async function startTmux(machine, { socket = 'default', columns = 120, rows = 30 } = {}) {
  const tmux = async (...args) => {
    const { status, stdout, stderr } = await machine.run(['tmux', '-u', '-L', socket, '-f', '/dev/null', ...args]);
    if (status !== 0) throw new Error(`tmux ${args.join(' ')}: ${stderr}`);
    return stdout.trimEnd();
  };
  await tmux('new-session', '-d', '-s', 'work', '-x', `${columns}`, '-y', `${rows}`, 'sh');
  const screen = (pane) => tmux('capture-pane', '-p', '-t', pane);
  return {
    run: tmux,
    screen,
    shows: (pane, text) => eventually(() => screen(pane)).toContain(text),
    /** Opens a window with a shell command in it. Resolves to `{ pane, pid }`. */
    async open(command, cwd = '.') {
      const about = ['-P', '-F', '#{pane_id} #{pane_pid}'];
      const [pane, pid] = (
        await tmux('new-window', '-d', '-t', 'work:', '-c', machine.mkdir(cwd), ...about, command)
      ).split(' ');
      return { pane, pid: Number(pid) };
    },
  };
}
