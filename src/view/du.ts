// The report of `du`.

import { sum } from '../model/collections.ts';
import { abbreviateHome } from '../model/paths.ts';
import { shortId } from '../model/session.ts';
import { plural, printable } from '../model/text.ts';
import type { JsonObject } from '../model/view.ts';
import type { DiskReport, Share } from '../queries/du/index.ts';
import { PRUNE_DAYS } from '../queries/du/savings.ts';
import { formatBytes, formatCount } from './format.ts';
import { type Heading, type TableOptions, tableLines } from './table.ts';
import { bar } from './theme.ts';

/** `limit` is the most lines of sessions to show. The total is of all. */
type Shown = DiskReport & { limit: number };

const BAR_WIDTH = 16;
const PRUNE = `prune --older-than ${PRUNE_DAYS}d`;
const COMPACT = 'compact --min-size 1M';

const shownOf = ({ shares, limit }: Shown): Share[] =>
  shares.filter(({ kind }, at) => kind !== 'sessions' || at < limit);

function totalOf(shares: readonly Share[]): { sessions: number; bytes: number; rowBytes: number } {
  return {
    sessions: sum(shares, ({ sessions }) => sessions ?? 0),
    bytes: sum(shares, ({ bytes }) => bytes),
    rowBytes: sum(shares, ({ rowBytes }) => rowBytes),
  };
}

function shareName({ kind, agent, cwd, session, title }: Share, home: string): string {
  if (kind === 'other') return `(${agent}: not sessions)`;
  if (kind !== 'sessions') return `(agentps: ${kind})`;
  if (session !== null) return `${shortId(session)}  ${agent}  ${title ?? ''}`;
  return agent ?? (cwd === null ? '(no directory)' : abbreviateHome(cwd, home));
}

export function duLines(report: Shown, home: string, options: TableOptions): string[] {
  const { by, shares, savings } = report;
  const [shown, total] = [shownOf(report), totalOf(shares)];
  const largest = shown.reduce((most, { bytes }) => Math.max(most, bytes), 1);
  const headings: Heading[] = [
    { name: 'SIZE', align: 'right' },
    { name: 'SHARE' },
    { name: 'SESSIONS', align: 'right' },
    { name: by.toUpperCase(), keep: by === 'project' ? 'end' : 'start' },
  ];
  const rows = shown.map((share) => [
    (share.rowBytes > 0 ? '~' : '') + formatBytes(share.bytes),
    bar(share.bytes / largest, BAR_WIDTH, options.theme) || ' ',
    share.sessions === null ? null : formatCount(share.sessions),
    shareName(share, home),
  ]);
  const { prune, compact } = savings;
  const top = shown.find(({ bytes }) => bytes === largest);
  const notes = [
    top?.path ? printable(`The largest item of ${shareName(top, home).trimEnd()} is ${top.path}`) : false,
    shown.length < shares.length && `The total includes ${shares.length - shown.length} more: --limit all shows them.`,
    total.rowBytes > 0 && '~ includes an estimate of rows in a database. Deleting rows does not shrink its file.',
    `"agentps ${PRUNE}" would free up to ${formatBytes(prune.bytes)} in ${plural(prune.sessions, 'session')}.`,
    `"agentps ${COMPACT}" would free about ${formatBytes(compact.bytes)} in ${plural(compact.sessions, 'session')}, going by a sample.`,
    'Either frees it only once the trash lets go.',
  ];
  return [
    ...tableLines(headings, [...rows, [formatBytes(total.bytes), ' ', formatCount(total.sessions), 'total']], options),
    '',
    ...notes.filter((note) => typeof note === 'string'),
  ];
}

export function duJson(report: Shown): JsonObject {
  const { sessions, bytes, rowBytes } = totalOf(report.shares);
  return {
    rows: shownOf(report).map(({ rowBytes, ...share }) => ({ ...share, estimated_bytes: rowBytes })),
    total: { sessions, bytes, estimated_bytes: rowBytes },
    prune: { command: PRUNE, ...report.savings.prune },
    compact: { command: COMPACT, ...report.savings.compact },
  };
}
