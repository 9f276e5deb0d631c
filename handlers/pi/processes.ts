// Pairs pi's processes with sessions. It keeps no registry and wipes its arguments. But a session is dated as its
// process starts, though its file appears only with the first prompt, and the ids that one process makes are alike.
import { basename, dirname } from 'node:path';
import type { Agent, Fields, Pair, Running, Session } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asText, isAfterStart, SECOND } from '../../src/kit/index.ts';
import { headerOf, messageOf, piDecoder, timeOf } from './decoder.ts';

/** pi's ids count up from a number that each process draws once, and its high bits stand here. */
const COUNTER = /^[0-9a-f]{8}-[0-9a-f]{4}-(7[0-9a-f]{3}-[0-9a-f]{4})-/;
const HANDOFF = /^<file name="[^\n]*\/handoffs\/\w+\/handoff\.md">/;
/** Marks a pi that agentps started with a conversation already under way, which is no one-shot run. */
export const PROMPTED = 'AGENTPS_PROMPTED';
/** Nobody types a prompt this soon after pi is ready. */
const TYPING_TIME = SECOND / 2;
const QUICK_START_UP = SECOND;
const USUAL_START_UP = 5 * SECOND;
const LONGEST_START_UP = 30 * SECOND;

/** Other programs are called pi too. This one is a script, or a binary that stands beside its manifest. */
export function isNamesake(process: kit.Process): boolean {
  const executable = process.executable();
  if (executable === null || /^(node|bun)/.test(basename(kit.unpackaged(executable)))) return false;
  return !asText(kit.readOptionalObject(`${dirname(executable)}/package.json`).name)?.endsWith('/pi-coding-agent');
}

/** A session that was written while an agent ran. */
interface Recent extends kit.Turn {
  id: string;
  path: string;
  cwd: string | null;
  /** The same for all sessions that one process began. */
  maker: string;
  began: number;
  /** How long pi went on starting up after that. */
  loading: number;
  /** True when all that it holds is an answered prompt from the command line, as `pi -p` leaves. */
  mayBeOneShot: boolean;
  /** True when an extension may be asking about a call, or pi may be about to try a failed request again. */
  isGuess: boolean;
}

function recentOf({ id, source: { path, modified }, cwd, lastUsed, lastTurn }: Session): Recent {
  const asPrompt = (record: Fields): Fields | undefined =>
    messageOf(record).role === 'user' && timeOf(record) ? record : undefined;
  return kit.withLines(path, (file) => {
    const began = timeOf(headerOf(file)) ?? 0;
    const ready = kit.findRecord(file.head(), '"parentId"', timeOf) ?? began;
    const prompted = timeOf(kit.findRecord(file.tail(), '"user"', asPrompt)) ?? Infinity;
    const isMidTurn =
      kit.findRecord(file.tail(), '"message"', (it) => piDecoder.progress?.(it, {}))?.status === 'working';
    // A handoff has its prompt on the command line too, and is never a one-shot run.
    const isHandoff = (): boolean =>
      HANDOFF.test(kit.textOf(messageOf(kit.findRecord(file.head(), '"user"', asPrompt) ?? {}).content) ?? '');
    const mayBeOneShot = !isMidTurn && prompted - ready < TYPING_TIME && !isHandoff();
    // Without a message, `lastUsed` is the file's time, which a restore moves.
    const active = lastUsed === modified && prompted === Infinity ? began : lastUsed;
    const maker = COUNTER.exec(id)?.[1] ?? id;
    return {
      id,
      path,
      cwd,
      maker,
      began,
      loading: Math.max(0, ready - began),
      prompted,
      active,
      isMidTurn,
      mayBeOneShot,
      isGuess: isMidTurn || lastTurn === 'failed',
    };
  });
}

export async function pairAll(agents: readonly Agent[], { running, written }: kit.Scene): Promise<Pair[]> {
  const recent = (await written()).map(recentOf);
  const told = agents.flatMap((agent) => namedByTool(agent, recent, running));
  // Not `agent.cwd`: a pi that an extension starts as a sub-agent looks like a relaunch, and may work elsewhere.
  const inferred = [...kit.groupBy(agents, ({ process }) => process.cwd())].flatMap(([cwd, neighbours]) => {
    const here = recent.filter((session) => session.cwd === cwd);
    return pairByTimes(neighbours, here, running);
  });
  const isOverruled = (pair: Pair): boolean =>
    told.some((it) => it.agent === pair.agent || it.session === pair.session);
  return [...told, ...inferred.filter((pair) => !isOverruled(pair))];
}

/** A command that pi runs is told the session's file. A value that pi itself inherited is another pi's. */
function namedByTool(agent: Agent, recent: readonly Recent[], running: Running): Pair | [] {
  const fileOf = (process: kit.Process): string | undefined => process.env('PI_SESSION_FILE');
  const files = running.children(agent.process.pid).map(fileOf);
  const named = recent.find(
    ({ path, active, isMidTurn }) =>
      files.includes(path) && path !== fileOf(agent.process) && isMidTurn && isAfterStart(active, agent),
  );
  return named ? { agent, session: named.id, match: 'exact', evidence: "a tool's environment", status: 'working' } : [];
}

/** The current session of each agent of one directory, where it can be told. */
function pairByTimes(agents: readonly Agent[], recent: readonly Recent[], running: Running): Pair[] {
  const pairOf = (agent: Agent, { id, isMidTurn, isGuess }: Recent, evidence: string): Pair => {
    const status = isMidTurn ? 'working' : 'idle';
    return { agent, session: id, match: 'inferred', evidence, status, isGuess, mayHaveMoved: true };
  };
  const oldestFirst = recent.toSorted((a, b) => a.began - b.began);
  const byMaker = kit.groupBy(oldestFirst, ({ maker }) => maker);
  const firsts = Array.from(byMaker.values(), ([first]) => first);
  const begun = kit.pairUniquely(new Map(agents.map((agent) => [agent, firsts.filter((it) => fitsStart(it, agent))])));
  const makers = new Set(Array.from(begun.values(), ({ maker }) => maker));
  const unexplained = (agent: Agent): Recent[] =>
    recent.filter(({ maker, active }) => !makers.has(maker) && isAfterStart(active, agent));

  const pairs = [...begun].flatMap(([agent, first]) => {
    const session = (byMaker.get(first.maker) ?? [first]).reduce((a, b) => (b.active > a.active ? b : a));
    const mayHaveResumed = (other: Recent): boolean =>
      other.active > session.active && !isAfterStart(other.began, agent);
    const evidence = session === first ? 'session began as it started' : 'follows the session that began as it started';
    return unexplained(agent).some(mayHaveResumed) ? [] : pairOf(agent, session, evidence);
  });

  // An agent that began no session may have resumed one, or may not have been given a prompt yet.
  const last = kit.only(agents.filter((agent) => !pairs.some((pair) => pair.agent === agent)));
  if (!last || begun.has(last)) return pairs;
  const session = kit.only(unexplained(last).filter(({ mayBeOneShot }) => !mayBeOneShot));
  const isOwn = session && (kit.hasRun(session, last) || kit.isNamedByParent(session.id, last, running));
  if (!isOwn || isAfterStart(session.began, last)) return pairs;
  return [...pairs, pairOf(last, session, 'only session written in its directory since it started')];
}

/** A session that began later than this allows is that of another process, which may have exited since. */
function fitsStart({ began, loading, mayBeOneShot, active, isMidTurn }: Recent, agent: Agent): boolean {
  // Whoever ran a turn has printed its answer.
  if (!isMidTurn && kit.isSilentSince(active, agent)) return false;
  // On a busy machine both halves of a start are slow, and the second is on record.
  const isSuspect = mayBeOneShot && !agent.process.env(PROMPTED);
  const allowed = isSuspect ? QUICK_START_UP : Math.min(USUAL_START_UP + 10 * loading, LONGEST_START_UP);
  return isAfterStart(began, agent) && began - agent.process.started < allowed;
}
