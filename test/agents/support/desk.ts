import { mkdirSync } from 'node:fs';
import { afterAll, beforeEach, expect } from 'vitest';
import { hasBubblewrap, hasTmux, Machine } from '../../support/machine.ts';
import { CACHE, install } from './install.mjs';
import { Model } from './model.ts';
import { Terminal } from './terminal.ts';

const PATIENCE = 45_000;

/**
 * A machine with one real agent, a mock model and tmux. The agent is described by:
 *
 *   command        what people type
 *   starts         what opens a new session, if that alone does not
 *   packages       pinned packages, whose commands go on its PATH
 *   executable     what its command runs, where the package has no command of that name
 *   env            variables that keep it offline and point it at the model
 *   configure      (machine, project) writes the settings that start it without a dialog
 *   headless       (prompt) gives the arguments for one turn without a terminal
 *   ready          what its screen shows once it takes prompts
 *   deafFor        how many milliseconds it may still lose keys after that
 *   clearsAfter    how many milliseconds after a change of size it may still clear its screen
 *   asking         what its screen shows while it waits for permission, which Enter grants
 *   beginsAtStart  true if it has a session before the first prompt
 *   menu           a command that opens a menu, and what that shows: [command, pattern]
 *   fresh          its command for a new conversation
 *   deletes        (id) gives the arguments of its own delete command, if agentps should run that from PATH
 */
class Desk {
  terminals = [];

  constructor(agent) {
    this.agent = agent;
  }

  async setUp() {
    mkdirSync(CACHE, { recursive: true });
    const machine = new Machine({ mounts: ['--ro-bind', CACHE, CACHE] });
    Object.assign(this, { machine, model: new Model(machine), project: machine.mkdir('src/shop') });
    await this.add(this.agent);
    await this.model.start();
  }

  /** Installs and configures an agent: the desk's own, or a further one. */
  async add({ command, executable = command, packages, env, configure }) {
    const { machine } = this;
    const folders = await Promise.all(packages.map(install));
    Object.assign(machine.env, env);
    // Only the agent sees its packages' commands, so that agentps stays on the Node that it was built for.
    const launcher = [
      '#!/bin/sh',
      `echo "$*" >> '${machine.write('../commands.log', '')}'`,
      `PATH='${folders.join(':')}':$PATH exec ${executable} "$@"`,
    ];
    machine.install(command, launcher.join('\n'));
    configure(machine, this.project);
  }

  /** Looks less often than the quick tests do, to leave the agents some of the processor. */
  eventually(observe) {
    return expect.poll(observe, { interval: 250, timeout: PATIENCE });
  }

  /** The arguments of each run of the agent's command so far. */
  commands() {
    return this.machine.read('../commands.log').split('\n');
  }

  async tmux(...args) {
    const { status, stdout, stderr } = await this.machine.run(['tmux', '-u', '-f', '/dev/null', ...args]);
    if (status !== 0) throw new Error(`tmux ${args[0]}: ${stderr}`);
    return stdout;
  }

  async terminal(name, cwd = this.project) {
    await this.tmux('new-session', '-d', '-s', name, '-x', '140', '-y', '45', '-c', cwd, 'sh', '-i');
    this.terminals.push(new Terminal(this, name));
    return this.terminals.at(-1);
  }

  /** Starts the agent in a terminal that is not tmux. A pane only shows that terminal, and is no ancestor of it. */
  async plainTerminal(name, cwd = this.project, command = this.agent.command) {
    const terminal = await this.terminal(name, cwd);
    const tty = (await this.tmux('display-message', '-p', '-t', terminal.pane, '#{pane_tty}')).trim();
    await terminal.run('echo vacant; exec sleep infinity');
    await terminal.shows(/^vacant/);
    await this.machine.start(['sh', '-c', `exec script -qc '${command}' /dev/null <${tty} >${tty}`], { cwd });
    await terminal.shows(this.agent.ready);
    return terminal;
  }

  /** Starts the agent's command with no terminal and no input. */
  async start(args, cwd = this.project) {
    const job = await this.machine.start([this.agent.command, ...args], { cwd });
    job.finish();
    return job;
  }

  /** Holds a conversation of one turn, and returns its row once it has ended. */
  async pastSession(prompt, cwd = this.project) {
    const before = await this.machine.ids();
    const job = await this.start(this.agent.headless(prompt), cwd);
    expect(await job.ended).toMatchObject({ status: 0 });
    const added = (await this.rows()).filter(({ session, title }) => title && !before.includes(session));
    expect(added).toMatchObject([{ cwd, live: false, title: about(prompt.split(' ')[0]) }]);
    return added[0];
  }

  /** Runs agentps, which has to succeed, and returns its JSON. */
  async agentps(...args) {
    const result = await this.machine.agentps('--json', ...args);
    expect(result, `agentps ${args.join(' ')}\n${result.stdout}${result.stderr}`).toMatchObject({ status: 0 });
    return JSON.parse(result.stdout);
  }

  rows(...args) {
    return this.agentps('list', ...args);
  }

  async row(id) {
    return (await this.rows()).find(({ session }) => session === id);
  }

  /** Waits until exactly one live row is about this topic and has these fields, and returns it. */
  async listed(topic, fields) {
    const observe = async () => (await this.rows('--live')).filter(({ title }) => title?.includes(topic));
    await this.eventually(observe).toMatchObject([fields]);
    return (await observe())[0];
  }

  async describeState() {
    const screens = this.terminals.map(async (terminal) => `--- ${terminal.name}\n${await terminal.screen()}`);
    const listing = await this.machine.sh('agentps list; ps axo pid,ppid,lstart,args | cut -c -200');
    return [...(await Promise.all(screens)), listing.stdout, listing.stderr].join('\n').replace(/(\s*\n)+/g, '\n');
  }
}

/** Matches the title of the session whose prompts begin with this word. The model titles a session with it. */
export const about = (topic) => expect.stringContaining(topic);

/** One desk for all the tests of a file. They are steps in order, so a failure shows the screens and skips the rest. */
export function useDesk(agent) {
  const desk = new Desk(agent);
  let hasFailed = false;
  afterAll(() => desk.machine?.close());
  beforeEach(async ({ skip, onTestFailed }) => {
    skip(!hasBubblewrap || !hasTmux, 'needs bubblewrap and tmux');
    skip(hasFailed, 'an earlier step failed');
    onTestFailed(async () => {
      hasFailed = true;
      if (desk.machine) console.error(await desk.describeState());
    });
    if (!desk.machine) await desk.setUp();
  });
  return desk;
}
