// A heavy user's year with Claude Code and Codex, with the right answers about it.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { claude } from './claude.mjs';
import { codex } from './codex.mjs';
import { between, prose, random, seed, toolOutput } from './random.mjs';

const YEAR_END = Date.UTC(2026, 11, 20);
const PLANTED = 20;

const asText = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');

class History {
  truth = { bytes: 0, tokens: { input: 0, output: 0, cache_read: 0, cache_write: 0 }, planted: {}, sessions: [] };

  constructor(home) {
    this.home = home;
  }

  bill = (writesCache) => {
    const used = {
      input: between(3, 900),
      output: between(40, 1500),
      cache_read: between(9000, 150_000),
      cache_write: writesCache ? between(0, 5000) : 0,
    };
    for (const key in used) this.truth.tokens[key] += used[key];
    return used;
  };

  /** The turns of a conversation with this many tool calls. A long one gets a word in its middle that no other has. */
  turns(id, steps) {
    const turns = [];
    for (let left = steps; left > 0; left -= turns.at(-1).calls) {
      turns.push({ calls: Math.min(left, between(1, 12)), prompt: prose(30, 400), reply: prose(150, 1800) });
    }
    const planted = Object.keys(this.truth.planted).length;
    if (turns.length > 20 && planted < PLANTED) {
      const needle = `zyx${String.fromCharCode(97 + planted)}wq`;
      turns[turns.length >> 1].reply += ` ${needle}`;
      this.truth.planted[needle] = id;
    }
    return turns;
  }

  /** `preamble` is the share of the agent's usual boilerplate that it has. One project in ten is gone. */
  make(agent, steps, preamble) {
    const project = Math.floor(120 ** random());
    const cwd = `${this.home}/src/project-${project}`;
    if (project % 10 !== 9) mkdirSync(cwd, { recursive: true });
    const clock = {
      now: YEAR_END - between(0, 350 * 86_400) * 1000,
      tick() {
        this.now += between(200, 4000);
        return new Date(this.now).toISOString();
      },
    };
    const made = agent({ cwd, clock, preamble, bill: this.bill, converse: (id) => this.turns(id, steps) });
    return { ...made, agent: agent.name, cwd, path: `${this.home}/${made.path}`, time: new Date(clock.now) };
  }

  write({ id, agent, cwd, path, time, lines }) {
    const text = asText(lines);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    utimesSync(path, time, time);
    this.truth.bytes += text.length;
    this.truth.sessions.push({ id, agent, cwd, path });
  }
}

/** Most sessions are short, and one in a thousand is tens of megabytes. With `short`, all are a few kilobytes. */
export function writeHistory(home, count, { short = false } = {}) {
  seed(count);
  const history = new History(home);
  for (let n = 0; n < count; n++) {
    const steps = short ? 1 : n % 1000 === 500 ? 4000 : Math.floor(220 ** (random() ** 1.6));
    history.write(history.make(random() < 0.6 ? claude : codex, steps, short ? 0.01 : 1));
  }
  // Otherwise the kernel would still be writing gigabytes out while the first commands are timed.
  execFileSync('sync', ['--file-system', home]);
  return history.truth;
}

/** One Claude session of this size, with one tool output of `longestLine` bytes half-way. Returns its id. */
export function writeHugeSession(home, bytes, longestLine = 0) {
  seed(bytes % 1e6 || 7);
  const history = new History(home);
  const session = history.make(claude, 10, 1);
  history.write(session);
  const grow = (size) => {
    while (history.truth.bytes < size) {
      const { lines } = history.make(claude, 2000, 0);
      const text = asText(lines.map((line) => ({ ...line, sessionId: session.id, cwd: line.cwd && session.cwd })));
      appendFileSync(session.path, text);
      history.truth.bytes += text.length;
    }
  };
  grow(bytes / 2);
  const content = [
    { tool_use_id: 'toolu_long', type: 'tool_result', is_error: true, content: ''.padEnd(longestLine, toolOutput()) },
  ];
  appendFileSync(session.path, asText([{ type: 'user', message: { role: 'user', content } }]));
  grow(bytes);
  return session.id;
}
