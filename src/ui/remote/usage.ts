// Reading and merging what hosts have spent.

import type { Host } from '../../config/config.ts';
import { sum, unique } from '../../model/collections.ts';
import { addTokens, noTokens } from '../../model/event.ts';
import { SECOND } from '../../model/time.ts';
import type { Quota, Total, UsageRow } from '../../queries/usage.ts';
import type { JsonObject } from '../../view/json.ts';
import { bareRow } from './rows.ts';
import { count, listOf, nullable, number, type Reader, record, seconds, text } from './shapes.ts';

/** `json` is as the host gave it, with the host's name. */
export type From<T> = T & { host: string; json: JsonObject };

const readSpent = record({
  key: nullable(text),
  tokens: nullable(record({ input: number, output: number, cache_read: number, cache_write: number })),
  cost_usd: nullable(number),
  unpriced_models: listOf(text),
  requests: count,
});

export function usageReader(host: Host): Reader<From<UsageRow>[]> {
  const read = record({ rows: listOf(readSpent) });
  return (value) =>
    read(value).rows.map((fields) => {
      const { key, tokens, cost_usd: cost, unpriced_models: unpricedModels, requests, title = null } = fields;
      return {
        ...{ key, cost, unpricedModels, requests, host: host.name, json: { ...fields, host: host.name } },
        tokens: tokens && { ...tokens, cacheRead: tokens.cache_read, cacheWrite: tokens.cache_write },
        row: { ...bareRow(host, ''), title: nullable(text)(title) },
      };
    });
}

export function addUp(totals: readonly Total[]): Total {
  const areAllUnknown = (key: 'tokens' | 'cost'): boolean =>
    totals.length > 0 && totals.every((total) => total[key] === null);
  return {
    requests: sum(totals, ({ requests }) => requests),
    tokens: areAllUnknown('tokens') ? null : totals.flatMap(({ tokens }) => tokens ?? []).reduce(addTokens, noTokens()),
    cost: areAllUnknown('cost') ? null : sum(totals, ({ cost }) => cost ?? 0),
    unpricedModels: unique(totals.flatMap(({ unpricedModels }) => unpricedModels)).sort(),
  };
}

const readQuota = record({
  agent: text,
  window: text,
  used_percent: number,
  window_minutes: nullable(number),
  resets_at: nullable(seconds),
  observed_at: seconds,
});

export function quotasReader({ name: host }: Host): Reader<From<Quota>[]> {
  return listOf((value) => {
    const fields = readQuota(value);
    return {
      host,
      json: { ...fields, host },
      agent: fields.agent,
      name: fields.window,
      usedPercent: fields.used_percent,
      minutes: fields.window_minutes ?? undefined,
      resets: fields.resets_at === null ? undefined : fields.resets_at * SECOND,
      observed: fields.observed_at * SECOND,
    };
  });
}
