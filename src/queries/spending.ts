// What was spent, from the index's totals and the user's own prices.

import type { Rates } from '../config/config.ts';
import type { Row } from '../inventory/row.ts';
import { groupBy, lazy, memoEach } from '../model/collections.ts';
import { addTokens, countTokens, noTokens, type Tokens, type Total } from '../model/event.ts';
import { spellingsOf } from '../model/models.ts';
import { withoutProvider } from '../model/session.ts';
import { sumsWhere } from '../storage/index/schema.ts';
import { costAt } from '../storage/prices/price.ts';
import type { Index } from './indexed.ts';

/** Some requests of one session to one model, all within a quarter of an hour. */
export interface Spending {
  row: Row;
  /** True where only the ledger has them. */
  isDeleted: boolean;
  model: string | null;
  branch: string | null;
  time: number;
  requests: number;
  tokens: Tokens | null;
  cost: number | null;
  isGuess: boolean;
}

export interface Period {
  since?: number;
  olderThan?: number;
}

type Count = number | null;
type Sums = [
  transcript: number,
  model: string | null,
  first: number | null,
  last: number | null,
  requests: number,
  input: Count,
  output: Count,
  cacheRead: Count,
  cacheWrite: Count,
  cacheWriteHour: Count,
  cost: number | null,
  guess: number,
  tier: string | null,
  branch: string | null,
];

export interface SpendingRequest {
  isSelected(row: Row): boolean;
  period?: Period;
  withDeleted?: boolean;
}

/** The user's own prices override all others. One for the standard tier is only a guess for another. */
function ownPrice(
  prices: ReadonlyMap<string, Rates>,
  model: string,
  tier: string | null,
): { rates: Rates; isGuess: boolean } | undefined {
  const names = [withoutProvider(model), ...spellingsOf(model)];
  const [forTier, standard] = [`:${tier}`, ''].map((end) => names.map((name) => prices.get(name + end)).find(Boolean));
  const rates = forTier ?? standard;
  return rates && { rates, isGuess: tier !== null && !forTier };
}

const totalsSince = ({ database }: Index, since: number): Sums[] =>
  database.prepare<[number], Sums>('SELECT * FROM totals WHERE ifnull(last >= ?, 1)').raw().all(since);
/** A server asks many questions of one index. */
const allTotals = memoEach((index: Index) => totalsSince(index, -Infinity));

export function spendingOf(index: Index, { isSelected, period = {}, withDeleted }: SpendingRequest): Spending[] {
  const { database, owners, prices } = index;
  const { since = -Infinity, olderThan = Infinity } = period;
  const spending: Spending[] = [];
  const add = (row: Row, time: number, sums: Sums): void => {
    // Taking the array apart by position would go through an iterator, which is slow over thousands of rows.
    const { 1: model, 4: requests, 5: input, 6: output, 7: cacheRead, 8: cacheWrite, 12: tier } = sums;
    const tokens =
      input === null ? null : { input, output: output ?? 0, cacheRead: cacheRead ?? 0, cacheWrite: cacheWrite ?? 0 };
    const own = prices.size > 0 && model && tokens ? ownPrice(prices, model, tier) : undefined;
    spending.push({
      row,
      isDeleted: !owners.has(sums[0]),
      model: withoutProvider(model ?? undefined),
      branch: sums[13] ?? row.session?.branch ?? row.branch,
      time,
      requests,
      tokens,
      cost: own && tokens ? costAt(own.rates, tokens, sums[9] ?? 0) : sums[10],
      isGuess: own?.isGuess ?? sums[11] === 1,
    });
  };

  const cutThrough = new Map<number, Row>();
  const isCut = ({ 2: first, 3: last }: Sums): boolean =>
    first !== null && last !== null && [since, olderThan].some((edge) => first < edge && edge <= last);
  const all = since === -Infinity ? allTotals(index) : totalsSince(index, since);
  const rowOf = (transcript: number): Row | undefined =>
    owners.get(transcript) ?? (withDeleted ? index.deleted().get(transcript) : undefined);
  for (const sums of period.since === undefined && period.olderThan === undefined ? [] : all.filter(isCut)) {
    const row = rowOf(sums[0]);
    if (row && isSelected(row)) cutThrough.set(sums[0], row);
  }
  for (const sums of all) {
    const row = rowOf(sums[0]);
    if (!row || !isSelected(row) || (sums[2] !== null && cutThrough.has(sums[0]))) continue;
    // A request with no time of its own counts at its session's last use.
    const time = sums[2] ?? row.session?.lastUsed ?? 0;
    if (time >= since && time < olderThan) add(row, time, sums);
  }
  // Where the period ends within a quarter of an hour, that transcript is summed afresh.
  const within = lazy(() => database.prepare<number[], Sums>(sumsWhere('transcript = ? AND time >= ? AND time < ?')));
  for (const [transcript, row] of cutThrough)
    for (const sums of within().raw().all(transcript, since, olderThan)) add(row, sums[2] ?? 0, sums);
  return spending;
}

/** A session that has no request on record is left out, since its agent may simply not count them. */
export function spentByRow(index: Index, rows: readonly Row[]): Map<Row, Total> {
  const selected = new Set(rows);
  const byRow = groupBy(spendingOf(index, { isSelected: (row) => selected.has(row) }), ({ row }) => row);
  return new Map(Array.from(byRow, ([row, spending]) => [row, totalOf(spending)]));
}

export function totalOf(spending: readonly Spending[]): Total {
  const total: Total = {
    requests: 0,
    tokens: spending.length === 0 ? noTokens() : null,
    cost: null,
    unpricedModels: [],
    estimatedModels: [],
  };
  for (const { requests, tokens, cost, model, isGuess } of spending) {
    total.requests += requests;
    if (tokens) total.tokens = addTokens(total.tokens ?? noTokens(), tokens);
    if (cost !== null) total.cost = (total.cost ?? 0) + cost;
    const doubtful = cost === null ? total.unpricedModels : isGuess ? total.estimatedModels : null;
    if (doubtful && tokens && countTokens(tokens) > 0 && !doubtful.includes(model ?? 'unknown'))
      doubtful.push(model ?? 'unknown');
  }
  if (total.unpricedModels.length === 0) total.cost ??= 0;
  total.unpricedModels.sort();
  total.estimatedModels.sort();
  return total;
}
