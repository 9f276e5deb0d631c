// Builds a handler's `claims` from rules that pair processes with sessions, and rules that tell their status.
// `kill` believes a claim, so what makes one safe is written here once: a PID can be reused, a registry can come from
// a container, and a directory can have several agents.
import { uptime } from 'node:os';
import { groupBy, lazy, only, unique } from '../model/collections.ts';
import type { Process } from '../model/process.ts';
import type { Session, Source, Status } from '../model/session.ts';
import { SECOND } from '../model/time.ts';
import { type IdOptions, idInOptions } from './arguments.ts';
import { lastState, type ProgressReader, type State } from './decoder.ts';
import { listNames, readOptional, statFile } from './files.ts';
import type { Awaitable, Store } from './handler.ts';
import { findRecord, withLines } from './lines.ts';
import { hasRun, holdByMarker, isAfterStart, isNamedByParent, pairByStart, type Turn, withHolds } from './pairing.ts';
import type { Agent, Claim, Hold, Running } from './running.ts';

/** An agent and a session that it has open. One that has a `status` is not shown to the status rules. */
export interface Pair extends Omit<Claim, 'pids' | 'status'>, Partial<Pick<Claim, 'pids' | 'status'>> {
  agent: Agent;
}

/** What a rule can look at. */
export interface Scene<S extends Source = Source> {
  running: Running<S>;
  store: Store;
  /** The sessions that were written since the first of the agents started. They are read on first use. */
  written(): Promise<Session<S>[]>;
  /** The sessions that earlier rules have paired or held. */
  taken: ReadonlySet<string | null>;
}

/** Pairs what it can of the agents that no earlier rule has paired. It is asked even if there are none. */
export type PairingRule<S extends Source = Source> = (
  agents: readonly Agent[],
  scene: Scene<S>,
) => Awaitable<(Pair | Hold)[]>;

/** Gives nothing where it cannot tell. */
export type StatusRule<S extends Source = Source> = (pair: Pair, scene: Scene<S>) => Awaitable<State | undefined>;

export interface ClaimRules<S extends Source = Source> {
  /** The surest first. */
  session: readonly PairingRule<S>[];
  /** The first that can tell decides. */
  status?: readonly StatusRule<S>[];
  /** Which helpers run sessions, and are paired too. A `shared` one is never signalled. */
  hosts?(helper: Agent): 'own' | 'shared' | undefined;
  /** Holds that count only for sessions of which no rule has spoken. */
  holds?(running: Running<S>, store: Store): Hold[];
  /** True when the agent leaves its tools running as it exits. */
  leavesTools?: boolean;
}

export function claimsFrom<S extends Source = Source>(
  rules: ClaimRules<S>,
): (running: Running<S>, store: Store) => Promise<(Claim | Hold)[]> {
  return async (running, store) => {
    const hosts = running.helpers.filter((helper) => rules.hosts?.(helper));
    const agents = [...running.agents, ...hosts];
    const written = lazy(async () =>
      agents.length > 0 ? running.writtenSince(Math.min(...agents.map(({ process }) => process.started))) : [],
    );
    const taken = new Set<string | null>();
    const scene = { running, store, written, taken };

    const found: (Pair | Hold)[] = [];
    for (const rule of rules.session) {
      const unpaired = agents.filter((agent) => !found.some((pair) => 'agent' in pair && pair.agent === agent));
      found.push(...(await rule(unpaired, scene)));
      for (const { session } of found) taken.add(session);
    }

    const claimOf = async (pair: Pair): Promise<Claim> => {
      const { agent, ...claim } = pair;
      const { pid } = agent.process;
      const isShared = hosts.includes(agent) && rules.hosts?.(agent) === 'shared';
      return {
        ...(rules.leavesTools && { leavesTools: true }),
        ...claim,
        ...(isShared ? { pids: [], daemonPid: pid } : { pids: claim.pids ?? [pid] }),
        ...(claim.status ? { status: claim.status } : await stateOf(pair, rules.status ?? [], scene)),
      };
    };
    const claims = await Promise.all(found.map((item) => ('held' in item ? item : claimOf(item))));
    return withHolds(claims, rules.holds?.(running, store) ?? []);
  };
}

async function stateOf<S extends Source>(pair: Pair, rules: readonly StatusRule<S>[], scene: Scene<S>): Promise<State> {
  for (const rule of rules) {
    const state = await rule(pair, scene);
    if (state) return state;
  }
  return { status: 'unknown' };
}

/** A small file in which an agent notes what a process has open. */
export interface PidFile {
  name: string;
  text: string;
  written: number;
}

/** Give `names` where the folder also holds secrets: only the files that fit are opened. */
export function pidFilesIn(store: Store, folder: string, names = /./): PidFile[] {
  return listNames(store, folder).flatMap((name) => {
    const stats = names.test(name) && statFile(store, `${folder}/${name}`);
    return stats ? { name, text: readOptional(`${folder}/${name}`).trim(), written: stats.mtimeMs } : [];
  });
}

/** The agent's own note that a process has a session open. It can outlive the process. */
export interface RegistryEntry {
  session: string | undefined;
  pid: unknown;
  /** The process's start, where the entry records it. It then speaks for a process of any name. */
  startTicks?: number;
  /** When the entry was made. Without `startTicks`, it speaks only for a process that is older. */
  written: number | undefined;
  /** The writer's PID namespace, as `pid:[4026531836]`. */
  namespace?: string;
  cwd?: string;
}

export function byRegistry(entriesOf: (store: Store) => RegistryEntry[]): PairingRule {
  return (agents, { running, store }) => entriesOf(store).flatMap((entry) => fromRegistry(entry, agents, running));
}

function fromRegistry(entry: RegistryEntry, agents: readonly Agent[], running: Running): (Pair | Hold)[] {
  const { session, pid, startTicks, written, namespace, cwd } = entry;
  if (!session) return [];
  if (namespace && running.pidNamespace && namespace !== running.pidNamespace) {
    return [{ session, held: 'is registered from another PID namespace, such as a container', certain: false }];
  }
  const process = typeof pid === 'number' ? running.process(pid) : undefined;
  const agent = agentWith(pid, agents);
  const claim = { session, match: 'exact', evidence: 'session registry', cwd } as const;
  if (startTicks === undefined) {
    return agent && isAfterStart(written ?? 0, agent)
      ? [{ ...claim, agent }]
      : holdByMarker(session, pid, written, running);
  }
  if (!process || !beganAt(process, startTicks, written)) return [];
  if (agent) return [{ ...claim, agent, pids: [process.pid] }];
  // The ticks count from a boot, and after another one some other program may have both them and the PID.
  if (!agentWith(pid, running.helpers) && (process.isRough || (written ?? Infinity) < process.started - SECOND))
    return [];
  return [{ ...claim, agent: asAgent(process), status: 'unknown' }];
}

/** ps cuts both the boot and the start to whole seconds. */
const ROUGH_START = 3 * SECOND;

/**
 * Whether this is the process that recorded its start as these ticks, at the time `written`. Without /proc, it has to be
 * older than the record, and near the ticks if there are any.
 */
export function beganAt(process: Process, ticks: number, written: number | undefined): boolean {
  if (!process.isRough) return process.startTicks === ticks;
  const recorded = Date.now() - uptime() * SECOND + ticks * 10;
  return (
    process.started <= (written ?? 0) && (Number.isNaN(ticks) || Math.abs(recorded - process.started) < ROUGH_START)
  );
}

/** The agent that this PID is a process of. */
export function agentWith(pid: unknown, agents: readonly Agent[]): Agent | undefined {
  return agents.find(({ processes }) => processes.some((process) => process.pid === pid));
}

function asAgent(process: Process): Agent {
  return { process, processes: [process], args: process.argv.slice(1), cwd: process.cwd(), title: null };
}

export function openFilesOf({ processes }: Agent): string[] {
  return unique(processes.flatMap((process) => process.openFiles()));
}

/** Pairs an agent with each session of which it has a file open. `sessionOf` gives nothing for any other file. */
export function byOpenFile(evidence: string, sessionOf: (path: string) => string | undefined): PairingRule {
  return (agents) =>
    agents.flatMap((agent) => {
      const sessions = unique(openFilesOf(agent).flatMap((path) => sessionOf(path) ?? []));
      return sessions.map((session): Pair => ({ agent, session, match: 'exact', evidence }));
    });
}

/** Pairs an agent with the session that it was started on. It may have moved on since, so this is an inference. */
export function byArgument(named: IdOptions | ((agent: Agent) => string | undefined)): PairingRule {
  return (agents) =>
    agents.flatMap((agent): Pair | [] => {
      const session = typeof named === 'function' ? named(agent) : idInOptions(agent.args, named);
      return session ? { agent, session, match: 'inferred', evidence: 'id in arguments' } : [];
    });
}

/** agentps tells an agent that it resumes, in this variable, which session that is. */
export const RESUMED_VARIABLE = 'AGENTPS_RESUMED';

/**
 * For an agent that hides its arguments: pairs it with the session that agentps resumed in it, unless a session that
 * nobody accounts for has been used in its directory since.
 */
export const byResume: PairingRule = async (agents, { running, written, taken }) => {
  const resumed = agents.flatMap((agent) => {
    const session = agent.process.env(RESUMED_VARIABLE);
    const isInherited = running.process(agent.process.parentPid)?.env(RESUMED_VARIABLE) === session;
    return session && !isInherited && !taken.has(session) ? { agent, session } : [];
  });
  const isFree = ({ id }: Session): boolean => !taken.has(id) && !resumed.some(({ session }) => session === id);
  const free = resumed.length > 0 ? (await written()).filter(isFree) : [];
  return resumed
    .filter(({ agent }) => !free.some(({ cwd, lastUsed }) => cwd === agent.cwd && isAfterStart(lastUsed, agent)))
    .map((pair) => ({ ...pair, match: 'inferred', evidence: 'resumed by agentps', mayHaveMoved: true }));
};

/** For the agents that begin a session as they start: pairs each with the one whose first record fits its start. */
export function byStart({ timeOf }: ProgressReader, beginsAtOnce: (agent: Agent) => boolean): PairingRule {
  const beginningOf = ({ source }: Session): number =>
    withLines(source.path, (file) => findRecord(file.head(), '{', timeOf)) ?? 0;
  return async (agents, { written, taken }) => {
    const pairs: Pair[] = [];
    for (const [cwd, neighbours] of groupBy(agents.filter(beginsAtOnce), ({ cwd }) => cwd)) {
      const free = (await written()).filter((session) => session.cwd === cwd && !taken.has(session.id));
      const beginnings = free.map((session) => ({ session: session.id, time: beginningOf(session) }));
      for (const [agent, { session }] of pairByStart(neighbours, beginnings, ({ time }) => time))
        pairs.push({ agent, session, match: 'inferred', evidence: 'session began as it started' });
    }
    return pairs;
  };
}

/**
 * Pairs the only agent of a directory with the only session used there since it started, if it is seen to have run
 * that session's last turn. `lastTurnOf` gives nothing for a session that the agent cannot have open.
 */
export function bySoleWriter<S extends Source = Source>(
  lastTurnOf: (session: Session<S>, agent: Agent, store: Store) => Turn | undefined,
): PairingRule<S> {
  return async (agents, { running, store, written, taken }) => {
    // Of two in one directory, either could have written any of its sessions.
    const alone = agents.filter((agent) => !running.agents.some((other) => other !== agent && other.cwd === agent.cwd));
    const free = alone.length > 0 ? (await written()).filter(({ id }) => !taken.has(id)) : [];
    return alone.flatMap((agent): Pair | [] => {
      const used = free.flatMap((session) => {
        const turn = session.cwd === agent.cwd && lastTurnOf(session, agent, store);
        return turn && isAfterStart(turn.active, agent) ? { id: session.id, turn } : [];
      });
      const sole = only(used);
      if (!sole || !(hasRun(sole.turn, agent) || isNamedByParent(sole.id, agent, running))) return [];
      const evidence = 'only session written in its directory since it started';
      return { agent, session: sole.id, match: 'inferred', evidence, mayHaveMoved: true };
    });
  };
}

/** As the last rule, this lets the status rules speak of the agents whose session is unknown. */
export const withoutSession: PairingRule = (agents) =>
  agents.map((agent) => ({ agent, session: null, match: 'inferred', evidence: 'no session found' }));

/** Tells status by how the title of the agent's terminal begins. */
export function fromTitle(statusByStart: Readonly<Record<string, Status>>): StatusRule {
  return ({ agent }) => {
    const status = Object.entries(statusByStart).find(([start]) => agent.title?.startsWith(start))?.[1];
    return status && { status };
  };
}

/** Marks what a rule tells as a guess, which the agent's screen may overrule. */
export function asGuess<S extends Source = Source>(rule: StatusRule<S>): StatusRule<S> {
  return async (pair, scene) => {
    const state = await rule(pair, scene);
    return state && { ...state, isGuess: true };
  };
}

/** Tells status by the last records of the session's main file. Without any from this agent, it is idle. */
export function fromLastStep(reader: ProgressReader): StatusRule {
  return async ({ agent, session }, { written }) => {
    if (session === null) return undefined;
    const path = (await written()).find(({ id }) => id === session)?.source.path;
    return (path && lastState(path, reader, agent)) || { status: 'idle' };
  };
}
