// An end-to-end test's own machine: a scratch home and a PID namespace, so that no test can see or touch a real agent.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { test as base } from 'vitest';
import { Home, Job, PROJECT, withOptions } from './home.ts';

export { eventually, PROJECT } from './home.ts';
export const AGENTPS = [process.execPath, `${PROJECT}/bin/agentps.cjs`];

const works = (...argv) => spawnSync(argv[0], argv.slice(1)).status === 0;
// Not root inside, so that file permissions count even where the tests run as root.
const UID = String(process.getuid() || 1000);
const BWRAP = ['bwrap', '--unshare-all', '--die-with-parent', '--uid', UID, '--ro-bind', '/', '/', '--proc', '/proc'];
const UNSHARE = ['unshare', '--user', `--map-user=${UID}`, '--pid', '--net', '--fork', '--kill-child', '--mount-proc'];

export const hasBubblewrap = works(...BWRAP, 'true');
export const hasTmux = works('tmux', '-V');
export const hasIsolation = hasBubblewrap || works(...UNSHARE, 'true');

const WAIT = 'process.stdout.write("ready\\n"); setInterval(() => {}, 1e6);';

export class Machine extends Home {
  #jobs = [];
  #init;

  /** `mounts` are further bubblewrap arguments, or a function from the home directory to them. */
  constructor({ mounts = [] } = {}) {
    super();
    mkdirSync(`${this.root}/bin`);
    this.env.PATH = `${this.root}/bin:${this.root}/node:/usr/bin:/bin`;
    this.env.TMUX_TMPDIR = this.env.TMPDIR;
    // Node's own directory stays off PATH, since the user's real agents may be installed beside it.
    mkdirSync(`${this.root}/node`);
    symlinkSync(process.execPath, `${this.root}/node/node`);
    symlinkSync(AGENTPS[1], `${this.root}/node/agentps`);

    const extra = typeof mounts === 'function' ? mounts(this.home) : mounts;
    const visible = [PROJECT, dirname(process.execPath)].flatMap((path) => ['--ro-bind', path, path]);
    const own = ['--dev', '/dev', '--tmpfs', '/tmp', ...visible, '--bind', this.root, this.root];
    const [program, ...args] = hasBubblewrap ? [...BWRAP, ...own, ...extra] : UNSHARE;
    this.#init = spawn(program, [...args, process.execPath, `${import.meta.dirname}/init.cjs`], {
      cwd: this.home,
      env: { PATH: process.env.PATH },
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.#init.on('message', (message) => this.#jobs[message.id].receive(message));
  }

  /** Starts a program and leaves it running, with its input open. `cwd` is relative to the home. */
  async start(argv, { cwd = '.', env = {}, argv0 } = {}) {
    const id = this.#jobs.length;
    const job = new Job((message) => this.#init.send({ id, ...message }));
    this.#jobs.push(job);
    job.send({ argv, argv0, cwd: this.path(cwd), env: { ...this.env, ...env } });
    await Promise.race([job.ended, job.started]);
    return job;
  }

  async run(argv, { input, ...options } = {}) {
    return (await this.start(argv, options)).finish(input);
  }

  sh(script, options) {
    return this.run(['sh', '-c', script], options);
  }

  startAgentps(...all) {
    const [args, { clockShift, env, ...options }] = withOptions(all);
    const clock = clockShift && {
      NODE_OPTIONS: `--require "${import.meta.dirname}/clock.cjs"`,
      CLOCK_SHIFT: `${clockShift}`,
    };
    return this.start([...AGENTPS, ...args], { ...options, env: { ...env, ...clock } });
  }

  async startAgent(name, { args, reads, writes, ignores, title, script = '', ...options }) {
    const open = (mode) => (path) => `require('fs').openSync(${JSON.stringify(path)}, '${mode}');`;
    const lines = [
      ...reads.map(open('r')),
      ...writes.map(open('a')),
      ...ignores.map((signal) => `process.on('${signal}', () => {});`),
      title ? `process.title = '${title}';` : '',
      script,
      WAIT,
    ];
    const path = this.write(`${this.root}/agents/${crypto.randomUUID()}/${name}`, lines.join('\n'));
    const job = await this.start([process.execPath, path, ...args], options);
    await job.prints('ready');
    return job;
  }

  installRecorder(name, script = '') {
    const log = `${this.root}/${name}.calls`;
    this.install(
      name,
      `#!${process.execPath}
      const args = process.argv.slice(2);
      const call = { args, cwd: process.cwd(), env: process.env };
      require('fs').appendFileSync(${JSON.stringify(log)}, JSON.stringify(call) + '\\n');
      ${script}`,
    );
    return () => (existsSync(log) ? this.read(log).trim().split('\n') : []).map((line) => JSON.parse(line));
  }

  async startTicksOf(pid) {
    const { stdout } = await this.run(['cat', `/proc/${pid}/stat`]);
    return stdout.slice(stdout.lastIndexOf(')') + 2).split(' ')[19];
  }

  async signal(pid, signal = 'SIGTERM') {
    await this.sh(`kill -s ${signal.slice(3)} ${pid}`);
  }

  async isAlive(pid) {
    const { stdout } = await this.run(['cat', `/proc/${pid}/stat`]);
    return stdout !== '' && !stdout.includes(') Z ');
  }

  /** Puts a script on the machine's PATH. */
  install(name, script) {
    const path = this.write(`${this.root}/bin/${name}`, script);
    chmodSync(path, 0o755);
    return path;
  }

  /** Ends every process on the machine, and removes its files. */
  async close() {
    if (this.#init.connected) this.#init.disconnect();
    if (this.#init.exitCode === null) await once(this.#init, 'exit');
    await super.close();
  }
}

/** vitest's `test`, with a fresh `machine` for each. `newMachine(options)` makes further or special ones. */
export const test = base.extend({
  newMachine: async ({ skip }, use) => {
    skip(!hasIsolation, 'needs bubblewrap, or unshare with user namespaces');
    const machines = [];
    await use((options) => {
      skip(options?.mounts !== undefined && !hasBubblewrap, 'needs bubblewrap');
      machines.push(new Machine(options));
      return machines.at(-1);
    });
    await Promise.all(machines.map((machine) => machine.close()));
  },
  machine: ({ newMachine }, use) => use(newMachine()),
});
