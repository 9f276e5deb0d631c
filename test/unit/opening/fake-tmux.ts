// tmux on the fake platform. Its servers, panes and their processes are the machine's plain data.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { split } from 'shlex';
import { startTicksOf } from '../../../src/platform/fake.ts';

export class FakeTmux {
  /** Each window that agentps has opened: `{ socket, session, window, argv, script, pid }`. */
  opened = [];
  /** Plays the agent of a window that has just opened. */
  onOpen = () => {};

  constructor(machine) {
    this.machine = machine;
    this.usual = `${machine.root}/tmp/default`;
    machine.installRecorder('tmux', ({ args }) => this.#run(args.slice(1)));
    for (const agent of ['claude', 'codex']) machine.installRecorder(agent);
  }

  server(socket = this.usual) {
    return this.machine.system.processes.find((data) => data.socket === socket);
  }

  /** Gives the fields that put a process into the new pane. */
  pane({ socket = this.usual, session = 'work', window = 'code', argv = ['sh'] } = {}) {
    const server =
      this.server(socket) ?? this.machine.addProcess({ argv: ['tmux'], name: 'tmux: server', socket, panes: [] });
    const { pid } = this.machine.addProcess({ argv, parentPid: server.pid, terminal: 1 });
    server.panes.push({
      target: `${session}:${server.panes.length}.0`,
      id: `%${pid}`,
      title: '',
      pid,
      session,
      window,
    });
    return { parentPid: pid, terminal: 1 };
  }

  /** Ends a process and all under it, but for those that are spared. */
  end(pid, spared = []) {
    const { system } = this.machine;
    for (const child of system.processes.filter(({ parentPid }) => parentPid === pid)) this.end(child.pid, spared);
    const survivor = spared.find((data) => data.pid === pid);
    if (survivor) Object.assign(survivor, { parentPid: 1, terminal: undefined });
    else system.processes = system.processes.filter((data) => data.pid !== pid);
  }

  kill(spared = [], socket = this.usual) {
    this.end(this.server(socket).pid, spared);
  }

  /** Starts a Claude in a window that agentps has opened. */
  claudeIn({ pid: parentPid }, { id, cwd }, args = []) {
    const data = this.machine.addProcess({
      argv: ['claude', ...args],
      parentPid,
      terminal: 1,
      cwd,
      env: this.machine.env,
    });
    const procStart = `${startTicksOf(data, this.machine.system)}`;
    this.machine.write(
      `.claude/sessions/${data.pid}.json`,
      JSON.stringify({ pid: data.pid, sessionId: id, cwd, procStart, status: 'idle' }),
    );
    return data;
  }

  /** Has the agent of a window end, as its script would tell. */
  fail(opened, status, text) {
    opened.screen = `${text}\n\nclaude ended with status ${status}. Press Enter to close this window.\n`;
    writeFileSync(`${dirname(opened.path)}/ended`, `${status}\n`);
  }

  #run(all) {
    const [socket, command, ...args] = all[0] === '-S' ? all.slice(1) : [this.usual, ...all];
    const value = (option) => args[args.indexOf(option) + 1];
    const panes = this.server(socket)?.panes ?? [];
    const pid = Number(value('-t').slice(1));
    if (command === 'list-sessions') return { stdout: panes.map(({ session }, at) => `$${at}\t${session}\n`).join('') };
    if (command === 'capture-pane') return { stdout: this.opened.find((one) => one.pid === pid).screen };
    if (command === 'kill-pane') return this.end(pid);
    if (!existsSync(dirname(socket))) return { status: 1, stderr: `error creating ${socket}` };

    const session = command === 'new-session' ? value('-s') : panes[Number.parseInt(value('-t').slice(1), 10)].session;
    const [window, path] = [value('-n'), value('/bin/sh')];
    const { parentPid } = this.pane({ socket, session, window, argv: args.slice(args.indexOf('--') + 1) });
    const script = readFileSync(path, 'utf8');
    const argv = split(/^cd -- .* && (.*)$/m.exec(script)[1]);
    const opened = { socket, session, window, argv, script, path, pid: parentPid, screen: 'Ready' };
    this.opened.push(opened);
    this.onOpen(opened);
    const server = this.server(socket);
    return {
      stdout: `${[`%${parentPid}`, parentPid, server.pid, session, `${server.panes.length - 1}.0`, socket].join('\t')}\n`,
    };
  }
}
