// Works out which session each agent has on its screen. opencode keeps no registry, so this is always an inference.

import * as kit from '../../src/kit/index.ts';
import { type Agent, asNumber, asTime, isAfterStart, SECOND } from '../../src/kit/index.ts';
import { lastMessage } from './messages.ts';
import { type Client, directoryOf, fitsTitle, isHeadless, namedSession, sessionsInTabs } from './processes.ts';
import { type OpencodeSource, sessionRow } from './store.ts';

export interface Shown {
  source: OpencodeSource;
  evidence: string;
  /** True when the title fits other sessions too. It is cut at about 40 characters. */
  mayHaveMoved?: boolean;
}

/** How long a line may take to reach the log. It is about a second on an idle machine. */
const LOG_DELAY = 5 * SECOND;

export function shownSessions(
  agents: readonly Client[],
  sessions: readonly OpencodeSource[],
  log: Log,
): Map<Agent, Shown> {
  const shown = new Map<Agent, Shown>();
  for (const agent of agents) {
    const found = byTitleLogOrArguments(agent, sessions, log);
    if (found) shown.set(agent, found);
  }

  const taken = new Set(Array.from(shown.values(), ({ source }) => source));
  const free = sessions.filter((source) => !taken.has(source));
  // An agent whose run is known, and has logged no session, has none.
  const unpaired = agents.filter((agent) => !shown.has(agent) && !log.runOf.has(agent));
  const candidates = new Map(
    unpaired.map((agent) => [agent, free.filter((source) => mayHaveWritten(agent, source, log))]),
  );
  for (const [agent, possible] of candidates) {
    const source = kit.only(possible);
    // Elimination proves nothing here: an agent may have had no prompt yet, and its neighbour two sessions.
    const isContested = unpaired.some((other) => other !== agent && source && candidates.get(other)?.includes(source));
    if (source && !isContested)
      shown.set(agent, { source, evidence: 'only session written in its directory since it started' });
  }
  return shown;
}

/** The title is always current. The log follows a move at the next prompt, and the arguments never do. */
function byTitleLogOrArguments(agent: Client, sessions: readonly OpencodeSource[], log: Log): Shown | undefined {
  const possible = sessions.filter((source) => fitsTitle(source, agent));
  const here = possible.filter(({ known }) => known?.cwd === directoryOf(agent));
  const logged = log.runOf.get(agent)?.sessions.find((id) => sessions.some((source) => source.id === id));
  const byLog = possible.find(({ id }) => id === logged);
  const byArguments = possible.find(({ id }) => id === namedSession(agent));

  if (agent.shownTitle) {
    const source = byLog ?? byArguments ?? kit.only(possible) ?? kit.only(here);
    return source && { source, evidence: kit.BY_TITLE, mayHaveMoved: here.length > 1 };
  }
  const source = logged ? byLog : byArguments;
  if (!source) return undefined;
  const mayBeSuccessor = (other: OpencodeSource): boolean =>
    other !== source && mayHaveWritten(agent, other, log) && (!log.runOf.has(agent) || mayNotBeLoggedYet(other, log));
  const mayHaveMoved = !isHeadless(agent) && here.some(mayBeSuccessor);
  return mayHaveMoved ? undefined : { source, evidence: logged ? 'run log' : 'id in arguments' };
}

function mayNotBeLoggedYet({ id, modified }: OpencodeSource, { runs }: Log): boolean {
  return Date.now() - modified < LOG_DELAY && !runs.some(({ sessions }) => sessions.includes(id));
}

function mayHaveWritten(agent: Client, source: OpencodeSource, log: Log): boolean {
  if (source.known?.cwd !== directoryOf(agent) || !fitsTitle(source, agent) || !isActiveSince(source, agent))
    return false;
  if (agent.shownTitle) return true;
  if (source.generation === 2) return sessionsInTabs(agent).includes(source.id) !== isHeadless(agent);
  return !mayBelongToAnother(source, agent, log);
}

/** The agent's run is one of those that fit it. A logged session is surely its own only if there is just one. */
function mayBelongToAnother({ id }: OpencodeSource, agent: Agent, { runs, runOf }: Log): boolean {
  if (!runs.some(({ sessions }) => sessions.includes(id))) return false;
  const othersRuns = [...runOf].flatMap(([other, run]) => (other === agent ? [] : run));
  const fitting = runs.filter((run) => mayBeRunOf(run, agent) && !othersRuns.includes(run));
  return !kit.only(fitting)?.sessions.includes(id);
}

function isActiveSince(source: OpencodeSource, agent: Agent): boolean {
  if (!isAfterStart(source.modified, agent)) return false;
  const last = kit.hasOption(agent.args, '-c', '--continue') ? lastMessage(source) : undefined;
  return isAfterStart(last?.time ?? asNumber(sessionRow(source).time_created) ?? 0, agent);
}

/** What one 1.x process wrote to the log that all share. Each writes under a random run id, and never its PID. */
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

interface Log {
  runs: Run[];
  /** Each agent's own run, where the order of their starts tells. */
  runOf: Map<Agent, Run>;
}

const LOG_REACH = 16 * 1024 * 1024;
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
    kit.withLines(path, (file) => {
      for (const line of file.tail(LOG_REACH)) {
        const [, timestamp, id = '', message = ''] = ENTRY.exec(line.text()) ?? [];
        const time = asTime(timestamp);
        if (time === undefined) continue;
        // Processes flush late, so lines are only roughly in order.
        if (!agents.some((agent) => isAfterStart(time + LOG_DELAY, agent))) return;
        const run = runs.get(id) ?? { sessions: [], movedOn: false };
        runs.set(id, run);
        noteEntry(message, time, run);
      }
    });
  } catch {
    // With no log, the terminal title and the arguments remain.
  }
  return [...runs.values()];
}

function noteEntry(message: string, time: number, run: Run): void {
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

function mayBeRunOf(run: Run, agent: Agent): boolean {
  const mayListen = isHeadless(agent) || kit.hasOption(agent.args, '--port', '--hostname', '--mdns');
  return run.directory === directoryOf(agent) && isAfterStart(run.began ?? 0, agent) && (mayListen || !run.hasListener);
}

function pairRuns(agents: readonly Agent[], runs: readonly Run[]): Map<Agent, Run> {
  return new Map(
    [...kit.groupBy(agents, directoryOf).values()].flatMap((neighbours) => {
      const possible = runs.filter((run) => neighbours.some((agent) => mayBeRunOf(run, agent)));
      return [...kit.pairByStart(neighbours, possible, ({ began = 0 }) => began)];
    }),
  );
}
