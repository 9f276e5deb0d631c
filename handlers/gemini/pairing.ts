// Works out which session each agent has open.
// Nothing names a Gemini process's session, but each start and each /clear leaves a dated file.

import { basename } from 'node:path';
import type { Agent, Claim, Fields, Running, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObjects, asText, asTime, isAfterStart, MINUTE, SECOND } from '../../src/kit/index.ts';
import { type Chat, latestMessages, readChat } from './chat.ts';
import { typedPrompt } from './messages.ts';
import { hasPrompt, stateOf } from './processes.ts';
import { chatsIn, projectsOf, sessionIn } from './store.ts';

interface Pairing {
  id: string;
  evidence: string;
}

/** How close to its log entry a /clear begins the new session. */
const CLEAR_DELAY = SECOND;
const CLEAR = /^\/(clear|new)\b/;
const BROWSE = /^\/(resume|chat)\b/;

export function claims(running: Running, store: Store): Claim[] {
  if (running.agents.length === 0) return [];
  const projects = [...projectsOf(store)];
  return [...kit.groupBy(running.agents, ({ cwd }) => cwd)].flatMap(([cwd, agents]) => {
    const folders = projects.filter(([, root]) => root === cwd).map(([folder]) => folder);
    const recent = recentSessions(store, folders, agents);
    const pairings = pairSessions(agents, recent, recent.length > 0 ? typedLinesIn(folders) : null);

    return agents.map((agent): Claim => {
      const { id = null, evidence = 'no session found' } = pairings.get(agent) ?? {};
      const session = recent.find((session) => session.id === id);
      const state = stateOf(agent, session?.latest);
      const waitingFor = state.status === 'blocked' ? 'approval' : undefined;
      return {
        session: id && sessionIn(cwd, id, store),
        pids: [agent.process.pid],
        match: 'inferred',
        evidence,
        ...state,
        waitingFor,
      };
    });
  });
}

/** The current session of each agent of one directory, where it can be told. */
function pairSessions(
  agents: readonly Agent[],
  recent: readonly RecentSession[],
  typed: readonly TypedLine[] | null,
): Map<Agent, Pairing> {
  const pairings = new Map<Agent, Pairing>();
  const launches = sessionsAtLaunch(agents, recent, typed);
  for (const [agent, launch] of launches) {
    const own = typed?.filter(({ launchId, time }) => launchId.startsWith(launch.id) && isAfterStart(time, agent));
    const current = followSwitches(launch, own ?? [], recent);
    // A /resume may have been cancelled, and the session resumed by another process.
    const belongsToAnother = [...launches.values()].some((other) => other !== launch && other.id === current?.id);
    if (current && (current === launch || !belongsToAnother)) pairings.set(agent, current);
  }
  return pairings;
}

function followSwitches(
  launch: Pairing,
  typed: readonly TypedLine[],
  recent: readonly RecentSession[],
): Pairing | undefined {
  const switchedBy = (command: string, sessions: readonly RecentSession[]): Pairing | undefined => {
    const id = kit.only(sessions)?.id;
    return id ? { id, evidence: `${launch.evidence}, then ${command}` } : undefined;
  };
  const clear = typed.findLast(({ text }) => CLEAR.test(text));
  const browse = typed.find(({ text, time }) => BROWSE.test(text) && time > (clear?.time ?? 0));
  const picked = browse ? recent.filter(({ resumed }) => resumed >= browse.time) : [];
  if (picked.length > 0) return switchedBy('/resume', picked);
  return clear ? switchedBy('/clear', begunBy(clear, recent)) : launch;
}

function begunBy({ launchId, time }: TypedLine, recent: readonly RecentSession[]): RecentSession[] {
  const possible = recent.filter(
    (session) => !launchId.startsWith(session.id) && mayHaveBegun(session, time - CLEAR_DELAY, time + CLEAR_DELAY),
  );
  const dated = possible.filter(({ headerless }) => !headerless);
  // Another agent may have started within the same second.
  const distance = ({ began }: RecentSession): number => Math.abs(began - time);
  const least = Math.min(...dated.map(distance));
  return dated.length > 0 ? dated.filter((session) => distance(session) === least) : possible;
}

function sessionsAtLaunch(
  agents: readonly Agent[],
  recent: readonly RecentSession[],
  typed: readonly TypedLine[] | null,
): Map<Agent, Pairing> {
  const launched = new Map<Agent, Pairing>();
  for (const agent of agents) {
    const id = kit.optionValue(agent.args, '--session-id') ?? kit.optionValue(agent.args, '--resume', '-r');
    if (id && id !== 'latest' && !/^\d+$/.test(id)) launched.set(agent, { id, evidence: 'id in arguments' });
  }
  const unnamed = recent.filter((session) => ![...launched.values()].some(({ id }) => id.startsWith(session.id)));
  const others = agents.filter((agent) => !launched.has(agent));
  const resuming = others.filter(({ args }) => kit.hasOption(args, '--resume', '-r'));

  const resumedSince = (agent: Agent): RecentSession[] =>
    unnamed.filter(({ began, resumed }) => !isAfterStart(began, agent) && isAfterStart(resumed, agent));
  for (const [agent, { id }] of kit.pairUniquely(new Map(resuming.map((agent) => [agent, resumedSince(agent)])))) {
    launched.set(agent, { id, evidence: 'only session resumed since it started' });
  }

  const fresh = others.filter((agent) => !resuming.includes(agent));
  const cleared = typed?.filter(({ text }) => CLEAR.test(text)).flatMap((line) => begunBy(line, recent)) ?? [];
  const wasTypedIn = ({ id }: RecentSession): boolean =>
    typed?.some(({ launchId }) => launchId.startsWith(id)) ?? false;
  // A prompt that is not in the log came on a command line.
  const mayOwn = (agent: Agent, session: RecentSession): boolean =>
    hasPrompt(agent) || !typed || wasTypedIn(session) || !session.latest.some(typedPrompt);
  const newSessions = unnamed
    .filter((session) => wasTypedIn(session) || !cleared.includes(session))
    .filter((session) => fresh.some((agent) => mayOwn(agent, session)));
  for (const [agent, session] of pairWithNewSessions(fresh, newSessions)) {
    if (mayOwn(agent, session)) launched.set(agent, { id: session.id, evidence: 'session began as it started' });
  }
  return launched;
}

/** A start removes the unused files of earlier ones. So where files are too few, it is the earlier agents that lack one. */
function pairWithNewSessions(
  agents: readonly Agent[],
  newSessions: readonly RecentSession[],
): Map<Agent, RecentSession> {
  const dated = newSessions.filter(({ headerless }) => !headerless).sort((a, b) => a.began - b.began);
  const unassigned = new Set(dated);
  const agentsWithoutFile = agents
    .toSorted((a, b) => b.process.started - a.process.started)
    .filter((agent) => {
      if (mayBeStarting(agent)) return false;
      const own = [...unassigned].findLast((session) => fitsStart(session, agent));
      return !(own && unassigned.delete(own));
    });
  const agentsWithFile = agents.filter((agent) => !agentsWithoutFile.includes(agent));
  const headerlessOf = (agent: Agent): RecentSession[] =>
    newSessions.filter((session) => session.headerless && fitsStart(session, agent));
  return new Map([
    ...kit.pairByStart(agentsWithFile, dated, ({ began }) => began),
    ...kit.pairUniquely(new Map(agentsWithoutFile.map((agent) => [agent, headerlessOf(agent)]))),
  ]);
}

function fitsStart(session: RecentSession, agent: Agent): boolean {
  return mayHaveBegun(session, ...kit.startUpSpan(agent));
}

function mayBeStarting(agent: Agent): boolean {
  return Date.now() < kit.startUpSpan(agent)[1];
}

interface RecentSession {
  id: string;
  began: number;
  /**
   * Each Gemini that starts removes the project's unused files, even those of running ones. Their owner then
   * writes on without a header, and only the file's name tells the start of the id and the minute of `began`.
   */
  headerless: boolean;
  resumed: number;
  latest: Fields[];
}

/** A line typed in a terminal. It is filed under the id that the process was launched with, whatever came since. */
interface TypedLine {
  launchId: string;
  text: string;
  time: number;
}

function recentSessions(store: Store, folders: readonly string[], agents: readonly Agent[]): RecentSession[] {
  const files = folders.flatMap((folder) => chatsIn(store, folder));
  return [...kit.groupBy(files, ({ id }) => id).values()].flatMap((group): RecentSession[] => {
    const modified = Math.max(...group.map((file) => file.modified));
    if (!agents.some((agent) => isAfterStart(modified, agent))) return [];
    const chats = group.flatMap(({ path }) => readIfPossible(path));
    const headers = chats.flatMap(({ header }) => (header ? [header] : []));
    const resumptions = chats
      .flatMap((chat) => chat.resumed ?? [])
      .filter((time) => time < Infinity || group.some(({ path }) => wasWrittenLast(store, path)))
      .map((time) => Math.min(time, modified));
    const common = { resumed: Math.max(0, ...resumptions), latest: latestMessages(chats) };
    const id = asText(headers[0]?.sessionId);
    if (!id) return [{ ...common, id: group[0].id, began: minuteInName(group[0].path), headerless: true }];
    const began = Math.min(...headers.map(({ startTime }) => asTime(startTime) ?? 0));
    return [{ ...common, id, began, headerless: false }];
  });
}

/** Whether a file's time is that of a write. A restore sets it, which leaves the time of the change apart from it. */
function wasWrittenLast(store: Store, path: string): boolean {
  const stats = kit.statFile(store, path);
  return stats !== null && stats.mtimeMs === stats.ctimeMs;
}

function mayHaveBegun({ began, headerless }: RecentSession, from: number, until: number): boolean {
  return began <= until && began + (headerless ? MINUTE : 0) >= from;
}

function minuteInName(path: string): number {
  const [, hour, minute] = /^session-([\d-]+T\d\d)-(\d\d)/.exec(basename(path)) ?? [];
  return asTime(`${hour}:${minute}:00Z`) ?? 0;
}

function readIfPossible(path: string): Chat[] {
  try {
    return [readChat(path)];
  } catch {
    // Listing the store reports the file.
    return [];
  }
}

/** Oldest first. Null where there is no log, so that a prompt's absence from it means nothing. */
function typedLinesIn(folders: readonly string[]): TypedLine[] | null {
  const logs = folders.map((folder) => kit.parseJson(kit.readOptional(`${folder}/logs.json`))).filter(Array.isArray);
  if (logs.length === 0) return null;
  return logs.flatMap(asObjects).map(({ sessionId, message, timestamp }) => ({
    launchId: asText(sessionId) ?? '',
    text: asText(message) ?? '',
    time: asTime(timestamp) ?? 0,
  }));
}
