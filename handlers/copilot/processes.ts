// A process keeps a file open in the folder of each session that it has loaded. Those files outlive a SIGKILL,
// so only a descriptor makes a session live.

import { existsSync } from 'node:fs';
import {
  type Agent,
  argumentsOf,
  type Claim,
  type Hold,
  hasOption,
  holdByMarker,
  listNames,
  type Process,
  type Recognition,
  type Running,
  type Store,
  statFile,
  unique,
  withHolds,
  withLines,
} from '../../src/kit/index.ts';
import { stateOf } from './status.ts';
import { transcriptPath } from './store.ts';

const PROGRAM = /(^|\/)copilot$/;
const HOLD_FILE = /^(.*)\/session-state\/([^/]+)\/inuse\.\d+\.hold$/;
const IN_USE = /^inuse\.(\d+)\.(lock|hold)$/;
const LOG_FILE = /\/process-\d+-\d+\.log$/;
const FOREGROUND = /^\S+ \[INFO\] (Unr|R)egistering foreground session: ([\w-]+)$/;

export function recognise(process: Process): Recognition | null {
  const args = argumentsOf(process, PROGRAM);
  if (!args) return null;
  // No subcommand is a session. That also rules out AWS's tool of the same name.
  const isHelper =
    /^[^-]/.test(args[0] ?? '') ||
    hasOption(args, '-v', '--version', '-h', '--help', '--acp', '--server', '--headless');
  const dir = process.openFiles().flatMap((path) => HOLD_FILE.exec(path)?.[1] ?? [])[0];
  return { role: isHelper ? 'helper' : 'agent', args, dir };
}

export function claims(running: Running, store: Store): (Claim | Hold)[] {
  const known = [
    ...running.agents.flatMap((agent) => claimsOf(agent, { pids: [agent.process.pid] }, store)),
    ...running.helpers.flatMap((server) => claimsOf(server, { pids: [], daemonPid: server.process.pid }, store)),
  ];
  return withHolds(known, lockedSessions(running, store));
}

/** A program that embeds Copilot, or has another name, leaves the same files. */
function lockedSessions(running: Running, store: Store): Hold[] {
  const root = `${store.dir}/session-state`;
  return listNames(store, root).flatMap((session) =>
    listNames(store, `${root}/${session}`).flatMap((name) => {
      const pid = IN_USE.exec(name)?.[1];
      return pid ? holdByMarker(session, pid, statFile(store, `${root}/${session}/${name}`)?.mtimeMs, running) : [];
    }),
  );
}

/** After /fork or /clear the session that was left may stay loaded. It is a row only while it is busy. */
function claimsOf(agent: Agent, owner: Pick<Claim, 'pids' | 'daemonPid'>, store: Store): (Claim | Hold)[] {
  const files = agent.processes.flatMap((process) => process.openFiles());
  const held = files.flatMap((path) => HOLD_FILE.exec(path)?.[2] ?? []);
  const shown = foregroundSession(files.find((path) => LOG_FILE.test(path)));
  return unique([...held, ...(shown ? [shown] : [])]).map((session) => {
    const state = stateOf(transcriptPath(store, session), agent);
    if (shown && shown !== session && state.status === 'idle')
      return { session, held: `is still loaded in PID ${agent.process.pid}`, certain: true };
    const evidence = held.includes(session) ? 'open in-use file' : 'its own log';
    return { session, ...owner, match: 'exact', evidence, ...state };
  });
}

/** A fork can be on screen with no in-use file. Only the process's own log tells of that one. */
function foregroundSession(log: string | undefined): string | undefined {
  if (!log || !existsSync(log)) return undefined;
  return withLines(log, (file) => {
    for (const line of file.tail()) {
      const [, verb, session] = FOREGROUND.exec(line.opening) ?? [];
      if (session) return verb === 'R' ? session : undefined;
    }
    return undefined;
  });
}
