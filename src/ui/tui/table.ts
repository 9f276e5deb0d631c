// Drawing the rows that are in sight.

import { groupBy, memo } from '../../model/collections.ts';
import { abbreviateHome } from '../../model/paths.ts';
import { STATUSES } from '../../model/session.ts';
import { plural, printable } from '../../model/text.ts';
import { isOrphan, type SessionView, type SortOrder } from '../../model/view.ts';
import type { Snapshot } from '../../queries/monitor.ts';
import { type Column, HOST_COLUMN, statusStyle, USUAL_COLUMNS } from '../../view/columns.ts';
import { Layout } from '../../view/layout.ts';
import { sparkline, type Theme } from '../../view/theme.ts';
import { cut, fitPainted } from '../../view/width.ts';
import { membersOf, sortedPast } from './items.ts';
import type { GroupItem, Item, RowItem, Size, ViewSettings, ViewState } from './state.ts';

/** For the cursor and the mark. */
const GUTTER = 2;
const ROWS_MEASURED = 60;

/** The columns of `list`, with what only this view knows. */
function columnsFor({ recent }: Snapshot, rows: readonly SessionView[], width: number, theme: Theme): Column[] {
  const chart: Column = {
    name: 'RECENT',
    text(row) {
      const counts = recent.get(row.key)?.counts;
      return counts && sparkline(counts, theme).replaceAll(' ', theme.unicode ? '·' : '_');
    },
    importance: 3.5,
    style: ({ live }, paint) => statusStyle(live?.status, paint),
  };
  const columns = rows.some(({ remote }) => remote) ? [HOST_COLUMN, ...USUAL_COLUMNS] : USUAL_COLUMNS;
  return columns.flatMap((column): Column[] => {
    const saying = (text: Column['text']): Column => ({
      ...column,
      text: (row, context) => text(row, context) ?? column.text(row, context),
    });
    if (column.name === 'STATUS')
      return [saying((row) => (row.live?.status === 'working' ? recent.get(row.key)?.doing : null))];
    // A view that stays open is read by its titles, so they get a quarter of it before the minor columns get any.
    if (column.name === 'TITLE') return [{ ...column, shrinks: { to: Math.floor(width / 4), keep: 'start' } }];
    if (column.name !== 'CWD') return [column];
    return [chart, saying((row, context) => (isOrphan(row) ? `${column.text(row, context)} (gone)` : null))];
  });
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

/** `1 blocked`, `2 working`: the statuses in `always`, and any other that occurs. */
export function statusCounts(rows: readonly SessionView[], { paint }: Theme, always: readonly string[] = []): string[] {
  const byStatus = groupBy(rows, ({ live }) => live?.status);
  return STATUSES.flatMap((status) => {
    const count = byStatus.get(status)?.length ?? 0;
    const style = (count > 0 && statusStyle(status, paint)) || paint;
    return count > 0 || always.includes(status) ? style(`${count} ${status}`) : [];
  });
}

function groupLine({ key, cwd, members }: GroupItem, { settings, expanded }: ViewState, width: number): string {
  const { theme, home } = settings;
  const [closed, opened] = theme.unicode ? '▸▾' : '+-';
  const rows = members.map(({ row }) => row);
  const name = printable(cwd === null ? '(no directory)' : abbreviateHome(cwd, home));
  const about = [
    plural(rows.length, 'session'),
    ...statusCounts(rows, theme),
    ...(rows[0]?.cwdMissing ? ['gone'] : []),
  ];
  const path = cut(name, Math.floor(width * 0.6), 'end', theme.ellipsis);
  return `${expanded.has(key) ? opened : closed} ${theme.paint.bold(path)}  ${about.join(', ')}`;
}

function markOf(item: Item, marks: ReadonlySet<string>): string {
  const members = marks.size > 0 ? membersOf(item) : [];
  const marked = members.filter(({ key }) => marks.has(key)).length;
  return marked === 0 ? ' ' : marked === members.length ? '*' : '.';
}

function emptyText({ snapshot, filter, search }: ViewState): string {
  const isBlank = snapshot.live.length + snapshot.past.length === 0;
  if (isBlank && snapshot.awaited?.length) return 'No host has sent a session yet.';
  if (isBlank) return 'No sessions found. "agentps list --traces" says where it looks.';
  return filter || search ? 'No session matches. Esc shows them all.' : 'Nothing is running. l shows the past too.';
}

/** The heading, and a line for each item in sight. */
export function rowTableLines(state: ViewState, { columns, rows }: Size): string[] {
  const { items, top, cursor, marks, settings, snapshot } = state;
  const { paint, ellipsis } = settings.theme;
  if (items.length === 0) return ['', `  ${emptyText(state)}`];
  const layout = layoutFor(snapshot, state.order, columns - GUTTER, settings);
  const lines = items.slice(top, top + rows).map((item, at) => {
    const isFocused = top + at === cursor;
    const text = item.kind === 'row' ? layout.line(item.row, { plain: isFocused }) : groupLine(item, state, columns);
    const line = `${isFocused ? '>' : ' '}${paint.bold(markOf(item, marks))}${text}`;
    return isFocused ? paint.inverse(fitPainted(line, columns, ellipsis)) : line;
  });
  return [' '.repeat(GUTTER) + layout.header(), ...lines];
}
