// A row is a session joined with its processes. These are the questions that are asked of one.

import type { Instance } from '../config/instances.ts';
import type { Command } from '../kit/handler.ts';
import type { Claim, Stop } from '../kit/running.ts';
import { busiestState, type Process } from '../model/process.ts';
import { questionJson } from '../model/question.ts';
import { lastingId, type Session, type Status, shortId, type TurnEnd } from '../model/session.ts';
import { SECOND } from '../model/time.ts';
import type { LiveView, SessionView } from '../model/view.ts';
import { platform } from '../platform/index.ts';
import type { PaneView } from '../platform/panes.ts';
import type { ProcessTable } from '../platform/process-table.ts';
import type { Pane } from '../platform/tmux.ts';
import { userName } from '../platform/users.ts';
import type { Asking } from './questions.ts';
import type { Sight } from './screen/sight.ts';

/** A session joined with the processes that hold it, or a running agent that has no session yet. */
export interface Row {
  instance: Instance;
  /** An agent may know its session's id before it has stored anything. */
  id: string | null;
  /** As in its `Source`. */
  birth?: string;
  session: Session | null;
  title: string | null;
  /** As it was given with `rename`. */
  name?: string;
  /** The session that agentps forked it or handed it off from. */
  startedFrom?: string;
  cwd: string | null;
  cwdMissing: boolean;
  /** The main checkout of the repository that its directory is, or was, part of. */
  repo: string | null;
  repoMissing: boolean;
  /** The agent's record. For a running session, what its checkout is on. */
  branch: string | null;
  pinned: boolean;
  uid: number | null;
  live: Live | null;
}

export interface Live {
  /** Its own, lowest PID first. A session that a service runs with no terminal attached has none. */
  processes: readonly Process[];
  /** Those and their tools, without shared services and other agents. */
  tree: readonly Process[];
  rssBytes: number | null;
  daemonPid: number | null;
  /** Null for an agent that is tied to no session. */
  match: 'exact' | 'inferred' | 'loose' | null;
  evidence: string;
  status: Status;
  /** True when the screen may overrule the status. */
  isGuess?: boolean;
  waitingFor: string | null;
  asked: Pick<Claim, 'askedCall' | 'askedAt' | 'openCalls'>;
  /** Null also where the inventory was not asked for questions. */
  question: Asking | null;
  /** Its screen, where that was read for its status or its question. */
  sight?: Sight & Pick<PaneView, 'obstacle'>;
  isUnseen: boolean;
  /** False when its process shows something else. */
  isShown: boolean;
  mayHaveMoved?: boolean;
  where: string | null;
  pane: Pane | null;
  attach: Command | null;
  stops: readonly Stop[];
  leavesTools: boolean;
}

/** The row of a session that no store has. */
export function unstoredRow({ instance, id }: Pick<Row, 'instance' | 'id'>, cwd: string | null): Row {
  return {
    instance,
    id,
    session: null,
    title: null,
    cwd,
    cwdMissing: false,
    repo: null,
    repoMissing: false,
    branch: null,
    pinned: false,
    uid: null,
    live: null,
  };
}

export function isListed({ session, live }: Row): boolean {
  return live !== null || (session?.hidden === null && session.parent === null);
}

/** The same for a row in any two inventories. */
export function keyOf({ instance, id, birth, live }: Row): string {
  const process = live?.processes[0];
  return `${instance.name}\0${instance.dir}\0${id === null ? `pid:${process?.pid}:${process?.startTicks}` : lastingId(id, birth)}`;
}

export function pidsOf({ live }: Row): number[] {
  return live?.processes.map(({ pid }) => pid) ?? [];
}

/** A selector for this row, as a person would type it. */
export function labelOf(row: Row): string {
  return row.id === null ? `pid:${pidsOf(row)[0]}` : shortId(row.id);
}

export type StoredRow = Row & { session: Session };

export const isStored = (row: Row): row is StoredRow => row.session !== null;

/** The id that an agent gave agentps in its environment, if agentps is one of its tools. */
export function ownSessionIn({ instance }: Row): string | undefined {
  return process.env[instance.handler.sessionVariable ?? ''];
}

/** Whether agentps runs under this session. */
export function isOwnSession(row: Row, table: ProcessTable): boolean {
  const ours = table.ancestors(process.pid);
  return (
    [row, ...(row.session?.subagents ?? [])].some(({ id }) => id === ownSessionIn(row)) ||
    (row.live?.tree.some((member) => ours.includes(member)) ?? false)
  );
}

/** A store may not have the start of the running turn yet. */
export function lastTurnOf({ session, live }: Row): TurnEnd | null {
  if (live?.status === 'working' || live?.status === 'blocked') return null;
  return session?.lastTurn ?? (session && live?.sight?.input?.hasFailed ? 'failed' : null);
}

export function viewOf(row: Row): SessionView {
  const { instance, session, live, uid } = row;
  return {
    key: keyOf(row),
    agent: instance.name,
    handler: instance.handler.name,
    id: row.id,
    path: session?.source.path ?? null,
    title: row.title,
    cwd: row.cwd,
    cwdMissing: row.cwdMissing,
    repo: row.repo,
    repoMissing: row.repoMissing,
    pinned: row.pinned,
    startedFrom: row.startedFrom ?? session?.forkedFrom ?? null,
    user: uid === null ? null : userName(uid),
    model: session?.model ?? null,
    branch: row.branch,
    origin: session?.origin ?? null,
    contextTokens: session?.contextTokens ?? null,
    contextWindow: session?.contextWindow ?? null,
    lastUsed: session?.lastUsed ?? null,
    lastTurn: lastTurnOf(row),
    stamp: session?.source.stamp ?? null,
    live: live && liveViewOf(live, session),
  };
}

function liveViewOf(live: Live, session: Session | null): LiveView {
  const { processes, tree, daemonPid, match, evidence, rssBytes, status, waitingFor, where, question, isUnseen } = live;
  return {
    ...{ daemonPid, match, evidence, rssBytes, status, waitingFor, where, isUnseen },
    question: question && questionJson(question),
    waitingSince: question?.since ?? session?.turnEnded ?? null,
    pids: processes.map(({ pid }) => pid),
    treePids: tree.map(({ pid }) => pid),
    state: busiestState(processes),
    started: processes.length > 0 ? Math.min(...processes.map(platform.startSecond)) * SECOND : null,
    pane: live.pane?.target ?? null,
    canJoin: live.attach !== null,
  };
}
