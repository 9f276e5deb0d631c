// Drawing the rows that are in sight.

import { groupBy, memo } from '../../model/collections.ts';
import { abbreviateHome } from '../../model/paths.ts';
import { STATUSES } from '../../model/session.ts';
import { plural, printable } from '../../model/text.ts';
import {
  contextShare,
  isOrphan,
  type SessionView,
  type SortOrder,
  type Standing,
  standingOf,
} from '../../model/view.ts';
import type { Snapshot } from '../../queries/monitor.ts';
import { COLUMNS, type Column, statusStyle } from '../../view/columns.ts';
import { Layout } from '../../view/layout.ts';
import { sparkline, type Theme } from '../../view/theme.ts';
import { cut, fitPainted } from '../../view/width.ts';
import { hasDivider } from './geometry.ts';
import { membersOf, sortedPast } from './items.ts';
import type { GroupItem, Item, RowItem, Size, ViewSettings, ViewState } from './state.ts';

/** For the cursor and the mark. */
const GUTTER = 2;
const ROWS_MEASURED = 60;

/** Narrower than this, the branch has to make room too. */
const ROOM_FOR_BRANCH = 70;

/** The columns of `list`, with what only this view knows. The width goes to those that people act on. */
function columnsFor({ recent, live }: Snapshot, rows: readonly SessionView[], width: number, theme: Theme): Column[] {
  const column = (name: string, changes: Partial<Column> = {}): Column[] =>
    COLUMNS.flatMap((known) => (known.name === name ? { ...known, ...changes } : []));
  const saying = (known: Column, text: Column['text']): Column => ({
    ...known,
    text: (row, context) => text(row, context) ?? known.text(row, context),
  });
  const share = (part: number, keep: 'start' | 'end' = 'start'): Partial<Column> => ({
    shrinks: { to: Math.floor(width * part), keep },
  });
  const chart: Column = {
    name: 'RECENT',
    text(row) {
      const counts = recent.get(row.key)?.counts;
      return counts && sparkline(counts, theme).replaceAll(' ', theme.unicode ? '·' : '_');
    },
    importance: 5,
    yields: true,
    style: (row, paint) => statusStyle(standingOf(row), paint),
  };
  const keepsBranch = width >= ROOM_FOR_BRANCH && live.some(({ branch }) => branch);
  return [
    ...(rows.some(({ remote }) => remote) ? column('HOST') : []),
    ...column('AGENT'),
    ...column('PID', { importance: 4.5, yields: true }),
    ...column('S', { yields: true }),
    ...column('STATUS').map((known) =>
      saying(known, (row) => (row.live?.status === 'working' ? recent.get(row.key)?.doing : null)),
    ),
    ...(live.some((row) => row.live?.question) ? column('ASKS', share(0.3)) : []),
    ...['USER', 'LAST_USED', 'AGE'].flatMap((name) => column(name, { yields: true })),
    ...column('IDLE'),
    ...(live.some((row) => contextShare(row) !== null) ? column('CTX%', { importance: 7.5 }) : []),
    chart,
    ...(rows.some(({ branch }) => branch)
      ? column('BRANCH', { ...share(0.12), importance: keepsBranch ? undefined : 5.5 })
      : []),
    ...column('CWD', share(0.15, 'end')).map((known) =>
      saying(known, (row, context) => (isOrphan(row) ? `${known.text(row, context)} (gone)` : null)),
    ),
    ...column('SESSION', { importance: 8 }),
    ...column('WHERE', { importance: 6 }),
    ...column('TITLE', share(0.25)),
  ];
}

/** Rows that call for much the same widths as all would. Scrolling and filtering then move no column. */
const sampleOf = memo((items: readonly RowItem[]): SessionView[] => {
  const rows = items.map(({ row }) => row);
  const longest = (lengthOf: (row: SessionView) => number | undefined): SessionView[] =>
    rows.length > 0 ? [rows.reduce((best, row) => ((lengthOf(row) ?? 0) > (lengthOf(best) ?? 0) ? row : best))] : [];
  return [
    ...rows.slice(0, ROWS_MEASURED),
    ...longest(({ remote }) => remote?.host.length),
    ...longest(({ agent }) => agent.length),
    ...longest(({ cwd }) => cwd?.length),
    ...longest(({ title }) => title?.length),
  ];
});

const layoutFor = memo((snapshot: Snapshot, order: SortOrder, width: number, settings: ViewSettings) => {
  const { theme, home, dateFormat } = settings;
  const rows = snapshot.live.concat(sampleOf(sortedPast(snapshot.past, order)));
  return new Layout(
    columnsFor(snapshot, rows, width, theme),
    rows,
    width,
    { now: snapshot.time, dateFormat, home },
    theme,
  );
});

/** `1 blocked`, `3 idle (2 done)`: the statuses in `always`, and any other that occurs. */
export function statusCounts(rows: readonly SessionView[], { paint }: Theme, always: readonly string[] = []): string[] {
  const counted = (standing: Standing, { length }: readonly SessionView[]): string =>
    ((length > 0 && statusStyle(standing, paint)) || paint)(`${length} ${standing}`);
  const byStatus = groupBy(rows, ({ live }) => live?.status);
  return STATUSES.flatMap((status) => {
    const own = byStatus.get(status) ?? [];
    const parts = (['failed', 'done'] as const).flatMap((standing) => {
      const some = own.filter((row) => standingOf(row) === standing);
      return some.length > 0 ? counted(standing, some) : [];
    });
    const text = counted(status, own) + (parts.length > 0 ? ` (${parts.join(', ')})` : '');
    return own.length > 0 || always.includes(status) ? text : [];
  });
}

function groupLine({ key, place, members }: GroupItem, { settings, expanded }: ViewState, width: number): string {
  const { theme, home } = settings;
  const [closed, opened] = theme.unicode ? '▸▾' : '+-';
  const rows = members.map(({ row }) => row);
  const name = printable(place === null ? '(no directory)' : abbreviateHome(place, home));
  const about = [
    plural(rows.length, 'session'),
    ...statusCounts(rows, theme),
    ...(rows.every(isOrphan) ? ['gone'] : []),
  ];
  const path = cut(name, Math.floor(width * 0.6), 'end', theme.ellipsis);
  return `${expanded.has(key) ? opened : closed} ${theme.paint.bold(path)}  ${about.join(', ')}`;
}

/** `&` is for a session that has written the same file as another. */
function markOf(item: Item, { marks, today }: ViewState): string {
  const members = marks.size > 0 ? membersOf(item) : [];
  const marked = members.filter(({ key }) => marks.has(key)).length;
  return marked === 0 ? (today?.overlaps[item.key] ? '&' : ' ') : marked === members.length ? '*' : '.';
}

function emptyText({ snapshot, filter, search }: ViewState): string {
  const isBlank = snapshot.live.length + snapshot.past.length === 0;
  if (isBlank && snapshot.awaited?.length) return 'No host has sent a session yet.';
  if (isBlank) return 'No sessions yet. + starts an agent, and "agentps list" says where it looks.';
  return filter || search ? 'No session matches. Esc shows them all.' : 'Nothing is running. l shows the past too.';
}

/** The heading, and a line for each item in sight. */
export function rowTableLines(state: ViewState, { columns, rows }: Size): string[] {
  const { items, top, cursor, settings, snapshot } = state;
  const { paint, ellipsis, rule } = settings.theme;
  if (items.length === 0) return ['', `  ${emptyText(state)}`];
  const layout = layoutFor(snapshot, state.order, columns - GUTTER, settings);
  const lines = items.slice(top, top + rows).map((item, at) => {
    const isFocused = top + at === cursor;
    const text = item.kind === 'row' ? layout.line(item.row, { plain: isFocused }) : groupLine(item, state, columns);
    const line = `${isFocused ? '>' : ' '}${paint.bold(markOf(item, state))}${text}`;
    return isFocused ? paint.inverse(fitPainted(line, columns, ellipsis)) : line;
  });
  const firstPast = items.slice(top, top + rows).findIndex((item) => item.kind === 'row' && !item.row.live);
  if (hasDivider(state) && firstPast >= 0)
    lines.splice(firstPast, 0, paint.dim(`${rule.repeat(GUTTER)} not running `.padEnd(columns, rule)));
  return [' '.repeat(GUTTER) + layout.header(), ...lines];
}
