import { sum } from '../model/collections.ts';
import { abbreviateHome } from '../model/paths.ts';
import { shortId } from '../model/session.ts';
import { plural, printable } from '../model/text.ts';
import type { DiskGrouping, Share } from '../queries/du/index.ts';
import { PRUNE_DAYS, type Savings } from '../queries/du/savings.ts';
import { formatBytes, formatCount } from './format.ts';
import type { JsonObject } from './json.ts';
import { type Heading, type TableOptions, tableLines } from './table.ts';
import { bar } from './theme.ts';

export interface DiskReport {
  by: DiskGrouping;
  shares: readonly Share[];
  /** The most lines of sessions to show. The total is of all. */
  limit: number;
  savings: Savings;
}

const BAR_WIDTH = 16;
const PRUNE = `prune --older-than ${PRUNE_DAYS}d`;
const COMPACT = 'compact --min-size 1M';

const shownOf = ({ shares, limit }: DiskReport): Share[] =>
  shares.filter(({ kind }, at) => kind !== 'sessions' || at < limit);

function totalOf(shares: readonly Share[]): { sessions: number; bytes: number; rowBytes: number } {
  return {
    sessions: sum(shares, ({ sessions }) => sessions ?? 0),
    bytes: sum(shares, ({ bytes }) => bytes),
    rowBytes: sum(shares, ({ rowBytes }) => rowBytes),
  };
}

function nameOf({ kind, agent, cwd, session, title }: Share, home: string): string {
  if (kind === 'other') return `(${agent}: not sessions)`;
  if (kind !== 'sessions') return `(agentps: ${kind})`;
  if (session !== null) return `${shortId(session)}  ${agent}  ${title ?? ''}`;
  return agent ?? (cwd === null ? '(no directory)' : abbreviateHome(cwd, home));
}

export function duLines(report: DiskReport, home: string, options: TableOptions): string[] {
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
    nameOf(share, home),
  ]);
  const { prune, compact } = savings;
  const top = shown.find(({ bytes }) => bytes === largest);
  const notes = [
    top?.path ? printable(`The largest item of ${nameOf(top, home).trimEnd()} is ${top.path}`) : false,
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

export function duJson(report: DiskReport): JsonObject {
  const { sessions, bytes, rowBytes } = totalOf(report.shares);
  return {
    rows: shownOf(report).map(({ rowBytes, ...share }) => ({ ...share, estimated_bytes: rowBytes })),
    total: { sessions, bytes, estimated_bytes: rowBytes },
    prune: { command: PRUNE, ...report.savings.prune },
    compact: { command: COMPACT, ...report.savings.compact },
  };
}
