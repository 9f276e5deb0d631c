// Keeps a view of the sessions fresh, for a screen that stays open. The past is read again only on request.

import type { Workspace } from '../config/workspace.ts';
import { type Inventory, LIVE_ONLY, takeInventory } from '../inventory/inventory.ts';
import { keyOf, type Row, viewOf } from '../inventory/row.ts';
import { select } from '../inventory/select.ts';
import { exactly } from '../inventory/sessions.ts';
import type { Wanted } from '../kit/handler.ts';
import { memo } from '../model/collections.ts';
import { Failure, type Problem } from '../model/errors.ts';
import type { Selection } from '../model/selection.ts';
import { nameOf, type SessionView } from '../model/view.ts';
import { isQuietSince } from '../platform/tmux.ts';
import { TranscriptPages } from './pages.ts';
import { ActivityTracker, type Recent } from './recent.ts';
import { lastReply } from './reply.ts';
import { screenOf } from './screen.ts';

export interface Snapshot {
  time: number;
  live: readonly SessionView[];
  /** The same array until it changes, so that a refresh costs nothing for each past session. */
  past: readonly SessionView[];
  /** For the live sessions, by key. */
  recent: ReadonlyMap<string, Recent>;
  problems: readonly Problem[];
  /** The hosts that have yet to answer. */
  awaited?: readonly string[];
}

/** What a session has said last, and what its pane shows. */
export interface Glimpse {
  reply: string | null;
  screen: readonly string[];
}

/** It is asked for one snapshot at a time, and first for a rescan. */
export interface Monitor {
  /** Looks at what is running, and keeps the past as it was. */
  refresh(): Promise<Snapshot>;
  rescan(): Promise<Snapshot>;
  /** The conversation of a session that it has given. */
  pagesOf(session: SessionView): TranscriptPages;
  /** What cannot be read is left out. */
  glimpseOf(session: SessionView): Promise<Glimpse>;
  /** For one that also has news between looks, until it is closed. */
  follow?(listener: (snapshot: Snapshot) => void): void;
  close?(): void;
}

export function liveAndPast<T extends { live: unknown }>(all: readonly T[]): Record<'live' | 'past', T[]> {
  return { live: all.filter(({ live }) => live), past: all.filter(({ live }) => !live) };
}

const keysOf = (rows: readonly Row[]): string => rows.map(keyOf).sort().join('\n');

export function localMonitor(workspace: Workspace, selection: Selection): Monitor {
  const { agents } = selection.filters;
  const look = (past?: Wanted): Promise<Inventory> => takeInventory(workspace, { past, agents, listing: true });
  let { live, past } = liveAndPast<Row>([]);
  let storeProblems: Problem[] = [];
  let trackers = new Map<string, ActivityTracker>();

  const rowOf = new WeakMap<SessionView, Row>();
  const show = (row: Row): SessionView => {
    const session = viewOf(row);
    rowOf.set(session, row);
    return session;
  };
  const requireRow = (session: SessionView): Row => {
    const row = rowOf.get(session);
    if (!row) throw new Failure(`${nameOf(session)} is not on this machine`);
    return row;
  };
  let said: { version: string; reply: string | null } | undefined;
  let drawn: { version: string; time: number; screen: readonly string[] } | undefined;
  const shownPast = memo((rows: readonly Row[]) => select(rows, selection).rows.map(show));

  function snapshot(problems: readonly Problem[]): Snapshot {
    const time = Date.now();
    const followed = select(live, selection).rows.map((row) => ({
      row,
      tracker: trackers.get(keyOf(row)) ?? new ActivityTracker(),
    }));
    trackers = new Map(followed.map(({ row, tracker }) => [keyOf(row), tracker]));
    return {
      time,
      live: followed.map(({ row }) => show(row)),
      past: shownPast(past),
      recent: new Map(followed.map(({ row, tracker }) => [keyOf(row), tracker.take(row, time)])),
      problems: problems.filter(({ agent }) => !agents || !agent || agents.includes(agent)),
    };
  }

  return {
    async rescan() {
      const { rows, problems } = await look();
      ({ live, past } = liveAndPast(rows));
      storeProblems = problems;
      return snapshot(problems);
    },
    async refresh() {
      let fresh = await look(LIVE_ONLY);
      if (keysOf(liveAndPast(fresh.rows).live) !== keysOf(live)) {
        // A session that has just ended is read once more, to take its place in the past.
        fresh = await look(exactly(live.flatMap(({ id }) => id ?? [])));
        const keys = new Set(fresh.rows.map(keyOf));
        past = liveAndPast(fresh.rows).past.concat(past.filter((row) => !keys.has(keyOf(row))));
      }
      ({ live } = liveAndPast(fresh.rows));
      const isNew = ({ message }: Problem): boolean => !storeProblems.some((known) => known.message === message);
      return snapshot([...storeProblems, ...fresh.problems.filter(isNew)]);
    },
    pagesOf: (session) => new TranscriptPages(requireRow(session)),
    async glimpseOf(session) {
      const row = requireRow(session);
      const version = `${session.key} ${session.stamp}`;
      if (said?.version !== version)
        said = {
          version,
          reply: await Promise.resolve(row)
            .then(lastReply)
            .catch(() => null),
        };
      const pane = row.live?.isShown ? row.live.pane : null;
      if (!pane) return { reply: said.reply, screen: [] };
      if (drawn?.version !== version || drawn.screen.length === 0 || !isQuietSince(pane, drawn.time))
        drawn = { version, time: Date.now(), screen: await screenOf(row, { aboveInput: true }).catch(() => []) };
      return { reply: said.reply, screen: drawn.screen };
    },
  };
}
