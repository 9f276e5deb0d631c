// Recognises Copilot's processes, and finds the sessions that they have open.
import { existsSync } from 'node:fs';
import type { Agent, Hold, Pair, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { decoder, openCalls } from './records.ts';

const HOLD_FILE = /^(.*)\/session-state\/([^/]+)\/inuse\.\d+\.hold$/;
const IN_USE = /^inuse\.(\d+)\.(lock|hold)$/;
const LOG_FILE = /\/process-\d+-\d+\.log$/;
const FOREGROUND = /^\S+ \[INFO\] (Unr|R)egistering foreground session: ([\w-]+)$/;

/**
 * A process keeps a file open in the folder of each session that it has loaded. Those files outlive a SIGKILL, so only
 * a descriptor makes a session live. The one that /fork or /clear left may stay loaded, and is a row only while busy.
 */
function loadedSessions(agent: Agent, store: Store): (Pair | Hold)[] {
  const files = kit.openFilesOf(agent);
  const held = files.flatMap((path) => HOLD_FILE.exec(path)?.[2] ?? []);
  const shown = foregroundSession(files.find((path) => LOG_FILE.test(path)));
  return kit.unique([...held, ...(shown ? [shown] : [])]).map((session) => {
    const path = `${store.dir}/session-state/${session}/events.jsonl`;
    const state = kit.lastState(path, decoder, agent);
    const offScreen = shown !== undefined && shown !== session;
    if (offScreen && state?.status === 'idle')
      return { session, held: `is still loaded in PID ${agent.process.pid}`, certain: true };
    const evidence = held.includes(session) ? 'open in-use file' : 'its own log';
    const asked = state?.status === 'blocked' && { openCalls: openCalls(path) };
    return { agent, session, match: 'exact', evidence, offScreen, ...state, ...asked };
  });
}

/** A fork can be on screen with no in-use file. Only the process's own log tells of that one. */
function foregroundSession(log: string | undefined): string | undefined {
  if (!log || !existsSync(log)) return undefined;
  return kit.withLines(log, (file) => {
    for (const line of file.tail()) {
      const [, verb, session] = FOREGROUND.exec(line.opening) ?? [];
      if (session) return verb === 'R' ? session : undefined;
    }
    return undefined;
  });
}

/** A program that embeds Copilot, or has another name, leaves the same files. Finding them means listing every folder. */
function lockedSessions(running: kit.Running, store: Store): Hold[] {
  if (!running.thorough && running.agents.length + running.helpers.length === 0) return [];
  return kit
    .findPaths(store, store.dir, 'session-state/{id}')
    .flatMap(({ id, path }) =>
      kit
        .pidFilesIn(store, path, IN_USE)
        .flatMap(({ name, written }) => kit.holdByMarker(id, IN_USE.exec(name)?.[1], written, running)),
    );
}

export const recognise = kit.program({
  path: /(^|\/)copilot$/,
  runtime: 'node',
  headless: '-p --prompt',
  restrictions: '--deny-tool --deny-url --available-tools --excluded-tools --disable-mcp-server --disallow-temp-dir',
  helperOptions: '-v --version -h --help --acp --server --headless',
  // No subcommand is a session. That also rules out AWS's tool of the same name.
  isHelper: ([first = '']) => /^[^-]/.test(first),
  storeOf: (process) => process.openFiles().flatMap((path) => HOLD_FILE.exec(path)?.[1] ?? [])[0],
});

export const claims = kit.claimsFrom({
  hosts: () => 'shared',
  session: [(agents, { store }) => agents.flatMap((agent) => loadedSessions(agent, store))],
  holds: lockedSessions,
});
