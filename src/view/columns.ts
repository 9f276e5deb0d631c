// The one table of columns, for every view of rows.

import type { ChalkInstance } from 'chalk';
import strftime from 'strftime';
import { THIS_MACHINE } from '../config/config.ts';
import { isOrphan } from '../inventory/order.ts';
import type { Row } from '../inventory/row.ts';
import { sum } from '../model/collections.ts';
import { abbreviateHome } from '../model/paths.ts';
import { busiestState } from '../model/process.ts';
import type { Status } from '../model/session.ts';
import { shortId } from '../model/session.ts';
import { userName } from '../platform/users.ts';
import { formatBytes, formatDuration } from './format.ts';

export interface CellContext {
  now: number;
  dateFormat: string;
  /** The directory to write as `~`. In a pipe there is none, so that paths can be used as they are. */
  home: string | null;
  cpuOf?: (pid: number) => number;
}

export interface Column {
  name: string;
  text(row: Row, context: CellContext): string | null | undefined;
  align?: 'right';
  /** On a narrow terminal, the lowest goes first. A column without one stays. */
  importance?: number;
  /** It can be cut, down to this many cells, before other columns must go. */
  shrinks?: { to: number; keep: 'start' | 'end' };
  optional?: true;
  style?(row: Row, paint: ChalkInstance): ChalkInstance | undefined;
}

export function statusStyle(status: Status | undefined, paint: ChalkInstance): ChalkInstance | undefined {
  return status === 'blocked' ? paint.red.bold : status === 'working' ? paint.green : undefined;
}

function pidText({ live }: Row): string | undefined {
  const [first, ...others] = live?.processes ?? [];
  return first && `${first.pid}${others.length > 0 ? `+${others.length}` : ''}`;
}

function cwdText(row: Row, { home }: CellContext): string | null {
  const { cwd, remote, cwdMissing } = row;
  if (!cwd || !home) return cwd;
  // Orphans are set apart already.
  return (remote ? cwd : abbreviateHome(cwd, home)) + (cwdMissing && !isOrphan(row) ? ' (gone)' : '');
}

function titleText({ title, session, live, pinned }: Row): string | null {
  if (pinned) return `[pinned] ${title ?? ''}`.trimEnd();
  if (session || !live) return title;
  return live.match === 'loose' ? `(${live.evidence})` : '(no session yet)';
}

export const HOST_COLUMN: Column = {
  name: 'HOST',
  text: ({ remote }) => remote?.host.name ?? THIS_MACHINE,
  optional: true,
};

export const COLUMNS: readonly Column[] = [
  HOST_COLUMN,
  { name: 'AGENT', text: ({ instance }) => instance.name },
  { name: 'PID', text: pidText, align: 'right', importance: 6 },
  { name: 'S', text: ({ live }) => live && busiestState(live.processes), importance: 2 },
  { name: 'STATUS', text: ({ live }) => live?.status, style: ({ live }, paint) => statusStyle(live?.status, paint) },
  { name: 'USER', text: ({ uid, remote }) => (uid === null ? remote?.user : userName(uid)), importance: 1 },
  {
    name: 'LAST_USED',
    text: ({ session }, { dateFormat }) => session && strftime(dateFormat, new Date(session.lastUsed)),
    importance: 3,
  },
  {
    name: 'AGE',
    text: ({ live }, { now }) =>
      live?.processes.length ? formatDuration(now - Math.min(...live.processes.map(({ started }) => started))) : null,
    align: 'right',
    importance: 4,
  },
  {
    name: 'IDLE',
    text: ({ session }, { now }) => session && formatDuration(now - session.lastUsed),
    align: 'right',
    importance: 7,
  },
  {
    name: 'MEM',
    text: ({ live }) => (live?.rssBytes ? formatBytes(live.rssBytes) : null),
    align: 'right',
    optional: true,
  },
  {
    name: 'CPU',
    text: ({ live }, { cpuOf }) =>
      cpuOf && live?.tree.length ? `${sum(live.tree, ({ pid }) => cpuOf(pid)).toFixed(1)}%` : null,
    align: 'right',
    optional: true,
  },
  { name: 'MODEL', text: ({ session }) => session?.model, optional: true },
  { name: 'BRANCH', text: ({ session }) => session?.branch, optional: true },
  {
    name: 'CWD',
    text: cwdText,
    shrinks: { to: 14, keep: 'end' },
  },
  { name: 'SESSION', text: ({ id }) => id && shortId(id), style: (_row, paint) => paint.cyan },
  { name: 'WHERE', text: ({ live }) => live?.where, importance: 5 },
  { name: 'TITLE', text: titleText, shrinks: { to: 20, keep: 'start' } },
];

export const USUAL_COLUMNS = COLUMNS.filter(({ optional }) => !optional);
