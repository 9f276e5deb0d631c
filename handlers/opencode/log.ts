// The log that all 1.x processes share. Each writes under a random run id, and never its PID.
import { type Agent, asTime, groupBy, hasOption, isAfterStart, pairByStart, withLines } from '../../src/kit/index.ts';
import { directoryOf, isHeadless } from './processes.ts';

export interface Run {
  began?: number;
  directory?: string;
  /** The sessions that it worked on, sub-agents included, latest first. */
  sessions: string[];
  /** When it last asked for permission, if it has not moved on since. */
  asked?: number;
  movedOn: boolean;
  /** It follows its own events over HTTP, as `opencode run` does and a plain terminal does not. */
  hasListener?: boolean;
}

export interface Log {
  runs: Run[];
  /** Each agent's own run, where the order of their starts tells. */
  runOf: Map<Agent, Run>;
}

const REACH = 16 * 1024 * 1024;
const ENTRY = /^timestamp=(\S+) level=\w+ run=(\w+) message=(.*)/;
const SESSION = /(?:^created id=| session\.id=)(ses_\w+)/;
const DIRECTORY = /^"creating instance" directory=(?:"(.*)"|(\S+))/;

export function readLog(path: string, agents: readonly Agent[]): Log {
  const runs = agents.length > 0 ? readRuns(path, agents) : [];
  return { runs, runOf: pairRuns(agents, runs) };
}

/** The runs since the first of these agents started. */
function readRuns(path: string, agents: readonly Agent[]): Run[] {
  const runs = new Map<string, Run>();
  try {
    withLines(path, (file) => {
      for (const line of file.tail(REACH)) {
        const [, timestamp, id = '', message = ''] = ENTRY.exec(line.text()) ?? [];
        const time = asTime(timestamp);
        if (time === undefined) continue;
        // Processes flush late, so lines are only roughly in order.
        if (!agents.some((agent) => isAfterStart(time + 5000, agent))) return;
        const run = runs.get(id) ?? { sessions: [], movedOn: false };
        runs.set(id, run);
        note(message, time, run);
      }
    });
  } catch {
    // With no log, the terminal title and the arguments remain.
  }
  return [...runs.values()];
}

function note(message: string, time: number, run: Run): void {
  if (message.startsWith('asking ') && !run.movedOn) run.asked ??= time;
  if (message.startsWith('"event connected"')) run.hasListener = true;
  const session = SESSION.exec(message)?.[1];
  if (session && !run.sessions.includes(session)) run.sessions.push(session);
  // The title is written while the turn goes on.
  if (session && !message.includes('agent=title')) run.movedOn = true;
  const [opening, quoted, bare] = DIRECTORY.exec(message) ?? [];
  if (!opening) return;
  run.began = time;
  run.directory = quoted?.replace(/\\(.)/g, '$1') ?? bare;
}

export function mayBeOf(run: Run, agent: Agent): boolean {
  const mayListen = isHeadless(agent) || hasOption(agent.args, '--port', '--hostname', '--mdns');
  return run.directory === directoryOf(agent) && isAfterStart(run.began ?? 0, agent) && (mayListen || !run.hasListener);
}

function pairRuns(agents: readonly Agent[], runs: readonly Run[]): Map<Agent, Run> {
  return new Map(
    [...groupBy(agents, directoryOf).values()].flatMap((neighbours) => {
      const marks = runs.filter((run) => neighbours.some((agent) => mayBeOf(run, agent)));
      return [...pairByStart(neighbours, marks, ({ began = 0 }) => began)];
    }),
  );
}
