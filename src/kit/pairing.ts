// Pairing processes with sessions where the agent does not say. When in doubt, these leave a process unpaired.
import { groupBy, only } from '../model/collections.ts';
import { SECOND } from '../model/time.ts';
import type { Agent } from './handler.ts';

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
/** The error in a process's start time. */
const CLOCK_SLACK = 30;

/** Whether something that happened at `time` can be the doing of this agent. */
export function isAfterStart(time: number, agent: Agent): boolean {
  return time >= agent.process.started - CLOCK_SLACK;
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
  const waiting = agents.toSorted((a, b) => a.process.started - b.process.started);
  const ordered = marks.toSorted((a, b) => timeOf(a) - timeOf(b));
  const pairs = new Map<Agent, T>();

  for (let first = waiting.shift(); first; first = waiting.shift()) {
    const leader = first;
    const later = ordered.filter((mark) => isAfterStart(timeOf(mark), leader));
    // The agents that were starting up together: each began before the one ahead of it had left its mark.
    const group = [leader];
    const markTime = (at: number): number => (later[at] === undefined ? Infinity : timeOf(later[at]));
    while (waiting[0] && isAfterStart(markTime(group.length - 1), waiting[0])) group.push(...waiting.splice(0, 1));

    const own = later.slice(0, group.length);
    const starts = group.map(({ process }) => process.started);
    const lastStart = Math.max(...starts);
    const lastMark = markTime(group.length - 1);
    const rival = markTime(group.length);
    const rivalExplained = waiting[0] !== undefined && isAfterStart(rival, waiting[0]);
    // One more mark about as prompt as the last could be the real one, and the first that of an exited agent.
    const contested = !rivalExplained && rival - lastMark < Math.max(SECOND / 2, (lastMark - lastStart) * 0.75);
    if (own.length < group.length || contested || !areApart(starts) || !areApart(own.map(timeOf))) continue;
    for (const [at, mark] of own.entries()) pairs.set(group[at] ?? leader, mark);
  }
  return pairs;
}

function areApart(times: readonly number[]): boolean {
  return times.every((time, at) => at === 0 || time - (times[at - 1] ?? 0) >= CLEAR_GAP);
}
