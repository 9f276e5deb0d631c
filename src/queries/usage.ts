// Sums tokens and cost, and finds the quota windows that agents recorded.

import type { Rates } from '../config/config.ts';
import type { Row } from '../inventory/row.ts';
import { asNumber, asObjects, asText, parseObject } from '../kit/json.ts';
import { compareText, groupBy, lazy } from '../model/collections.ts';
import { addTokens, countTokens, noTokens, type QuotaWindow, type Tokens } from '../model/event.ts';
import type { Selection } from '../model/selection.ts';
import type { SessionView } from '../model/view.ts';
import { costAt } from '../storage/index/prices.ts';
import { sumsWhere } from '../storage/index/schema.ts';
import type { Index } from './indexed.ts';
import { type Answer, answerOf, type Reader } from './reader.ts';

export const GROUPINGS = ['day', 'week', 'month', 'model', 'agent', 'project', 'session'] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** Some requests of one session to one model, all within one local day. */
export interface Spending {
  row: Row;
  model: string | null;
  time: number;
  requests: number;
  tokens: Tokens | null;
  cost: number | null;
}

export interface Total {
  requests: number;
  /** Null where the agent records only costs. */
  tokens: Tokens | null;
  /** Of the requests that have a price. Null if none has. */
  cost: number | null;
  unpricedModels: string[];
}

export interface UsageRow extends Total {
  key: string | null;
  /** Of the first of the sessions that it sums. */
  agent: string;
  title: string | null;
  /** For a row that a host has reported. */
  remote?: SessionView['remote'];
}

type Sums = [
  transcript: number,
  model: string | null,
  first: number | null,
  last: number | null,
  requests: number,
  ...counts: (number | null)[],
];

export interface Period {
  since?: number;
  olderThan?: number;
}

export interface UsageReport {
  by: Grouping;
  rows: UsageRow[];
  total: Total;
}

/** Hidden sessions count, and time filters select requests and not sessions. */
function ofBilled<T>(
  reader: Reader,
  { selectors, filters }: Selection,
  sum: (index: Index, isSelected: (row: Row) => boolean) => T,
): Promise<Answer<T>> {
  const untimed = { selectors, filters: { ...filters, since: undefined, olderThan: undefined } };
  return reader.withIndex(untimed, { unlisted: true, copies: true }, (index, choice) => {
    const selected = new Set(choice.rows);
    return answerOf(
      choice,
      sum(index, (row) => selected.has(row)),
    );
  });
}

export function sumUsage(reader: Reader, selection: Selection, by: Grouping): Promise<Answer<UsageReport>> {
  return ofBilled(reader, selection, (index, isSelected) => {
    const spending = spendingOf(index, isSelected, selection.filters, reader.workspace.config.prices);
    return { by, rows: groupUsage(spending, by), total: totalOf(spending) };
  });
}

export function readQuotas(reader: Reader, selection: Selection): Promise<Answer<Quota[]>> {
  return ofBilled(reader, selection, quotasOf);
}

/** What these rows spent in a period. The user's own prices override the listed ones. */
export function spendingOf(
  index: Index,
  isSelected: (row: Row) => boolean,
  period: Period,
  prices: ReadonlyMap<string, Rates>,
): Spending[] {
  const { database, owners } = index;
  const { since = -Infinity, olderThan = Infinity } = period;
  const part = lazy(() =>
    database.prepare<unknown[], Sums>(sumsWhere('transcript = ? AND model IS ? AND time >= ? AND time < ?')).raw(),
  );
  const spending: Spending[] = [];
  const add = (row: Row, time: number, sums: Sums): void => {
    // Taking the array apart by position would go through an iterator, which is slow over thousands of rows.
    const { 1: model, 4: requests, 5: input = null, 6: output, 7: cacheRead, 8: cacheWrite } = sums;
    const { 9: cacheWriteHour, 10: listedCost = null } = sums;
    const tokens =
      input === null ? null : { input, output: output ?? 0, cacheRead: cacheRead ?? 0, cacheWrite: cacheWrite ?? 0 };
    const rates = prices.get(model ?? '');
    spending.push({
      row,
      model,
      time,
      requests,
      tokens,
      cost: rates && tokens ? costAt(rates, tokens, cacheWriteHour ?? 0) : listedCost,
    });
  };

  for (const sums of database.prepare<[], Sums>('SELECT * FROM totals').raw().all()) {
    const row = owners.get(sums[0]);
    if (!row || !isSelected(row)) continue;
    // A request with no time of its own counts at its session's last use.
    const first = sums[2] ?? row.session?.lastUsed ?? 0;
    const last = sums[3] ?? first;
    if (first >= since && last < olderThan) add(row, first, sums);
    else if (last >= since && first < olderThan) {
      for (const inside of part().all(sums[0], sums[1], Math.max(first, since), Math.min(last + 1, olderThan)))
        add(row, first, inside);
    }
  }
  return spending;
}

export function totalOf(spending: readonly Spending[]): Total {
  const total: Total = {
    requests: 0,
    tokens: spending.length === 0 ? noTokens() : null,
    cost: null,
    unpricedModels: [],
  };
  for (const { requests, tokens, cost, model } of spending) {
    total.requests += requests;
    if (tokens) total.tokens = addTokens(total.tokens ?? noTokens(), tokens);
    if (cost !== null) total.cost = (total.cost ?? 0) + cost;
    else if (tokens && countTokens(tokens) > 0 && !total.unpricedModels.includes(model ?? 'unknown'))
      total.unpricedModels.push(model ?? 'unknown');
  }
  if (total.unpricedModels.length === 0) total.cost ??= 0;
  total.unpricedModels.sort();
  return total;
}

function localDay(time: number, toMonday = false): string {
  const date = new Date(time);
  if (toMonday) date.setDate(date.getDate() - ((date.getDay() + 6) % 7));
  const twoDigits = (number: number): string => (number < 10 ? `0${number}` : `${number}`);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

const KEYS: Readonly<Record<Grouping, (spending: Spending) => string | null>> = {
  day: ({ time }) => localDay(time),
  week: ({ time }) => localDay(time, true),
  month: ({ time }) => localDay(time).slice(0, -3),
  model: ({ model }) => model,
  agent: ({ row }) => row.instance.name,
  project: ({ row }) => row.cwd,
  session: ({ row }) => row.id,
};

const isByTime = (grouping: Grouping): boolean => grouping === 'day' || grouping === 'week' || grouping === 'month';

function groupUsage(spending: readonly Spending[], grouping: Grouping): UsageRow[] {
  const keyOf = KEYS[grouping];
  const groups = groupBy(spending, (item) => (grouping === 'session' ? item.row : keyOf(item)));
  const rows = Array.from(groups.values(), (group) => {
    const { instance, title } = group[0].row;
    return { key: keyOf(group[0]), agent: instance.name, title, ...totalOf(group) };
  });
  return inUsageOrder(rows, grouping);
}

/** Periods come oldest first, and anything else dearest first. */
export function inUsageOrder<T extends UsageRow>(rows: T[], grouping: Grouping): T[] {
  const size = ({ tokens }: Total): number => (tokens ? countTokens(tokens) : 0);
  // Sums in another order can differ in the last digit.
  const millionths = ({ cost }: Total): number => Math.round((cost ?? 0) * 1e6);
  return rows.sort(
    (a, b) =>
      (isByTime(grouping) ? 0 : millionths(b) - millionths(a) || size(b) - size(a)) ||
      compareText(a.key ?? '', b.key ?? ''),
  );
}

export interface Quota extends QuotaWindow {
  agent: string;
  /** When the agent was told this. */
  observed: number;
  remote?: SessionView['remote'];
}

/** Each instance's latest reading of its quota windows. */
function quotasOf({ database, owners }: Index, isSelected: (row: Row) => boolean): Quota[] {
  const sql = 'SELECT transcript, limits FROM cursors WHERE limits IS NOT NULL';
  const readings = database
    .prepare<[], [number, string]>(sql)
    .raw()
    .all()
    .flatMap(([transcript, json]) => {
      const row = owners.get(transcript);
      const { time, windows } = parseObject(json);
      return row && isSelected(row)
        ? { agent: row.instance.name, observed: asNumber(time) ?? row.session?.lastUsed ?? 0, windows }
        : [];
    });
  const latest = groupBy(
    readings.sort((a, b) => b.observed - a.observed),
    ({ agent }) => agent,
  );
  return [...latest.values()].flatMap(([{ agent, observed, windows }]) =>
    asObjects(windows).map(({ name, usedPercent, minutes, resets }) => ({
      agent,
      observed,
      name: asText(name) ?? '',
      usedPercent: asNumber(usedPercent) ?? 0,
      minutes: asNumber(minutes),
      resets: asNumber(resets),
    })),
  );
}
