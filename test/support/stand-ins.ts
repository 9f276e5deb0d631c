// Processes that look like agents, and commands that record how they were run, on either kind of machine.
import { existsSync } from 'node:fs';
import { eventually } from './home.ts';

/**
 * Runs `node …/NAME ARGS`, as an agent from npm does. It has the files in `reads` and `writes` open, outlives the
 * signals in `ignores`, and may set its `title`. On a real machine, `script` is JavaScript to run first. On the fake
 * one, any field of a `FakeProcess` can be given, such as `started`.
 */
export function startAgent(machine, name, { args = [], cwd = 'src/app', ...options } = {}) {
  return machine.startAgent(name, { args, reads: [], writes: [], ignores: [], ...options, cwd: machine.mkdir(cwd) });
}

export const startTicksOf = (machine, pid) => machine.startTicksOf(pid);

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

/**
 * Puts a command on PATH, and returns a reader of its calls so far. What it does is JavaScript with `args` on a real
 * machine. On the fake one it is a function from `{ args, cwd, env }` to any of `{ status, stdout, stderr }`.
 */
export const installRecorder = (machine, name, behaviour) => machine.installRecorder(name, behaviour);

/** A tmux server on a real machine, with one session that is called "work". */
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
