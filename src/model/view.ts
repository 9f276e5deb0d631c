// A session as every front end shows it: plain data, from this machine or from another.

import { compareText } from './collections.ts';
import type { Origin, Total } from './event.ts';
import type { Question } from './question.ts';
import { type Status, shortId, type TurnEnd } from './session.ts';

export type Json = string | number | boolean | null | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json };

/** Times are epoch milliseconds. */
export interface SessionView {
  /** The same for one session in any two looks. */
  key: string;
  /** For a session that a host has reported: its name, and the row as it came. Its paths and PIDs mean nothing here. */
  remote?: { host: string; json: JsonObject };
  agent: string;
  handler: string;
  id: string | null;
  path: string | null;
  title: string | null;
  cwd: string | null;
  cwdMissing: boolean;
  repo: string | null;
  repoMissing: boolean;
  pinned: boolean;
  /** The id of the session that it was forked or handed off from. */
  startedFrom: string | null;
  user: string | null;
  model: string | null;
  branch: string | null;
  origin: Origin | null;
  contextTokens: number | null;
  contextWindow: number | null;
  /** Only where it was asked for, since it needs the index. */
  spent?: Pick<Total, 'cost' | 'unpricedModels' | 'estimatedModels'>;
  /** Null for an agent that has stored nothing yet. */
  lastUsed: number | null;
  lastTurn: TurnEnd | null;
  /** Changes whenever the conversation does. */
  stamp: string | null;
  live: LiveView | null;
}

export interface LiveView {
  pids: number[];
  /** Those and their tools. */
  treePids: number[];
  daemonPid: number | null;
  match: 'exact' | 'inferred' | 'loose' | null;
  evidence: string;
  state: string | null;
  /** In whole seconds, as `ps` gives it. */
  started: number | null;
  rssBytes: number | null;
  status: Status;
  waitingFor: string | null;
  question: Question | null;
  /** When it began to ask, or its turn ended. */
  waitingSince: number | null;
  /** True when its turn ended after the user last saw it. */
  isUnseen: boolean;
  where: string | null;
  pane: string | null;
  /** True where the agent has a command that joins it. */
  canJoin: boolean;
}

export const SORT_ORDERS = ['date', 'path'] as const;
export type SortOrder = (typeof SORT_ORDERS)[number];

export const LIST_ORDERS = [...SORT_ORDERS, 'cost'] as const;
export type ListOrder = (typeof LIST_ORDERS)[number];

/** How full its context is, from 0 to 1. */
export function contextShare({
  contextTokens,
  contextWindow,
}: Pick<SessionView, 'contextTokens' | 'contextWindow'>): number | null {
  return contextTokens && contextWindow ? contextTokens / contextWindow : null;
}

/** A selector for this session, as a person would type it. */
export function nameOf({ id, live }: SessionView): string {
  return id === null ? `pid:${live?.pids[0]}` : shortId(id);
}

/** An agent that has no conversation yet counts from its start. */
export const lastActive = ({ lastUsed, live }: SessionView): number => lastUsed ?? live?.started ?? Date.now();

/** Its status, with an idle session told apart if it has failed or has finished unseen. */
export function standingOf({
  live,
  lastTurn,
}: {
  live: Pick<LiveView, 'status' | 'isUnseen'> | null;
  lastTurn: TurnEnd | null;
}): Standing | undefined {
  if (live?.status !== 'idle') return live?.status;
  return lastTurn === 'failed' ? 'failed' : live.isUnseen ? 'done' : 'idle';
}

export type Standing = Status | 'done' | 'failed';

const NEEDS_USER: readonly (Standing | undefined)[] = ['blocked', 'failed', 'done'];

/** Those that need the user: blocked, then failed, then done and unseen. Within each, the longest wait comes first. */
export function inOrderOfNeed<T extends SessionView>(sessions: readonly T[]): T[] {
  const need = (session: T): number => NEEDS_USER.indexOf(standingOf(session));
  const since = (session: T): number => session.live?.waitingSince ?? lastActive(session);
  return sessions.filter((session) => need(session) >= 0).sort((a, b) => need(a) - need(b) || since(a) - since(b));
}

/** A past session whose directory is gone, and whose repository too. */
export function isOrphan({ live, cwdMissing, repo, repoMissing }: SessionView): boolean {
  return cwdMissing && !live && (repo === null || repoMissing);
}

function rankOf(session: SessionView): number {
  if (session.live) return session.live.status === 'blocked' ? 0 : 1;
  return isOrphan(session) ? 3 : 2;
}

/** Blocked sessions, the other live ones, the past, then orphans; and within each, the order asked for. Cost alone orders them all. */
export function sortSessions<T extends SessionView>(sessions: readonly T[], order: ListOrder): T[] {
  const rankBy = order === 'cost' ? ({ spent }: T): number => -(spent?.cost ?? -1) : rankOf;
  const keyed = sessions.map((session) => ({ session, rank: rankBy(session), time: lastActive(session) }));
  keyed.sort(
    (a, b) =>
      a.rank - b.rank ||
      (order === 'path' && compareText(a.session.cwd ?? '\uffff', b.session.cwd ?? '\uffff')) ||
      b.time - a.time ||
      compareText(a.session.id ?? '', b.session.id ?? ''),
  );
  return keyed.map(({ session }) => session);
}
