// How soon the page is drawn, and the API under load: many clients, each asking again as soon as it has its answer.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';

const CLIENTS = 50;
const PATIENCE_MS = 60_000;
const SAMPLE_EVERY_MS = 250;

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];
const residentMb = (pid) => Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;

/** Each takes a row, so that no two requests in a row are about the same session. */
const MIX = [
  () => 'sessions?limit=50',
  () => 'sessions?live',
  ({ agent }) => `sessions?agent=${agent}&since=30d&limit=200`,
  ({ agent, session }) => `sessions/${agent}:${session}`,
  ({ agent, session }) => `sessions/${agent}:${session}/transcript?tail=30`,
  ({ title }) => `search?limit=20&q=${title?.match(/[a-z]{4,}/i)?.[0] ?? 'error'}`,
  () => 'usage?since=30d',
];

async function linkOf(server) {
  for await (const line of createInterface({ input: server.stdout })) return JSON.parse(line);
  throw new Error('agentps serve ended without printing its link');
}

const LOADS = 5;
/** Longer than the server shares one look, so that each load has to wait for a new one. */
const PAUSE_MS = 1500;

/** The median time from opening a link to the frame after its first row. The first load warms the server. */
async function firstScreens({ url }) {
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath });
  const timeOf = async (view) => {
    const page = await browser.newPage();
    await sleep(PAUSE_MS);
    await page.goto(`${url}#/${view}`, { waitUntil: 'commit' });
    const drawn = await page.waitForFunction(() => document.querySelector('.session') && performance.now());
    return drawn.jsonValue().finally(() => page.close());
  };
  const medianOf = async (view) => {
    const times = [];
    for (let load = 0; load <= LOADS; load++) times.push(await timeOf(view));
    return Math.round(quantile(times.slice(1), 0.5));
  };
  try {
    return { inboxMs: await medianOf('inbox'), listMs: await medianOf('sessions') };
  } finally {
    await browser.close();
  }
}

async function underLoad({ url, token }, pid, seconds) {
  const open = async (route, signal) => {
    const response = await fetch(new URL(`/api/${route}`, url), {
      signal,
      headers: { Authorization: `Bearer ${token}` },
    });
    if (!response.ok) throw new Error(`${route}: ${response.status} ${await response.text()}`);
    return response;
  };
  const rows = (await (await open('sessions')).json()).filter(({ session }) => session);
  if (rows.length === 0) throw new Error('the home has no sessions to ask about');
  // Building the index is measured elsewhere.
  await (await open('usage')).json();

  const [times, memory] = [[], []];
  let errors = 0;
  const fail = (error) => {
    if (errors++ === 0) console.error(`serve: ${error.message}`, error.cause ?? '');
  };
  const over = new AbortController();
  const events = (await open('events', over.signal)).body.pipeTo(new WritableStream()).then(
    () => fail(new Error('the event stream ended')),
    (error) => over.signal.aborted || fail(error),
  );

  const end = performance.now() + seconds * 1000;
  const client = async (_, number) => {
    for (let turn = number; performance.now() < end; turn++) {
      const route = MIX[turn % MIX.length](rows[(number * 101 + turn * 37) % rows.length]);
      const start = performance.now();
      await open(route, AbortSignal.timeout(PATIENCE_MS))
        .then((response) => response.json())
        .catch(fail);
      times.push(performance.now() - start);
    }
  };
  const sampling = setInterval(() => performance.now() < end && memory.push(residentMb(pid)), SAMPLE_EVERY_MS);
  await Promise.all(Array.from({ length: CLIENTS }, client));
  clearInterval(sampling);
  over.abort();
  await events;

  // The heap grows to its working size in the first third. Medians hide when the collector happened to run.
  const third = Math.ceil(memory.length / 3);
  return {
    requests: times.length,
    errors,
    p50Ms: Math.round(quantile(times, 0.5)),
    p99Ms: Math.round(quantile(times, 0.99)),
    rssEarlyMb: Math.round(quantile(memory.slice(third, 2 * third), 0.5)),
    rssLateMb: Math.round(quantile(memory.slice(-third), 0.5)),
  };
}

/** `agentps` is the command, as a list of words. An agent must be running. Call this inside a sandbox: the server sees every process there. */
export async function measureServe({ agentps: [program, ...args], home, seconds = 30 }) {
  const server = spawn(program, [...args, 'serve', '--json', '--port', '0'], {
    cwd: home,
    env: { ...process.env, HOME: home },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(server, 'close');
  try {
    const link = await linkOf(server);
    return { ...(await firstScreens(link)), ...(await underLoad(link, server.pid, seconds)) };
  } finally {
    server.kill();
    await ended;
  }
}
