// A test's own machine: a scratch home and a PID namespace, so that no test can see or touch a real agent.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { test as base, expect, vi } from 'vitest';

export const PROJECT = resolve(import.meta.dirname, '../..');
export const AGENTPS = [process.execPath, `${PROJECT}/bin/agentps.cjs`];

const works = (...argv) => spawnSync(argv[0], argv.slice(1)).status === 0;
// Not root inside, so that file permissions count even where the tests run as root.
const UID = String(process.getuid() || 1000);
const BWRAP = ['bwrap', '--unshare-all', '--die-with-parent', '--uid', UID, '--ro-bind', '/', '/', '--proc', '/proc'];
const UNSHARE = ['unshare', '--user', `--map-user=${UID}`, '--pid', '--net', '--fork', '--kill-child', '--mount-proc'];

export const hasBubblewrap = works(...BWRAP, 'true');
export const hasTmux = works('tmux', '-V');
export const hasIsolation = hasBubblewrap || works(...UNSHARE, 'true');

/** A program running on a machine. */
class Job {
  pid = null;
  stdout = '';
  stderr = '';

  constructor(send) {
    this.send = send;
    this.started = new Promise((begin) => Object.assign(this, { begin }));
    this.ended = new Promise((settle, reject) => Object.assign(this, { settle, reject }));
  }

  receive({ pid, stdout = '', stderr = '', ended, error }) {
    this.pid ??= pid;
    if (pid) this.begin();
    this.stdout += stdout;
    this.stderr += stderr;
    if (error) this.reject(new Error(error));
    if (ended) this.settle({ ...ended, stdout: this.stdout, stderr: this.stderr });
  }

  type(input) {
    this.send({ input });
  }

  /** Closes its input, and resolves to `{ status, signal, stdout, stderr }`. */
  finish(input = '') {
    this.send({ input, end: true });
    return this.ended;
  }

  /** Waits until it has printed this text, on either stream. */
  async prints(text) {
    await vi.waitFor(() => expect(this.stdout + this.stderr).toContain(text), { interval: 20, timeout: 30_000 });
  }
}

export class Machine {
  #jobs = [];
  #init;

  /** `mounts` are further bubblewrap arguments, or a function from the home directory to them. */
  constructor({ mounts = [] } = {}) {
    this.root = realpathSync(mkdtempSync(`${tmpdir()}/agentps-`));
    this.home = `${this.root}/home`;
    for (const path of [this.home, `${this.root}/bin`, `${this.root}/tmp`]) mkdirSync(path);
    this.env = {
      HOME: this.home,
      PATH: `${this.root}/bin:${this.root}/node:/usr/bin:/bin`,
      TMPDIR: `${this.root}/tmp`,
      TMUX_TMPDIR: `${this.root}/tmp`,
      SHELL: '/bin/sh',
      LANG: 'C.UTF-8',
      TERM: 'xterm-256color',
      TZ: 'UTC',
    };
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

  /** Runs agentps. A last argument that is an object holds the options of `run`. */
  agentps(...args) {
    const options = typeof args.at(-1) === 'object' ? args.pop() : {};
    return this.run([...AGENTPS, ...args], options);
  }

  /** What agentps prints under --json. */
  async json(...args) {
    const { stdout, stderr } = await this.agentps('--json', ...args);
    if (!stdout) throw new Error(`agentps printed no JSON: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** The ids that `list` gives, in its order. */
  async ids(...args) {
    return (await this.json('list', ...args)).map((row) => row.session);
  }

  async isAlive(pid) {
    const { stdout } = await this.run(['cat', `/proc/${pid}/stat`]);
    return stdout !== '' && !stdout.includes(') Z ');
  }

  path(relative) {
    return resolve(this.home, relative);
  }

  mkdir(relative) {
    mkdirSync(this.path(relative), { recursive: true });
    return this.path(relative);
  }

  write(relative, content) {
    this.mkdir(dirname(relative));
    writeFileSync(this.path(relative), content);
    return this.path(relative);
  }

  read(relative) {
    return readFileSync(this.path(relative), 'utf8');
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
    spawnSync('sh', ['-c', 'chmod -R u+rwx "$0"; rm -rf "$0"', this.root]);
  }
}

/** An assertion that is retried until it holds. The patience is generous, since no test here is about speed. */
export const eventually = (observe, timeout = 30_000) => expect.poll(observe, { interval: 50, timeout });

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
