// The table of `list`, and its lines about stores.

import { plural, printable } from '../model/text.ts';
import { isOrphan, type SessionView } from '../model/view.ts';
import type { StoreSummary } from '../queries/list.ts';
import type { CellContext, Column } from './columns.ts';
import { formatDuration } from './format.ts';
import { Layout } from './layout.ts';
import type { Theme } from './theme.ts';
import { cut } from './width.ts';

export interface ListingOptions {
  columns: readonly Column[];
  headers: boolean;
  /** How many rows were asked for. Without it, a window decides. */
  limit: number | undefined;
  /** Null in a pipe. */
  window: { columns: number; rows: number } | null;
  context: CellContext;
  theme: Theme;
}

/** The header, the separator, the count of what is left out, and the prompt that follows. */
const OTHER_LINES = 4;

export function listingLines(rows: readonly SessionView[], options: ListingOptions): string[] {
  const { columns, headers, window, context, theme } = options;
  const shown = rows.slice(0, options.limit ?? (window ? Math.max(1, window.rows - OTHER_LINES) : undefined));
  const width = window?.columns ?? Infinity;
  const layout = new Layout(columns, shown, width, context, theme);
  const note = (text: string): string => theme.paint.dim(cut(text, width, 'start', theme.ellipsis));

  const lines = shown.map((row) => layout.line(row));
  const firstOrphan = shown.findIndex(isOrphan);
  // In the order of cost, they stand among the others.
  if (headers && firstOrphan >= 0 && shown.slice(firstOrphan).every(isOrphan))
    lines.splice(firstOrphan, 0, note(`${theme.rule.repeat(2)} directory is gone ${theme.rule.repeat(2)}`));
  if (headers) lines.unshift(layout.header());
  if (window && shown.length < rows.length) {
    lines.push(note(`${plural(rows.length - shown.length, 'more row')}: add --limit all, or pipe to less`));
  }
  return lines;
}

export function storeLines(stores: readonly StoreSummary[], now: number): string[] {
  const contents = ({ state, sessions, unlisted }: StoreSummary): string =>
    state === 'present' ? plural(sessions, 'session') + (unlisted > 0 ? `, and ${unlisted} not listed` : '') : state;
  return stores
    .flatMap((store) => [
      `${store.instance.name}: ${store.instance.dir} (${contents(store)})`,
      ...store.newest.map(({ path, modified }) => `  ${formatDuration(now - modified).padStart(4)} ago  ${path}`),
    ])
    .map(printable);
}
