import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

export const AGENTPS = [process.execPath, `${import.meta.dirname}/../bin/agentps.cjs`];
export const BARE_NODE = [process.execPath, '-e', '0'];

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** A scratch home, and the commands that run in it. */
export class Home {
  #agents = [];

  constructor(path) {
    this.path = path;
    mkdirSync(path, { recursive: true });
  }

  /** Runs a program to its end, with its output in a pipe. One that fails is no measurement. */
  run([program, ...args]) {
    const env = { ...process.env, HOME: this.path };
    const began = performance.now();
    const result = spawnSync(program, args, { env, cwd: this.path, maxBuffer: 2 ** 30, stdio: Array(4).fill('pipe') });
    const ms = performance.now() - began;
    if (result.status !== 0)
      throw new Error(`${[program, ...args].join(' ')} failed: ${result.error ?? result.stderr}`);
    return { ms, stdout: result.stdout, report: result.output[3] };
  }

  json(...args) {
    return JSON.parse(this.run([...AGENTPS, ...args, '--json']).stdout);
  }

  /** One run of agentps, as `{ ms, peakMb, readMb }`. */
  profile(...args) {
    const { ms, report } = this.run([AGENTPS[0], '-r', `${import.meta.dirname}/report.cjs`, AGENTPS[1], ...args]);
    return { ms, ...JSON.parse(report) };
  }

  /** The median time of a program, and its multiple of another's. The two take turns, so that noise hits both. */
  time(argv, { runs = 15, before = () => {}, against = BARE_NODE } = {}) {
    const [own, other] = [[], []];
    for (let run = 0; run < runs; run++) {
      before();
      other.push(this.run(against).ms);
      own.push(this.run(argv).ms);
    }
    return { ms: median(own), times: median(own) / median(other) };
  }

  timeAgentps(args, options) {
    return this.time([...AGENTPS, ...args], options);
  }

  dropCache = () => rmSync(`${this.path}/.cache/agentps`, { recursive: true, force: true });

  /** Starts an idle process for each of these sessions, and enters it in Claude's registry. */
  startAgents(sessions) {
    mkdirSync(`${this.path}/.claude/sessions`, { recursive: true });
    for (const { id, cwd } of sessions) {
      const agent = spawn('cat', [], { argv0: 'claude', env: { ...process.env, HOME: this.path }, cwd: this.path });
      const procStart = readFileSync(`/proc/${agent.pid}/stat`, 'utf8').split(' ')[21];
      const entry = { pid: agent.pid, sessionId: id, cwd, procStart, kind: 'interactive', status: 'idle' };
      writeFileSync(`${this.path}/.claude/sessions/${agent.pid}.json`, JSON.stringify(entry));
      this.#agents.push(agent);
    }
  }

  stopAgents() {
    for (const agent of this.#agents.splice(0)) agent.kill('SIGKILL');
    rmSync(`${this.path}/.claude/sessions`, { recursive: true, force: true });
  }

  remove() {
    this.stopAgents();
    rmSync(this.path, { recursive: true });
  }
}

export const claudeSessions = ({ sessions }, count) =>
  sessions.filter(({ agent }) => agent === 'claude').slice(0, count);
