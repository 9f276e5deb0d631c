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
  /** True where nothing was asked for in particular. A window then gets all that runs, and only the latest of the past. */
  isGlance: boolean;
  /** Null in a pipe. */
  window: { columns: number; rows: number } | null;
  context: CellContext;
  theme: Theme;
}

/** The header, the separator, the count of what is left out, and the prompt that follows. */
const OTHER_LINES = 4;

const PAST_AT_A_GLANCE = 5;
const LEAST_AT_A_GLANCE = 10;

function rowsToShow(rows: readonly SessionView[], { limit, window, isGlance }: ListingOptions): number {
  if (limit !== undefined || !window) return limit ?? Infinity;
  const fitting = Math.max(1, window.rows - OTHER_LINES);
  const running = rows.filter(({ live }) => live).length;
  return isGlance
    ? Math.max(running, Math.min(fitting, Math.max(LEAST_AT_A_GLANCE, running + PAST_AT_A_GLANCE)))
    : fitting;
}

export function listingLines(rows: readonly SessionView[], options: ListingOptions): string[] {
  const { columns, headers, window, context, theme } = options;
  const shown = rows.slice(0, rowsToShow(rows, options));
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

/** For someone who has no session yet. `installed` are the agents on PATH. */
export function nextSteps(installed: readonly string[]): string[] {
  return [
    installed[0]
      ? `Start an agent, as with "agentps new ${installed[0]}", and it will show here.`
      : 'No agent that agentps knows is on PATH. Install one and use it, and it will show here.',
    'If your sessions are in another folder, add it as an [[extra]] to ~/.config/agentps/config.toml.',
  ];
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
