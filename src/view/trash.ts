// The table and the JSON of `trash`.

import type { Workspace } from '../config/workspace.ts';
import { abbreviateHome } from '../model/paths.ts';
import { shortId } from '../model/session.ts';
import { epochSeconds } from '../model/time.ts';
import type { JsonObject } from '../model/view.ts';
import type { ListedEntry } from '../queries/trash.ts';
import { formatBytes, formatDuration } from './format.ts';
import { thisHost } from './json.ts';
import { type Heading, type TableOptions, tableLines } from './table.ts';

const HEADINGS: readonly Heading[] = [
  { name: 'AGENT' },
  { name: 'SESSION' },
  { name: 'WHY' },
  { name: 'AGO', align: 'right' },
  { name: 'EXPIRES', align: 'right' },
  { name: 'SIZE', align: 'right' },
  { name: 'CWD', keep: 'end' },
  { name: 'TITLE', keep: 'start' },
];

export function trashLines(entries: readonly ListedEntry[], { places }: Workspace, options: TableOptions): string[] {
  const rows = entries.map((entry) => [
    entry.agent,
    shortId(entry.session),
    entry.restored ? `${entry.reason} [restored]` : entry.reason,
    formatDuration(Date.now() - entry.created),
    formatDuration(entry.expires - Date.now()),
    formatBytes(entry.bytes),
    entry.cwd && abbreviateHome(entry.cwd, places.home),
    entry.title,
  ]);
  return tableLines(HEADINGS, rows, options);
}

export function entryJson(entry: ListedEntry): JsonObject {
  const { id, batch, reason, agent, handler, session, title, cwd, bytes } = entry;
  return {
    trash_id: id,
    batch,
    reason,
    host: thisHost(),
    agent,
    handler,
    session,
    short_id: shortId(session),
    title,
    cwd,
    bytes,
    created: epochSeconds(entry.created),
    expires: epochSeconds(entry.expires),
    restored: entry.restored,
  };
}
