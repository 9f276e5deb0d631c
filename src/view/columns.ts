// The one table of columns, for every view of rows.

import { basename } from 'node:path';
import type { ChalkInstance } from 'chalk';
import strftime from 'strftime';
import { THIS_MACHINE } from '../config/config.ts';
import { activityOf } from '../kit/events.ts';
import { sum } from '../model/collections.ts';
import { abbreviateHome } from '../model/paths.ts';
import { shortId } from '../model/session.ts';
import { firstCharacters } from '../model/text.ts';
import { contextShare, isOrphan, type SessionView, type Standing, standingOf } from '../model/view.ts';
import { costText, formatBytes, formatDuration } from './format.ts';

export interface CellContext {
  now: number;
  dateFormat: string;
  /** The directory to write as `~`. In a pipe there is none, so that paths can be used as they are. */
  home: string | null;
  cpuOf?: (pid: number) => number;
}

export interface Column {
  name: string;
  text(row: SessionView, context: CellContext): string | null | undefined;
  align?: 'right';
  /** On a narrow terminal, the lowest goes first. A column without one stays. */
  importance?: number;
  /** True when it goes even to let others be wider than their least. */
  yields?: true;
  /** It can be cut, down to this many cells, before other columns must go. */
  shrinks?: { to: number; keep: 'start' | 'end' };
  optional?: true;
  style?(row: SessionView, paint: ChalkInstance): ChalkInstance | undefined;
}

export function statusStyle(standing: Standing | undefined, paint: ChalkInstance): ChalkInstance | undefined {
  if (standing === 'blocked') return paint.red.bold;
  return standing === 'failed'
    ? paint.red
    : standing === 'done'
      ? paint.cyan.bold
      : standing === 'working'
        ? paint.green
        : undefined;
}

const LONGEST_ASK = 200;

/** On one line. `show` has the whole of it. */
function askText({ live, cwd }: SessionView): string | undefined {
  const text = live?.question?.text.replaceAll('\n', '\\n').replaceAll('\t', ' ');
  const tool = live?.question?.tool ?? '';
  // A path alone does not say what is to be done with it.
  const isFile = text && ['writing', 'reading'].includes(activityOf(tool) ?? '');
  const short = isFile ? `${tool} ${text.startsWith(`${cwd}/`) ? text.slice(`${cwd}/`.length) : text}` : text;
  return short && (short.length > LONGEST_ASK ? `${firstCharacters(short, LONGEST_ASK)}...` : short);
}

function pidText({ live }: SessionView): string | null {
  const [first, ...others] = live?.pids ?? [];
  return first ? `${first}${others.length > 0 ? `+${others.length}` : ''}` : null;
}

function cwdText(session: SessionView, { home }: CellContext): string | null {
  const { cwd, remote, cwdMissing } = session;
  if (!cwd || !home) return cwd;
  // Orphans are set apart already.
  return (remote ? cwd : abbreviateHome(cwd, home)) + (cwdMissing && !isOrphan(session) ? ' (gone)' : '');
}

function titleText({ title, lastUsed, live, pinned }: SessionView): string | null {
  if (pinned) return `[pinned] ${title ?? ''}`.trimEnd();
  if (lastUsed !== null || !live || title) return title;
  return live.match === 'loose' ? `(${live.evidence})` : '(no session yet)';
}

/** Agents compact by themselves at about 80 to 95%. */
const [FILLING, FULL] = [0.7, 0.85];

/** The `!` warns where there is no colour. */
export function contextText(session: Parameters<typeof contextShare>[0]): string | null {
  const share = contextShare(session);
  return share === null ? null : `${share >= FULL ? '!' : ''}${Math.round(share * 100)}%`;
}

function contextStyle(session: SessionView, paint: ChalkInstance): ChalkInstance | undefined {
  const share = (session.live && contextShare(session)) ?? 0;
  return share >= FULL ? paint.red.bold : share >= FILLING ? paint.yellow : undefined;
}

const since = (time: number | null | undefined, now: number): string | null =>
  time ? formatDuration(now - time) : null;

const HOST_COLUMN: Column = { name: 'HOST', text: ({ remote }) => remote?.host ?? THIS_MACHINE, optional: true };

const ASKS_COLUMN: Column = {
  name: 'ASKS',
  text: askText,
  shrinks: { to: 24, keep: 'start' },
  optional: true,
  style: ({ live }, paint) => (live?.question ? paint.yellow : undefined),
};

export const COLUMNS: readonly Column[] = [
  HOST_COLUMN,
  { name: 'AGENT', text: ({ agent }) => agent },
  { name: 'PID', text: pidText, align: 'right', importance: 6 },
  { name: 'S', text: ({ live }) => live?.state, importance: 2 },
  { name: 'STATUS', text: standingOf, style: (row, paint) => statusStyle(standingOf(row), paint) },
  { name: 'USER', text: ({ user }) => user, importance: 1 },
  {
    name: 'LAST_USED',
    text: ({ lastUsed }, { dateFormat }) => (lastUsed === null ? null : strftime(dateFormat, new Date(lastUsed))),
    importance: 3,
  },
  { name: 'AGE', text: ({ live }, { now }) => since(live?.started, now), align: 'right', importance: 4 },
  { name: 'IDLE', text: ({ lastUsed }, { now }) => since(lastUsed, now), align: 'right', importance: 7 },
  {
    name: 'MEM',
    text: ({ live }) => (live?.rssBytes ? formatBytes(live.rssBytes) : null),
    align: 'right',
    optional: true,
  },
  {
    name: 'CPU',
    text: ({ live }, { cpuOf }) => (cpuOf && live?.treePids.length ? `${sum(live.treePids, cpuOf).toFixed(1)}%` : null),
    align: 'right',
    optional: true,
  },
  { name: 'MODEL', text: ({ model }) => model, optional: true },
  { name: 'CTX%', text: contextText, align: 'right', importance: 6.5, optional: true, style: contextStyle },
  { name: 'COST', text: ({ spent }) => spent && costText(spent), align: 'right', optional: true },
  { name: 'ORIGIN', text: ({ origin }) => origin, optional: true },
  { name: 'REPO', text: ({ repo }, { home }) => repo && (home ? basename(repo) : repo), optional: true },
  { name: 'BRANCH', text: ({ branch }) => branch, shrinks: { to: 12, keep: 'start' }, importance: 5.5, optional: true },
  { name: 'CWD', text: cwdText, shrinks: { to: 14, keep: 'end' } },
  { name: 'SESSION', text: ({ id }) => id && shortId(id), style: (_, paint) => paint.cyan },
  { name: 'WHERE', text: ({ live }) => live?.where, importance: 5 },
  ASKS_COLUMN,
  { name: 'TITLE', text: titleText, shrinks: { to: 20, keep: 'start' } },
];

const nameOf = ({ name }: Column): string => name.toLowerCase().replace('%', '');

export const COLUMN_NAMES = COLUMNS.map(nameOf);

/** `a,b` means just those, and `+a,b` adds them to the usual ones. None of them is dropped to fit, unlike the `offered`. */
export function columnsNamed(
  names: readonly string[],
  areAdded: boolean,
  offered: readonly string[] = [],
): readonly Column[] {
  const kept = (column: Column): Column => ({ ...column, importance: undefined });
  if (!areAdded) return names.flatMap((name) => COLUMNS.find((column) => nameOf(column) === name) ?? []).map(kept);
  return COLUMNS.flatMap((column) => {
    if (!column.optional) return column;
    return names.includes(nameOf(column)) ? kept(column) : offered.includes(nameOf(column)) ? column : [];
  });
}
