// What the real machine and the fake one share: a scratch home, and the ways to run agentps in it.
import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { expect, vi } from 'vitest';

export const PROJECT = resolve(import.meta.dirname, '../..');

/** An assertion that is retried until it holds. The patience is generous, since no test here is about speed. */
export const eventually = (observe, timeout = 30_000) => expect.poll(observe, { interval: 50, timeout });

/** A program running on a machine. */
export class Job {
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
    await vi.waitFor(() => expect(this.stdout + this.stderr).toContain(text), { interval: 10, timeout: 30_000 });
  }
}

/** Splits off a last argument that is an object: `{ cwd, env, input, clockShift }`. */
export const withOptions = (args) => (typeof args.at(-1) === 'object' ? [args.slice(0, -1), args.at(-1)] : [args, {}]);

/** A test may have taken the permissions from a folder. */
function openUp(directory) {
  chmodSync(directory, 0o700);
  for (const entry of readdirSync(directory, { withFileTypes: true }))
    if (entry.isDirectory()) openUp(`${directory}/${entry.name}`);
}

/** A machine adds `startAgentps`, `startAgent`, `installRecorder`, `startTicksOf`, `signal` and `isAlive`. */
export class Home {
  constructor(parent = tmpdir()) {
    this.root = realpathSync(mkdtempSync(`${parent}/agentps-`));
    this.home = `${this.root}/home`;
    for (const path of [this.home, `${this.root}/tmp`]) mkdirSync(path);
    this.env = {
      HOME: this.home,
      TMPDIR: `${this.root}/tmp`,
      SHELL: '/bin/sh',
      LANG: 'C.UTF-8',
      TERM: 'xterm-256color',
      TZ: 'UTC',
    };
  }

  /** Runs agentps to its end. */
  async agentps(...args) {
    return (await this.startAgentps(...args)).finish(withOptions(args)[1].input);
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

  copy(from, to) {
    cpSync(this.path(from), this.path(to), { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
  }

  move(from, to) {
    renameSync(this.path(from), this.path(to));
  }

  async close() {
    openUp(this.root);
    rmSync(this.root, { recursive: true });
  }
}
