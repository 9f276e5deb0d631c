// pi keeps no registry and wipes its arguments. But a session is dated as its process starts, though its file appears
// only with the first prompt, and the ids that one process makes are alike.
import type { Running } from '../../src/kit/index.ts';
import {
  type Agent,
  groupBy,
  hasRun,
  isAfterStart,
  isNamedByParent,
  isSilentSince,
  only,
  pairUniquely,
  SECOND,
} from '../../src/kit/index.ts';
import type { Recent } from './recent.ts';

export interface Pairing {
  session: Recent;
  evidence: string;
}

const QUICK_START_UP = SECOND;
const USUAL_START_UP = 5 * SECOND;
const LONGEST_START_UP = 30 * SECOND;

/** The current session of each agent of one directory, where it can be told. */
export function pairSessions(
  agents: readonly Agent[],
  recent: readonly Recent[],
  running: Running,
): Map<Agent, Pairing> {
  const oldestFirst = recent.toSorted((a, b) => a.began - b.began);
  const made = groupBy(oldestFirst, ({ maker }) => maker);
  const births = Array.from(made.values(), ([first]) => first);
  const launches = pairUniquely(new Map(agents.map((agent) => [agent, births.filter((it) => fitsStart(it, agent))])));
  const makers = new Set(Array.from(launches.values(), ({ maker }) => maker));
  const straysOf = (agent: Agent): Recent[] =>
    recent.filter(({ maker, active }) => !makers.has(maker) && isAfterStart(active, agent));

  const pairings = new Map<Agent, Pairing>();
  for (const [agent, launch] of launches) {
    const session = (made.get(launch.maker) ?? [launch]).reduce((a, b) => (b.active > a.active ? b : a));
    const mayHaveResumed = (other: Recent): boolean =>
      other.active > session.active && !isAfterStart(other.began, agent);
    if (straysOf(agent).some(mayHaveResumed)) continue;
    const evidence =
      session === launch ? 'session began as it started' : 'follows the session that began as it started';
    pairings.set(agent, { session, evidence });
  }

  // An agent that began no session may have resumed one, or may not have been given a prompt yet.
  const last = only(agents.filter((agent) => !pairings.has(agent)));
  if (!last || launches.has(last)) return pairings;
  const session = only(straysOf(last).filter(({ mayBeOneShot }) => !mayBeOneShot));
  const isOwn = session && (hasRun(session, last) || isNamedByParent(session.id, last, running));
  if (isOwn && !isAfterStart(session.began, last)) {
    pairings.set(last, { session, evidence: 'only session written in its directory since it started' });
  }
  return pairings;
}

/** A session that began later than this allows is that of another process, which may have exited since. */
function fitsStart({ began, loading, mayBeOneShot, active, isMidTurn }: Recent, agent: Agent): boolean {
  // Whoever ran a turn has printed its answer.
  if (!isMidTurn && isSilentSince(active, agent)) return false;
  // On a busy machine both halves of a start are slow, and the second is on record.
  const allowed = mayBeOneShot ? QUICK_START_UP : Math.min(USUAL_START_UP + 10 * loading, LONGEST_START_UP);
  return isAfterStart(began, agent) && began - agent.process.started < allowed;
}
