// Which session each agent has on its screen. opencode keeps no registry, so this is always an inference.
import { type Agent, asNumber, hasOption, isAfterStart, only, SECOND } from '../../src/kit/index.ts';
import { type OpencodeSource, sessionRow } from './database.ts';
import { type Log, mayBeOf } from './log.ts';
import { latestMessages } from './messages.ts';
import { directoryOf, isHeadless, namedSession } from './processes.ts';
import { type Client, fitsTitle, sessionsInTabs } from './terminal.ts';

export interface Shown {
  source: OpencodeSource;
  evidence: string;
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
    const found = fromOwnSigns(agent, sessions, log);
    if (found) shown.set(agent, found);
  }

  const taken = new Set(Array.from(shown.values(), ({ source }) => source));
  const free = sessions.filter((source) => !taken.has(source));
  // An agent whose run is known, and has logged no session, has none.
  const unplaced = agents.filter((agent) => !shown.has(agent) && !log.runOf.has(agent));
  const candidates = new Map(
    unplaced.map((agent) => [agent, free.filter((source) => mayHaveWritten(agent, source, log))]),
  );
  for (const [agent, possible] of candidates) {
    const source = only(possible);
    // Elimination proves nothing here: an agent may have had no prompt yet, and its neighbour two sessions.
    const isContested = unplaced.some((other) => other !== agent && source && candidates.get(other)?.includes(source));
    if (source && !isContested)
      shown.set(agent, { source, evidence: 'only session written in its directory since it started' });
  }
  return shown;
}

/** The title is always current. The log follows a move at the next prompt, and the arguments never do. */
function fromOwnSigns(agent: Client, sessions: readonly OpencodeSource[], log: Log): Shown | undefined {
  const possible = sessions.filter((source) => fitsTitle(source, agent));
  const here = possible.filter(({ known }) => known?.cwd === directoryOf(agent));
  const logged = log.runOf.get(agent)?.sessions.find((id) => sessions.some((source) => source.id === id));
  const byLog = possible.find(({ id }) => id === logged);
  const byArguments = possible.find(({ id }) => id === namedSession(agent));

  if (agent.shownTitle) {
    const source = byLog ?? byArguments ?? only(possible) ?? only(here);
    return source && { source, evidence: 'terminal title' };
  }
  const source = logged ? byLog : byArguments;
  if (!source) return undefined;
  const mayBeSuccessor = (other: OpencodeSource): boolean =>
    other !== source && mayHaveWritten(agent, other, log) && (!log.runOf.has(agent) || awaitsLog(other, log));
  const mayHaveMoved = !isHeadless(agent) && here.some(mayBeSuccessor);
  return mayHaveMoved ? undefined : { source, evidence: logged ? 'run log' : 'id in arguments' };
}

function awaitsLog({ id, modified }: OpencodeSource, { runs }: Log): boolean {
  return Date.now() - modified < LOG_DELAY && !runs.some(({ sessions }) => sessions.includes(id));
}

function mayHaveWritten(agent: Client, source: OpencodeSource, log: Log): boolean {
  if (source.known?.cwd !== directoryOf(agent) || !fitsTitle(source, agent) || !isActiveSince(source, agent))
    return false;
  if (agent.shownTitle) return true;
  if (source.generation === 2) return sessionsInTabs(agent).includes(source.id) !== isHeadless(agent);
  return !mayBeAnothers(source, agent, log);
}

/** The agent's run is one of those that fit it. A logged session is surely its own only if there is just one. */
function mayBeAnothers({ id }: OpencodeSource, agent: Agent, { runs, runOf }: Log): boolean {
  if (!runs.some(({ sessions }) => sessions.includes(id))) return false;
  const othersRuns = [...runOf].flatMap(([other, run]) => (other === agent ? [] : run));
  const fitting = runs.filter((run) => mayBeOf(run, agent) && !othersRuns.includes(run));
  return !only(fitting)?.sessions.includes(id);
}

function isActiveSince(source: OpencodeSource, agent: Agent): boolean {
  if (!isAfterStart(source.modified, agent)) return false;
  const [lastMessage] = hasOption(agent.args, '-c', '--continue') ? latestMessages(source) : [];
  return isAfterStart(lastMessage?.time ?? asNumber(sessionRow(source).time_created) ?? 0, agent);
}
