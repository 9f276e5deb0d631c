// From rows to the lines of the table: sorted, narrowed and grouped.

import { groupBy, memo } from '../../model/collections.ts';
import { expandHome } from '../../model/paths.ts';
import { type SessionView, type SortOrder, sortSessions, standingOf } from '../../model/view.ts';
import type { Snapshot } from '../../queries/monitor.ts';
import type { GroupItem, Item, RowItem, SearchState, ViewState } from './state.ts';

const itemOf = (row: SessionView): RowItem => ({ kind: 'row', key: row.key, row, text: textOf(row) });

function textOf(row: SessionView): string {
  const { agent, id, title, cwd, repo, branch, live } = row;
  const texts = [title, cwd, repo, agent, id, branch, row.remote?.host];
  if (live) texts.push(live.status, standingOf(row) ?? '', live.question?.text, live.where, live.pids.join(' '));
  return texts.join('\n').toLowerCase();
}

const sorted = (rows: readonly SessionView[], order: SortOrder): RowItem[] => sortSessions(rows, order).map(itemOf);
export const sortedPast = memo(sorted);
const joined = memo(({ live, past }: Snapshot, order: SortOrder) =>
  sorted(live, order).concat(sortedPast(past, order)),
);

const ranked = memo((items: readonly RowItem[], hits: SearchState['hits'] | undefined): readonly RowItem[] => {
  if (!hits) return items;
  const byKey = new Map(items.map((item) => [item.key, item]));
  return [...hits.keys()].flatMap((key) => byKey.get(key) ?? []);
});

const narrowed = memo((items: readonly RowItem[], filter: string, isLiveOnly: boolean, home: string) => {
  const words = (filter.match(/\S+/g) ?? []).map((word) => expandHome(word, home).toLowerCase());
  const candidates = isLiveOnly ? items.filter(({ row }) => row.live) : items;
  return words.reduce((kept, word) => kept.filter(({ text }) => text.includes(word)), candidates);
});

/** A group is a repository with all its worktrees, or a directory that is in none. */
const placeOf = ({ repo, cwd }: SessionView): string | null => repo ?? cwd;

const grouped = memo((items: readonly RowItem[], expanded: ReadonlySet<string>): Item[] =>
  [...groupBy(items, ({ row }) => placeOf(row))].flatMap(([place, members]) => {
    const group: GroupItem = { kind: 'group', key: `group:${place}`, place, members };
    return expanded.has(group.key) ? [group, ...members] : [group];
  }),
);

export function allRows({ snapshot, order }: ViewState): readonly RowItem[] {
  return joined(snapshot, order);
}

/** The rows that no filter hides, whether or not their group is open. */
export function shownRows(state: ViewState): readonly RowItem[] {
  return narrowed(ranked(allRows(state), state.search?.hits), state.filter, state.isLiveOnly, state.settings.home);
}

export function itemsOf(state: ViewState): readonly Item[] {
  return state.isGrouped ? grouped(shownRows(state), state.expanded) : shownRows(state);
}

/** Where an item is now: itself, the session that its process has since begun, or the group on either side of it. */
export function positionOf(item: Item, items: readonly Item[]): number | undefined {
  const place = item.kind === 'row' ? placeOf(item.row) : item.place;
  const [pid] = item.kind === 'row' && item.row.id === null ? (item.row.live?.pids ?? []) : [];
  const host = item.kind === 'row' ? item.row.remote?.host : undefined;
  const tests: ((other: Item) => boolean)[] = [
    (other) => other.key === item.key,
    (other) =>
      pid !== undefined &&
      other.kind === 'row' &&
      other.row.remote?.host === host &&
      (other.row.live?.pids ?? []).includes(pid),
    (other) => (other.kind === 'group' ? other.place === place : item.kind === 'group' && placeOf(other.row) === place),
  ];
  for (const test of tests) {
    const at = items.findIndex(test);
    if (at >= 0) return at;
  }
  return undefined;
}

export const focusOf = ({ items, cursor }: ViewState): Item | undefined => items[cursor];
export const membersOf = (item: Item): readonly RowItem[] => (item.kind === 'row' ? [item] : item.members);

/** The marked rows, hidden ones too; else what the cursor is on. */
export function targetsOf(state: ViewState): SessionView[] {
  const focus = focusOf(state);
  const marked = state.marks.size > 0 ? allRows(state).filter(({ key }) => state.marks.has(key)) : [];
  return (marked.length === 0 && focus ? membersOf(focus) : marked).map(({ row }) => row);
}
