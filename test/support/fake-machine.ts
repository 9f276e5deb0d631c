// A unit test's machine: a scratch home and the fake platform. agentps runs in this very process.
import { Console } from 'node:console';
import { PassThrough, Writable } from 'node:stream';
import { setTimeout as sleep, setImmediate as turn } from 'node:timers/promises';
import { test as base } from 'vitest';
import { fakePlatform, startTicksOf } from '../../src/platform/fake.ts';
import { main } from '../../src/ui/cli/main.ts';
import { Home, Job, withOptions } from './home.ts';
import { enter, needsRealMachine, SCRATCH } from './surroundings.ts';

export { eventually, PROJECT } from './home.ts';

/** The times of files come from a clock that is a few milliseconds behind. */
const CLOCK_LAG = 12;

export class FakeMachine extends Home {
  /** What the platform tells, as a `FakeMachine` of src/platform/fake.ts. A test may change it at any time. */
  system = { boot: Date.now() - 86_400_000, processes: [], programs: {} };
  platform = fakePlatform(this.system);
  #lastPid = 100;
  #queue = Promise.resolve();
  #jobs = [];

  constructor(options = {}) {
    if (options.mounts) needsRealMachine('a mount');
    super(SCRATCH);
  }

  /** Runs share this process's environment and streams, so each waits for the one before. */
  agentps(...args) {
    const result = this.#queue.then(() => super.agentps(...args));
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Other runs may come between its start and its end only while it waits for an answer. */
  async startAgentps(...all) {
    const [args, { cwd = '.', env = {}, clockShift = 0 }] = withOptions(all);
    for (const name of ['NODE_OPTIONS', 'PATH']) if (name in env) needsRealMachine(name);
    const stdin = new PassThrough();
    const job = new Job(({ input, end }) => stdin.writable && (end ? stdin.end(input) : stdin.write(input)));
    const [stdout, stderr] = ['stdout', 'stderr'].map((name) => {
      const decoder = new TextDecoder();
      const write = (chunk, _, done) => {
        job.receive({ [name]: decoder.decode(chunk, { stream: true }) });
        done();
      };
      return new Writable({ write });
    });
    const leave = enter({
      platform: this.platform,
      env: { ...this.env, ...env },
      cwd: this.path(cwd),
      streams: { stdin, stdout, stderr },
      console: new Console(stdout, stderr),
      clockShift,
    });
    main(args)
      // In the next turn, the output has arrived and the agents' databases are closed.
      .finally(() => turn().then(leave))
      .then((status) => job.receive({ ended: { status, signal: null } }), job.reject);
    this.#jobs.push(job);
    return job;
  }

  /** Adds a `FakeProcess`, and returns it. */
  addProcess(fields) {
    // The product takes the process with our own PID for itself.
    this.#lastPid += this.#lastPid + 1 === process.pid ? 2 : 1;
    const data = { pid: this.#lastPid, started: Date.now(), rssBytes: 50 * 2 ** 20, signals: [], ...fields };
    this.system.processes.push(data);
    return data;
  }

  async startAgent(name, { args, env, title, argv0 = process.execPath, script, ...fields }) {
    if (script) needsRealMachine('a script');
    const data = this.addProcess({
      argv: title ? [title] : [argv0, `${this.root}/agents/${name}`, ...args],
      name: title ?? 'node',
      executable: process.execPath,
      env: { ...this.env, ...env },
      ...fields,
    });
    await sleep(CLOCK_LAG);
    return data;
  }

  installRecorder(name, behaviour = () => {}) {
    if (typeof behaviour === 'string') needsRealMachine('a script');
    const calls = [];
    this.system.programs[name] = ({ args, cwd = process.cwd(), env }) => {
      const variables = Object.entries({ ...process.env, ...env, PWD: cwd }).filter(([, value]) => value !== null);
      calls.push({ args, cwd, env: Object.fromEntries(variables) });
      return behaviour(calls.at(-1));
    };
    return () => [...calls];
  }

  /** A process stays in its directory, under whatever name. */
  move(from, to) {
    super.move(from, to);
    for (const data of this.system.processes) if (data.cwd === this.path(from)) data.cwd = this.path(to);
  }

  #find(pid) {
    return this.system.processes.find((data) => data.pid === pid);
  }

  async startTicksOf(pid) {
    return this.#find(pid) && String(startTicksOf(this.#find(pid), this.system));
  }

  async signal(pid, signal = 'SIGTERM') {
    this.platform.signal(pid, signal);
  }

  async isAlive(pid) {
    return this.#find(pid) !== undefined;
  }

  async close() {
    await this.#queue;
    await Promise.allSettled(this.#jobs.map((job) => job.finish()));
    await super.close();
  }
}

/** vitest's `test`, with a fresh `machine` for each. `newMachine()` makes further ones. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads what a fixture needs from this pattern
  newMachine: async ({}, use) => {
    const machines = [];
    await use((options) => {
      machines.push(new FakeMachine(options));
      return machines.at(-1);
    });
    for (const machine of machines) await machine.close();
  },
  machine: ({ newMachine }, use) => use(newMachine()),
});
