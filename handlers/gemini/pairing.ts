// Nothing names a Gemini process's session, but each start and each /clear leaves a dated file.
import {
  type Agent,
  hasOption,
  isAfterStart,
  only,
  optionValue,
  pairByStart,
  pairUniquely,
  SECOND,
  startUpSpan,
} from '../../src/kit/index.ts';
import { hasPrompt } from './arguments.ts';
import { typedPrompt } from './chat.ts';
import { type Input, mayHaveBegun, type Recent } from './recent.ts';

export interface Pairing {
  id: string;
  evidence: string;
}

/** How close to its log entry a /clear begins the new session. */
const CLEAR_DELAY = SECOND;
const CLEAR = /^\/(clear|new)\b/;
const BROWSE = /^\/(resume|chat)\b/;

/** The current session of each agent of one directory, where it can be told. */
export function pairSessions(
  agents: readonly Agent[],
  recent: readonly Recent[],
  inputs: readonly Input[] | null,
): Map<Agent, Pairing> {
  const pairings = new Map<Agent, Pairing>();
  const launches = launchSessions(agents, recent, inputs);
  for (const [agent, launch] of launches) {
    const own = inputs?.filter(({ launchId, time }) => launchId.startsWith(launch.id) && isAfterStart(time, agent));
    const current = followSwitches(launch, own ?? [], recent);
    // A /resume may have been cancelled, and the session resumed by another process.
    const isAnothers = [...launches.values()].some((other) => other !== launch && other.id === current?.id);
    if (current && (current === launch || !isAnothers)) pairings.set(agent, current);
  }
  return pairings;
}

function followSwitches(launch: Pairing, inputs: readonly Input[], recent: readonly Recent[]): Pairing | undefined {
  const then = (command: string, sessions: readonly Recent[]): Pairing | undefined => {
    const id = only(sessions)?.id;
    return id ? { id, evidence: `${launch.evidence}, then ${command}` } : undefined;
  };
  const clear = inputs.findLast(({ text }) => CLEAR.test(text));
  const browse = inputs.find(({ text, time }) => BROWSE.test(text) && time > (clear?.time ?? 0));
  const picked = browse ? recent.filter(({ resumed }) => resumed >= browse.time) : [];
  if (picked.length > 0) return then('/resume', picked);
  return clear ? then('/clear', begunBy(clear, recent)) : launch;
}

function begunBy({ launchId, time }: Input, recent: readonly Recent[]): Recent[] {
  const possible = recent.filter(
    (session) => !launchId.startsWith(session.id) && mayHaveBegun(session, time - CLEAR_DELAY, time + CLEAR_DELAY),
  );
  const dated = possible.filter(({ headerless }) => !headerless);
  // Another agent may have started within the same second.
  const distance = ({ began }: Recent): number => Math.abs(began - time);
  const least = Math.min(...dated.map(distance));
  return dated.length > 0 ? dated.filter((session) => distance(session) === least) : possible;
}

function launchSessions(
  agents: readonly Agent[],
  recent: readonly Recent[],
  inputs: readonly Input[] | null,
): Map<Agent, Pairing> {
  const launched = new Map<Agent, Pairing>();
  for (const agent of agents) {
    const id = optionValue(agent.args, '--session-id') ?? optionValue(agent.args, '--resume', '-r');
    if (id && id !== 'latest' && !/^\d+$/.test(id)) launched.set(agent, { id, evidence: 'id in arguments' });
  }
  const unnamed = recent.filter((session) => ![...launched.values()].some(({ id }) => id.startsWith(session.id)));
  const others = agents.filter((agent) => !launched.has(agent));
  const resuming = others.filter(({ args }) => hasOption(args, '--resume', '-r'));

  const resumedSince = (agent: Agent): Recent[] =>
    unnamed.filter(({ began, resumed }) => !isAfterStart(began, agent) && isAfterStart(resumed, agent));
  for (const [agent, { id }] of pairUniquely(new Map(resuming.map((agent) => [agent, resumedSince(agent)])))) {
    launched.set(agent, { id, evidence: 'only session resumed since it started' });
  }

  const fresh = others.filter((agent) => !resuming.includes(agent));
  const cleared = inputs?.filter(({ text }) => CLEAR.test(text)).flatMap((input) => begunBy(input, recent)) ?? [];
  const wasTypedIn = ({ id }: Recent): boolean => inputs?.some(({ launchId }) => launchId.startsWith(id)) ?? false;
  // A prompt that is not in the log came on a command line.
  const mayOwn = (agent: Agent, session: Recent): boolean =>
    hasPrompt(agent) || !inputs || wasTypedIn(session) || !session.latest.some(typedPrompt);
  const births = unnamed
    .filter((session) => wasTypedIn(session) || !cleared.includes(session))
    .filter((session) => fresh.some((agent) => mayOwn(agent, session)));
  for (const [agent, session] of pairWithBirths(fresh, births)) {
    if (mayOwn(agent, session)) launched.set(agent, { id: session.id, evidence: 'session began as it started' });
  }
  return launched;
}

/** A start removes the unused files of earlier ones. So where files are too few, it is the earlier agents that lack one. */
function pairWithBirths(agents: readonly Agent[], births: readonly Recent[]): Map<Agent, Recent> {
  const dated = births.filter(({ headerless }) => !headerless).sort((a, b) => a.began - b.began);
  const spare = new Set(dated);
  const bereft = agents
    .toSorted((a, b) => b.process.started - a.process.started)
    .filter((agent) => {
      if (mayBeStarting(agent)) return false;
      const birth = [...spare].findLast((session) => fitsStart(session, agent));
      return !(birth && spare.delete(birth));
    });
  const provided = agents.filter((agent) => !bereft.includes(agent));
  const rewritten = (agent: Agent): Recent[] => births.filter((birth) => birth.headerless && fitsStart(birth, agent));
  return new Map([
    ...pairByStart(provided, dated, ({ began }) => began),
    ...pairUniquely(new Map(bereft.map((agent) => [agent, rewritten(agent)]))),
  ]);
}

function fitsStart(session: Recent, agent: Agent): boolean {
  return mayHaveBegun(session, ...startUpSpan(agent));
}

function mayBeStarting(agent: Agent): boolean {
  return Date.now() < startUpSpan(agent)[1];
}
