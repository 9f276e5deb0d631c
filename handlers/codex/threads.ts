import { statSync } from 'node:fs';
import {
  type Agent,
  asText,
  asTime,
  compareText,
  type Fields,
  isAfterStart,
  isWithin,
  realPath,
  type Status,
  type Store,
  withLines,
} from '../../src/kit/index.ts';
import { askDaemon, type DaemonThread } from './daemon.ts';
import { lastTurnMark, metaOf, parentOf } from './records.ts';
import { rolloutIdOf, threadOf } from './store.ts';

/** A thread that a process has open for writing. */
export interface OpenThread extends DaemonThread {
  /** Absent before the first prompt. */
  rollout?: string;
  /** When it was begun or resumed. */
  opened: number;
  subagents: OpenThread[];
}

const LOCK = /\/thread-writer-locks\/([0-9a-f-]{36})\.lock$/;
const MOST_URGENT_FIRST: readonly Status[] = ['blocked', 'working'];

/** The threads that an agent holds, with their sub-agents folded in. Lock files outlive a crash; descriptors do not. */
export async function threadsOf(holder: Agent, store: Store, isDaemon: boolean): Promise<OpenThread[]> {
  const root = realPath(store.dir);
  const rollouts = new Map<string, string | undefined>();
  const files = holder.processes.flatMap((process) => process.openFiles());
  for (const path of files.toSorted((a, b) => compareText(rolloutIdOf(a) ?? '', rolloutIdOf(b) ?? ''))) {
    const [locked, written] = [isWithin(path, root) ? LOCK.exec(path)?.[1] : undefined, threadOf(path)];
    if (written) rollouts.set(written, path);
    else if (locked && !rollouts.has(locked)) rollouts.set(locked, undefined);
  }
  const answers = isDaemon && rollouts.size > 0 ? await askDaemon(store, [...rollouts.keys()]) : [];
  const threads = Array.from(rollouts, ([id, rollout]) => ({
    ...(answers.find((answer) => answer.id === id) ?? fromRollout(id, rollout, holder)),
    rollout,
    opened: openingTime(id, root),
    subagents: [],
  }));
  return foldSubagents(threads.filter(({ ephemeral }) => !ephemeral));
}

/** A thread's lock is made as it opens. Failing that, a version 7 UUID begins with the time that it was made. */
function openingTime(id: string, root: string): number {
  const lock = statSync(`${root}/thread-writer-locks/${id}.lock`, { throwIfNoEntry: false });
  return Math.max(lock?.mtimeMs ?? 0, Number.parseInt(id.replace('-', '').slice(0, 12), 16));
}

function fromRollout(id: string, rollout: string | undefined, holder: Agent): DaemonThread {
  if (!rollout) return { id, ephemeral: false, status: 'idle' };
  const [meta, mark] = readOpen(rollout);
  // A turn that a crash cut short never ends in the rollout.
  const isFromEarlierRun = holder.args.includes('resume') && !isAfterStart(asTime(mark?.timestamp) ?? Infinity, holder);
  const status = mark?.type === 'task_started' && !isFromEarlierRun ? 'working' : mark ? 'idle' : 'unknown';
  return { id, cwd: asText(meta?.cwd), parent: meta && parentOf(meta), ephemeral: false, status };
}

function readOpen(rollout: string): [meta?: Fields, mark?: Fields] {
  try {
    return withLines(rollout, (file) => [metaOf(file), lastTurnMark(file)]);
  } catch {
    // Listing the store reports the file. That it is open is known all the same.
    return [];
  }
}

/** The turns under way in a thread and its sub-agents. */
export function runningTurns(thread: OpenThread): { threadId: string; turnId: string }[] {
  return [thread, ...thread.subagents].flatMap(({ id, rollout }) => {
    const [, mark] = rollout ? readOpen(rollout) : [];
    const turnId = mark?.type === 'task_started' ? asText(mark.turn_id) : undefined;
    return turnId ? [{ threadId: id, turnId }] : [];
  });
}

function foldSubagents(threads: readonly OpenThread[]): OpenThread[] {
  const rootOf = (thread: OpenThread, depth = 0): OpenThread => {
    const parent = threads.find(({ id }) => id === thread.parent);
    return parent && depth < threads.length ? rootOf(parent, depth + 1) : thread;
  };
  for (const thread of threads) {
    const root = rootOf(thread);
    if (root === thread) continue;
    root.subagents.push(thread);
    root.waitingFor ??= thread.waitingFor;
    root.status = MOST_URGENT_FIRST.find((status) => status === root.status || status === thread.status) ?? root.status;
  }
  return threads.filter((thread) => rootOf(thread) === thread);
}
