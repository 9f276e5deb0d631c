// Judges from times alone whether a session can be an agent's. Many agents never say which session they have open,
// and a wrong guess would stop the wrong process, so each of these gives no answer when in doubt.
import { groupBy, only } from '../model/collections.ts';
import { SECOND } from '../model/time.ts';
import type { Agent, Claim, Hold, Running } from './running.ts';

/** Pairs each key whose candidates come down to one that no other key equally depends on. */
export function pairUniquely<K, V>(candidates: ReadonlyMap<K, readonly V[]>): Map<K, V> {
  const pairs = new Map<K, V>();
  const taken = new Set<V>();
  for (let before = -1; before < pairs.size; ) {
    before = pairs.size;
    const open = [...candidates].filter(([key]) => !pairs.has(key));
    for (const [value, keys] of groupBy(open, ([, values]) => only(values.filter((value) => !taken.has(value))))) {
      if (value === undefined || keys.length > 1) continue;
      pairs.set(keys[0][0], value);
      taken.add(value);
    }
  }
  return pairs;
}

/** Two starts closer than this may finish starting up in either order. */
const CLEAR_GAP = 1.5 * SECOND;
/** A mark may come this long after its agent's start, and seldom takes longer. */
const USUAL_START_UP = 6 * SECOND;
const LONGEST_START_UP = 30 * SECOND;
/** The error in a process's start time. */
const CLOCK_SLACK = 30;
/** Some file systems keep only whole seconds. */
const MARKER_SLACK = SECOND;

/** Whether something that happened at `time` can be the doing of this agent. */
export function isAfterStart(time: number, agent: Agent): boolean {
  return time >= agent.process.started - CLOCK_SLACK;
}

/**
 * Protects a session whose marker names a process, whatever that is called. A marker outlives a crash, and its PID
 * may be another's by now, so it speaks only for a process that started before it was `written`.
 */
export function holdByMarker(session: string, pid: unknown, written: number | undefined, running: Running): Hold[] {
  const process = running.process(Number(pid));
  // A marker that names PID 1 comes from a container, and our own PID 1 never ends.
  if (!process || process.pid === 1 || (written ?? 0) < process.started - MARKER_SLACK) return [];
  return [{ session, held: `is open in PID ${process.pid}`, certain: true }];
}

/** For servers that may have any session open: protects those that were written since one of them started. */
export async function holdsByHosts(hosts: readonly Agent[], running: Running): Promise<Hold[]> {
  const [first] = hosts.map(({ process }) => process).sort((a, b) => a.started - b.started);
  const written = first && running.thorough ? await running.writtenSince(first.started) : [];
  return written.map(({ id }) => ({
    session: id,
    held: `may be open in PID ${first?.pid}, which serves other programs`,
    certain: true,
  }));
}

/** Adds the holds on those sessions that nothing else speaks of. */
export function withHolds(known: readonly (Claim | Hold)[], holds: readonly Hold[]): (Claim | Hold)[] {
  return [...known, ...holds.filter((hold) => !known.some(({ session }) => session === hold.session))];
}

/** An agent may relaunch itself, after a dialog for instance, and it is the innermost process that leaves the mark. */
function launchTime({ processes }: Agent): number {
  return Math.max(...processes.map(({ started }) => started)) - CLOCK_SLACK;
}

/** The times between which an agent leaves the mark of its start. */
export function startUpSpan(agent: Agent): [from: number, until: number] {
  return [launchTime(agent), launchTime(agent) + LONGEST_START_UP];
}

/**
 * Pairs the agents of one directory with the marks that each leaves as it starts up, such as a new file.
 * Agents that have since exited left marks too, and those must not be handed to the living.
 */
export function pairByStart<T>(
  agents: readonly Agent[],
  marks: readonly T[],
  timeOf: (mark: T) => number,
): Map<Agent, T> {
  const ordered = marks.toSorted((a, b) => timeOf(a) - timeOf(b));
  const pairs = new Map<Agent, T>();
  // Latest first, so that the marks of later agents are out of the way.
  for (const group of overlappingStarts(agents, ordered.map(timeOf)).reverse()) {
    const starts = group.map(launchTime);
    const taken = new Set(pairs.values());
    const free = ordered.filter((mark) => timeOf(mark) >= Math.min(...starts) && !taken.has(mark));
    if (!areInStep(starts, free.map(timeOf))) continue;
    for (const [at, agent] of group.entries()) pairs.set(agent, free[at] as T);
  }
  return pairs;
}

/** Groups the agents that were starting up together: each began before the one ahead of it had left its mark. */
function overlappingStarts(agents: readonly Agent[], markTimes: readonly number[]): Agent[][] {
  const groups: Agent[][] = [];
  for (const agent of agents.toSorted((a, b) => launchTime(a) - launchTime(b))) {
    const group = groups.at(-1) ?? [];
    const starts = group.map(launchTime);
    const lastMark = markTimes.filter((time) => time >= Math.min(...starts))[group.length - 1] ?? Infinity;
    const settled = Math.min(lastMark, Math.max(...starts) + LONGEST_START_UP);
    if (launchTime(agent) <= settled) group.push(agent);
    else groups.push([agent]);
  }
  return groups;
}

/** Whether the first marks can only be those of these starts, in the same order. */
function areInStep(starts: readonly number[], markTimes: readonly number[]): boolean {
  const own = markTimes.slice(0, starts.length);
  const lastStart = Math.max(...starts);
  const delay = Math.max(...own) - lastStart;
  // One more mark that came soon enough could be the real one, and the first that of an agent that has exited.
  const rivalDelay = (markTimes[starts.length] ?? Infinity) - lastStart;
  const isContested = rivalDelay < Math.max(USUAL_START_UP, 2 * delay);
  return own.length === starts.length && delay <= LONGEST_START_UP && !isContested && areApart(starts) && areApart(own);
}

function areApart(times: readonly number[]): boolean {
  return times.every((time, at) => at === 0 || time - (times[at - 1] ?? 0) >= CLEAR_GAP);
}

/** A terminal's times move on only with its first use in each span of this length. */
export const TERMINAL_TICK = 8 * SECOND;
/** How far a record's time can be from the key that caused it, or from its being drawn. */
const ECHO_DELAY = SECOND;

/** A session's last turn. */
export interface Turn {
  /** For `byLastTurn`, 0 where that is unknown. Only a screen can then tell who ran it. */
  prompted: number;
  /** The time of its last record. */
  active: number;
  isMidTurn: boolean;
  /** Its prompt, and its last reply, where a rule may look for them on a screen. */
  prompt?: string;
  reply?: string;
}

function wasUnusedSince(time: number, lastUse: number): boolean {
  return (Math.floor(lastUse / TERMINAL_TICK) + 1) * TERMINAL_TICK < time - ECHO_DELAY;
}

/** Whether the agent has a terminal, and has drawn nothing on it since this time. */
export function isSilentSince(time: number, agent: Agent): boolean {
  const terminal = agent.process.terminalUse();
  return terminal !== null && wasUnusedSince(time, terminal.output);
}

/** Whether the agent has a terminal, in which something may have been typed since this time. */
export function hasTypedSince(time: number, agent: Agent): boolean {
  const terminal = agent.process.terminalUse();
  return terminal !== null && !wasUnusedSince(time, terminal.input);
}

/** Whether nothing rules out that this agent ran a turn. */
export function mayHaveRun({ prompted, active }: Turn, agent: Agent): boolean {
  const terminal = agent.process.terminalUse();
  return isAfterStart(active, agent) && !(terminal && wasUnusedSince(prompted, terminal.input));
}

/**
 * Whether this agent is seen to have run a turn. That it is alone in the directory does not show it, since another
 * process may have run the turn and left. Its terminal was then unused at the time, or has been used since.
 */
export function hasRun({ prompted, active, isMidTurn }: Turn, agent: Agent): boolean {
  const terminal = agent.process.terminalUse();
  if (!terminal) return isMidTurn && isAfterStart(prompted, agent);
  const { input, output } = terminal;
  // Every agent uses its terminal as it starts.
  const hasDrawn = output > agent.process.started + USUAL_START_UP && !wasUnusedSince(active, output);
  return hasDrawn && !wasUnusedSince(prompted, input) && (isMidTurn || input <= active);
}

/** Whether the command that started this agent, and nothing else, names the session, as `agentps resume ID` does. */
export function isNamedByParent(id: string, { process }: Agent, running: Running): boolean {
  const parent = running.process(process.parentPid);
  if (!parent || running.children(parent.pid).length > 1 || process.started - parent.started > LONGEST_START_UP)
    return false;
  const words = parent.argv.slice(1).flatMap((arg) => arg.split(/[\s:]/));
  return words.some((word) => word.includes(id) || (/^[0-9a-f][0-9a-f-]{7,}$/.test(word) && id.includes(word)));
}
