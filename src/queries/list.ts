// Lists and counts sessions, and says what each store holds.

import { existsSync } from 'node:fs';
import type { Instance } from '../config/instances.ts';
import type { Choice } from '../inventory/choose.ts';
import { type Inventory, LIVE_ONLY, takeInventory } from '../inventory/inventory.ts';
import { isListed, lastTurnOf, viewOf } from '../inventory/row.ts';
import { scopeOf } from '../inventory/select.ts';
import { groupBy } from '../model/collections.ts';
import { liveOnly, type Selection } from '../model/selection.ts';
import { idMatches } from '../model/session.ts';
import { type ListOrder, type SessionView, type Standing, sortSessions, standingOf } from '../model/view.ts';
import { type Answer, answerOf, type Reader } from './reader.ts';

export interface ListRequest {
  selection: Selection;
  order: ListOrder;
  /** Adds processes that merely mention an agent. */
  loose?: boolean;
  withStores?: boolean;
  withCost?: boolean;
}

export interface Listing {
  sessions: SessionView[];
  /** Where they were asked for, or where no store holds any session. */
  stores: StoreSummary[] | null;
}

export async function listSessions(reader: Reader, request: ListRequest): Promise<Answer<Listing>> {
  const { selection, order, loose, withStores, withCost } = request;
  const listing = (choice: Choice, sessions: SessionView[]): Answer<Listing> => {
    const hasNoSessions = !scopeOf(selection).past && !choice.inventory.rows.some(isListed);
    const stores = withStores || hasNoSessions ? summariseStores(choice.inventory) : null;
    return answerOf(choice, { sessions: sortSessions(sessions, order), stores });
  };
  if (withCost || order === 'cost') {
    const { spentByRow } = await import('./spending.ts');
    return reader.withIndex(selection, { copies: true, loose }, (index, choice) => {
      const spent = spentByRow(index, choice.rows);
      return listing(
        choice,
        choice.rows.map((row) => Object.assign(viewOf(row), { spent: spent.get(row) })),
      );
    });
  }
  const choice = await reader.choose(selection, { least: !withStores, listing: true, copies: true, loose });
  return listing(choice, choice.rows.map(viewOf));
}

/** The sessions whose ids begin so, for completion. */
export async function sessionsBeginning({ workspace }: Reader, typed: string, live: boolean): Promise<SessionView[]> {
  const past = live ? LIVE_ONLY : (id: string): boolean => idMatches(id, typed);
  const { rows } = await takeInventory(workspace, { past, listing: true });
  return sortSessions(rows.filter(isListed).map(viewOf), 'date');
}

/** Numbers alone, so that the counts of several machines add up key by key. */
export type Counts = Record<'live' | Standing, number>;

export const NO_COUNTS: Counts = { live: 0, blocked: 0, working: 0, idle: 0, unknown: 0, done: 0, failed: 0 };

export async function countRunning(reader: Reader, selection: Selection): Promise<Answer<Counts>> {
  const options = { least: true, listing: true, copies: true, withoutQuestions: true };
  const choice = await reader.choose(liveOnly(selection), options);
  const counts = { ...NO_COUNTS, live: choice.rows.length };
  for (const row of choice.rows) {
    const status = row.live?.status ?? 'unknown';
    const standing = standingOf({ live: row.live, lastTurn: lastTurnOf(row) }) ?? status;
    // One that is done or has failed is idle too.
    for (const name of new Set([status, standing])) counts[name]++;
  }
  return answerOf(choice, counts);
}

/** What was found where an instance keeps its sessions. */
export interface StoreSummary {
  instance: Instance;
  state: 'absent' | 'empty' | 'unreadable' | 'present';
  sessions: number;
  /** Archived and empty sessions, and sub-agents whose parent is gone. */
  unlisted: number;
  /** Session files only: a store's other files include credentials. */
  newest: { path: string; modified: number }[];
}

const NEWEST = 3;

/** Needs an inventory of whole stores. */
export function summariseStores({ rows, scan, problems }: Inventory): StoreSummary[] {
  const byInstance = groupBy(rows, ({ instance }) => instance);
  return scan.instances.map((instance) => {
    const own = byInstance.get(instance) ?? [];
    const unlisted = own.filter((row) => !isListed(row)).length;
    const sources = own.flatMap(({ session }) => session?.source ?? []);
    const files = groupBy(
      sources.sort((a, b) => b.modified - a.modified),
      ({ path }) => path,
    );
    const failed = problems.some(({ agent, incomplete }) => agent === instance.name && incomplete);
    const lacking = existsSync(instance.dir) ? 'empty' : 'absent';
    return {
      instance,
      state: failed ? 'unreadable' : sources.length > 0 ? 'present' : lacking,
      sessions: sources.length - unlisted,
      unlisted,
      newest: [...files.values()].slice(0, NEWEST).map(([{ path, modified }]) => ({ path, modified })),
    };
  });
}
