// Measures `top` through a pseudo-terminal of script(1). Call it only inside a sandbox: it reads and writes `home`.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from 'shlex';

const PATIENCE = 30_000;
const TICKS_PER_SECOND = 100;
/** Long enough for one rescan of the past. */
const IDLE_SECONDS = 125;
const REFRESHES = 1000;
const REFRESHING_BUDGET = 120_000;
const [DOWN, UP, BACKSPACE, CTRL_C] = ['j', 'k', '\x7f', '\x03'];

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];

class View {
  #output = '';
  #onOutput = () => {};

  constructor({ agentps, home }, args) {
    // The clock starts when the shell speaks, so that script's own start is left out.
    const command = `stty cols 160 rows 45; echo "pid $$ "; exec ${[...agentps, 'top', ...args].map(quote).join(' ')}`;
    const env = { ...process.env, HOME: home, SHELL: '/bin/sh', TERM: 'xterm-256color' };
    this.child = spawn('script', ['-qc', command, '/dev/null'], { env, stdio: ['pipe', 'pipe', 'inherit'] });
    this.closed = once(this.child, 'close');
    this.child.stdout.setEncoding('utf8').on('data', (text) => {
      this.#output += text;
      this.#onOutput();
    });
  }

  async open() {
    const started = await this.#until(/pid \d+ /);
    this.pid = Number(/pid (\d+) /.exec(this.#output)[1]);
    this.firstFrameMs = (await this.#until(/quit/)) - started;
    await this.press('?', /Keys/);
    await this.press('q', /AGENT/);
  }

  #until(pattern) {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => reject(new Error(`top did not show ${pattern}: ${this.#output.slice(-300)}`)),
        PATIENCE,
      );
      this.#onOutput = () => {
        if (!pattern.test(this.#output)) return;
        clearTimeout(timer);
        resolve(performance.now());
      };
      this.#onOutput();
    });
  }

  /** Resolves to the milliseconds until the screen answers. */
  async press(key, answer = /./) {
    this.#output = '';
    const start = performance.now();
    this.child.stdin.write(key);
    return (await this.#until(answer)) - start;
  }

  /** The time within which 95% of these keys are drawn, at the pace of a key that is held down. */
  async timeKeys(keys, answer) {
    const times = [];
    for (const key of keys) {
      times.push(await this.press(key, answer));
      await sleep(30);
    }
    return quantile(times, 0.95);
  }

  /** Its own, and that of the children that have ended. */
  cpuSeconds() {
    const fields = readFileSync(`/proc/${this.pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
    return fields.slice(11, 15).reduce((total, ticks) => total + Number(ticks), 0) / TICKS_PER_SECOND;
  }

  megabytes(field = 'VmRSS') {
    return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${this.pid}/status`, 'utf8'))[1]) / 1024;
  }
}

async function withView(setting, args, measure) {
  const view = new View(setting, args);
  try {
    await view.open();
    return await measure(view);
  } finally {
    view.child.stdin.write(CTRL_C);
    const timer = setTimeout(() => view.child.kill(), PATIENCE);
    await view.closed;
    clearTimeout(timer);
  }
}

async function measureIdle(view) {
  // Today's spending is counted just after the first frame, and is part of starting.
  await sleep(5000);
  const before = view.cpuSeconds();
  await sleep(IDLE_SECONDS * 1000);
  return (100 * (view.cpuSeconds() - before)) / IDLE_SECONDS;
}

export const measureIdleTop = (setting) => withView(setting, [], measureIdle);

async function measureUse(view) {
  const idleCpuPercent = await measureIdle(view);
  const plainKeyMs = await view.timeKeys(DOWN.repeat(20) + UP.repeat(20));
  await view.press('/', /Filter/);
  const filterKeyMs = await view.timeKeys(`src e${BACKSPACE.repeat(5)}`.repeat(4));
  await view.press('\r', /quit/);
  // A search brings the index up to date, and builds it if there is none.
  await view.press('fe\r', /search/);
  const searchingKeyMs = await view.timeKeys('?q'.repeat(20), /Keys|sessions/);
  return { keyMs: Math.max(plainKeyMs, searchingKeyMs), filterKeyMs, idleCpuPercent };
}

async function measureGrowth(view, countRefreshes) {
  const samples = [];
  for (const deadline = Date.now() + REFRESHING_BUDGET; countRefreshes() < REFRESHES && Date.now() < deadline; ) {
    await sleep(100);
    samples.push(view.megabytes());
  }
  // The heap finds its size in the first half.
  const quarter = Math.ceil(samples.length / 4);
  const [third, last] = [samples.slice(-2 * quarter, -quarter), samples.slice(-quarter)];
  return { rssGrowthMb: quantile(last, 0.5) - quantile(third, 0.5), refreshes: countRefreshes() };
}

/** Each refresh lists /proc once, and a module that is loaded first keeps count of that in a file. */
async function measureRefreshing({ agentps, home }) {
  const [counter, tally] = [`${home}/count-refreshes.cjs`, `${home}/refreshes`];
  appendFileSync(tally, '');
  appendFileSync(
    counter,
    `const fs = require('node:fs'), { readdirSync } = fs;
    fs.readdirSync = (path, options) => {
      if (path === '/proc') fs.appendFileSync(${JSON.stringify(tally)}, '.');
      return readdirSync(path, options);
    };`,
  );
  try {
    const counted = { agentps: ['env', `NODE_OPTIONS=--require ${JSON.stringify(counter)}`, ...agentps], home };
    return await withView(counted, ['-d', '0.001'], (view) => measureGrowth(view, () => readFileSync(tally).length));
  } finally {
    for (const path of [counter, tally]) rmSync(path);
  }
}

async function measureViewer(setting, megabytes) {
  const [id, cwd] = [randomUUID(), `${setting.home}/huge-transcript`];
  const folder = `${setting.home}/.claude/projects/${cwd.replace(/[^a-zA-Z0-9]/g, '-')}`;
  const prompt = (content) =>
    `${JSON.stringify({ type: 'user', uuid: id, sessionId: id, cwd, timestamp: new Date().toISOString(), message: { role: 'user', content } })}\n`;
  const line = prompt('Words of a long day. '.repeat(40));
  const megabyte = Buffer.from(line.repeat(Math.ceil(2 ** 20 / line.length)));
  mkdirSync(folder, { recursive: true });
  try {
    for (let written = 0; written < megabytes; written++) appendFileSync(`${folder}/${id}.jsonl`, megabyte);
    appendFileSync(`${folder}/${id}.jsonl`, prompt('Finale'));
    return await withView(setting, ['--cwd', cwd], async (view) => {
      const viewerMs = await view.press('v', /User.*Finale.*100%/s);
      await view.timeKeys(Array(30).fill('\x1b[5~'));
      return { viewerMs, viewerRssMb: view.megabytes('VmHWM') };
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * Key times are 95th percentiles, and `keyMs` is the worse of idle and searching. `refreshes` says over how many
 * refreshes the memory was watched: 1,000, unless time ran out.
 */
export async function measureTop({ agentps, home, transcriptMegabytes = 500 }) {
  const setting = { agentps, home };
  const frames = [];
  for (let run = 0; run < 6; run++) frames.push(await withView(setting, [], (view) => view.firstFrameMs));
  return {
    // The first run fills the cache.
    firstFrameMs: quantile(frames.slice(1), 0.5),
    ...(await withView(setting, [], measureUse)),
    ...(await measureRefreshing(setting)),
    ...(await measureViewer(setting, transcriptMegabytes)),
  };
}
