// A descriptor names a process's database, and nothing names its session. So pairing is always an inference.
import {
  type Agent,
  asText,
  type Claim,
  findHung,
  groupBy,
  type Hold,
  isAfterStart,
  only,
  pairByStart,
  query,
  type Running,
} from '../../src/kit/index.ts';
import { type Log, readLog } from './log.ts';
import { databaseOf, isHeadless, isServer, namedSession } from './processes.ts';
import { stateOf } from './status.ts';
import { endOf, hasSessions } from './store.ts';

interface Conversation {
  id: string;
  /** The latest that it can have been made, and last prompted. */
  created: number;
  prompted: number;
}

interface Pairing {
  session: string;
  evidence: string;
}

const CONVERSATIONS = `SELECT id, created_at,
  (SELECT created_at FROM messages WHERE session_id = sessions.id AND role = 'user' ORDER BY rowid DESC LIMIT 1) AS prompted
  FROM sessions WHERE parent_session_id IS NULL`;

export async function claims(running: Running): Promise<(Claim | Hold)[]> {
  const byDatabase = groupBy([...running.agents, ...running.helpers.filter(isServer)], databaseOf);
  const databases = [...byDatabase.keys()].filter((path) => path !== undefined);
  const hung = await findHung(databases);
  return databases
    .filter((path) => !hung.has(path) && hasSessions(path))
    .flatMap((path) => claimsIn(path, byDatabase.get(path) ?? [], running));
}

function claimsIn(path: string, agents: readonly Agent[], running: Running): (Claim | Hold)[] {
  const sessions = query(path, CONVERSATIONS).map(({ id, created_at, prompted }) => ({
    id: asText(id) ?? '',
    created: endOf(created_at),
    prompted: endOf(prompted),
  }));
  const log = readLog(path, agents);
  const runs = pairByStart(agents.filter(isHeadless), log.headless, ({ time }) => time);
  const interactive = sessions.filter(({ id }) => !log.headless.some(({ session }) => session === id));

  return agents.flatMap((agent): (Claim | Hold)[] => {
    const { pid } = agent.process;
    const run = runs.get(agent);
    const neighbours = agents.filter((other) => other !== agent && !isHeadless(other));
    const pairing =
      byArguments(agent, sessions, interactive) ??
      (isHeadless(agent)
        ? run && { session: run.session, evidence: 'run log' }
        : byElimination(agent, neighbours, interactive, log));
    if (pairing && !isServer(agent))
      return [
        { ...pairing, pids: [pid], match: 'inferred', ...stateOf({ id: pairing.session, path }, agent, running) },
      ];
    // It may have been started in a subdirectory, so that its own directory protects none of these.
    const held = `may be open in PID ${pid}, which uses its project's database`;
    return sessions.map(({ id }) => ({ session: id, held, certain: true }));
  });
}

const promptedSince = (agent: Agent, sessions: readonly Conversation[]): Conversation[] =>
  sessions.filter(({ prompted }) => isAfterStart(prompted, agent));

function byArguments(
  agent: Agent,
  sessions: readonly Conversation[],
  interactive: readonly Conversation[],
): Pairing | undefined {
  const named = sessions.find(({ id }) => id === namedSession(agent));
  const mayHaveMoved = !isHeadless(agent) && promptedSince(agent, interactive).some((other) => other !== named);
  return named && !mayHaveMoved ? { session: named.id, evidence: 'id in arguments' } : undefined;
}

/** The one session in use since it started is its own, if no other terminal was there to make it. */
function byElimination(
  agent: Agent,
  neighbours: readonly Agent[],
  sessions: readonly Conversation[],
  log: Log,
): Pairing | undefined {
  const session = only(promptedSince(agent, sessions));
  if (!session || !isAfterStart(session.created, agent)) return undefined;
  const isBetween = (time: number): boolean => isAfterStart(time, agent) && time <= session.created;
  const terminalStarts =
    log.starts.filter(isBetween).length - log.headless.filter(({ time }) => isBetween(time)).length;
  const isContested = terminalStarts > 1 || neighbours.some((other) => isAfterStart(session.created, other));
  return isContested ? undefined : { session: session.id, evidence: 'only session of its project since it started' };
}
