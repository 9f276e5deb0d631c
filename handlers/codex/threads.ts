// Finds the threads that a process has open and what each is doing, from its descriptors and from the daemon.

import { statSync } from 'node:fs';
import type { Agent, Fields, RpcPeer, Status, Store, ToolCall } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText, asTexts, asTime, isAfterStart, SECOND } from '../../src/kit/index.ts';
import { lastTurnBoundary, metaOf, parentOf, proposedPlan } from './records.ts';
import { openCalls } from './scripts.ts';
import { rolloutIdOf, threadOf, timeInId } from './store.ts';

interface Thread {
  id: string;
  cwd?: string;
  name?: string;
  parent?: string;
  /** One of Codex's own errands, such as making a title. */
  ephemeral: boolean;
  status: Status;
  waitingFor?: string;
}

/** A thread that a process has open for writing. */
export interface OpenThread extends Thread {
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
  const root = kit.realPath(store.dir);
  const rollouts = new Map<string, string | undefined>();
  const files = kit.openFilesOf(holder);
  for (const path of files.toSorted((a, b) => kit.compareText(rolloutIdOf(a) ?? '', rolloutIdOf(b) ?? ''))) {
    const [locked, written] = [kit.isWithin(path, root) ? LOCK.exec(path)?.[1] : undefined, threadOf(path)];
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

/** A thread's lock is made as it opens. Failing that, its id tells when it was made. */
function openingTime(id: string, root: string): number {
  const lock = statSync(`${root}/thread-writer-locks/${id}.lock`, { throwIfNoEntry: false });
  return Math.max(lock?.mtimeMs ?? 0, timeInId(id));
}

function fromRollout(id: string, rollout: string | undefined, holder: Agent): Thread {
  if (!rollout) return { id, ephemeral: false, status: 'idle' };
  const [meta, boundary] = readOpen(rollout);
  // A turn that a crash cut short never ends in the rollout.
  const isFromEarlierRun =
    holder.args.includes('resume') && !isAfterStart(asTime(boundary?.timestamp) ?? Infinity, holder);
  const status = boundary?.type === 'task_started' && !isFromEarlierRun ? 'working' : boundary ? 'idle' : 'unknown';
  return { id, cwd: asText(meta?.cwd), parent: meta && parentOf(meta), ephemeral: false, status };
}

function readOpen(rollout: string): [meta?: Fields, boundary?: Fields] {
  try {
    return kit.withLines(rollout, (file) => [metaOf(file), lastTurnBoundary(file)]);
  } catch {
    // Listing the store reports the file. That it is open is known all the same.
    return [];
  }
}

/** What a thread may be asking about: the open calls of its own and of its sub-agents, or at rest its plan. */
export function callsOf(thread: OpenThread, status: Status): ToolCall[] {
  try {
    if (status === 'blocked')
      return [thread, ...thread.subagents].flatMap(({ rollout }) => (rollout ? openCalls(rollout) : []));
    const plan = status === 'idle' && thread.rollout && kit.withLines(thread.rollout, proposedPlan);
    return plan ? [plan] : [];
  } catch {
    // Listing the store reports the file.
    return [];
  }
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

const ANSWER_TIMEOUT = SECOND;
const WAITING_FOR: Readonly<Record<string, string>> = {
  waitingOnApproval: 'approval',
  waitingOnUserInput: 'an answer',
};

/** The shared daemon runs every thread of a plain `codex`, and alone knows when one waits for approval. */
function withDaemon<T>(store: Store, signal: AbortSignal, talk: (daemon: RpcPeer) => Promise<T>): Promise<T> {
  return kit.withRpc(`${store.dir}/app-server-control/app-server-control.sock`, signal, async (daemon) => {
    await daemon.call('initialize', { clientInfo: { name: 'agentps', version: '1' } });
    daemon.notify('initialized');
    return talk(daemon);
  });
}

/** What the daemon says of these threads. Empty if it does not answer in time: the rollouts then have to do. */
function askDaemon(store: Store, ids: readonly string[]): Promise<Thread[]> {
  return withDaemon(store, AbortSignal.timeout(ANSWER_TIMEOUT), async (daemon) => {
    const answers = await Promise.allSettled(ids.map((threadId) => daemon.call('thread/read', { threadId })));
    return answers.flatMap((answer) => (answer.status === 'fulfilled' ? toThread(asObject(answer.value.thread)) : []));
  }).catch(() => []);
}

function toThread(thread: Fields): Thread {
  const { type, activeFlags } = asObject(thread.status);
  const waitingFor = asTexts(activeFlags).flatMap((flag) => WAITING_FOR[flag] ?? [])[0];
  const active = waitingFor ? 'blocked' : 'working';
  return {
    id: asText(thread.id) ?? '',
    cwd: asText(thread.cwd),
    name: asText(thread.name),
    parent: asText(thread.parentThreadId),
    ephemeral: thread.ephemeral === true,
    status: type === 'active' ? active : type === 'idle' || type === 'systemError' ? 'idle' : 'unknown',
    waitingFor,
  };
}

/** Has the daemon interrupt the turns under way in a thread and its sub-agents. */
export async function stopTurns(thread: OpenThread, store: Store, signal: AbortSignal): Promise<void> {
  const turns = [thread, ...thread.subagents].flatMap(({ id, rollout }) => {
    const [, boundary] = rollout ? readOpen(rollout) : [];
    const turnId = boundary?.type === 'task_started' ? asText(boundary.turn_id) : undefined;
    return turnId ? [{ threadId: id, turnId }] : [];
  });
  if (turns.length === 0) return;
  await withDaemon(store, signal, async (daemon) => {
    const stop = (turn: (typeof turns)[number]): Promise<unknown> =>
      daemon.call('turn/interrupt', turn).catch(async (error: unknown) => {
        // A turn that a crash cut short never ends in the rollout, and another may have ended just now.
        const answer = await daemon.call('thread/read', { threadId: turn.threadId });
        if (toThread(asObject(answer.thread)).status !== 'idle') throw error;
      });
    await Promise.all(turns.map(stop));
  });
}
