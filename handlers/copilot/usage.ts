// Reads what a session's requests have used. Up to 1.0.92 at least, that is only in the sums that a run leaves as it ends.
import type { Event, Fields, Reading, Tokens } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asNumber, asObject, asText } from '../../src/kit/index.ts';

/** An AI credit costs a cent, and is recorded in billionths. */
const costOf = (nanoCredits: unknown): number | undefined => (asNumber(nanoCredits) ?? 0) / 1e11 || undefined;

function tokensOf({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }: Fields): Tokens {
  return kit.tokensFromTotalInput(inputTokens, asCount(outputTokens), cacheReadTokens, cacheWriteTokens);
}

/** A fork copies records with their ids. */
export function usageOf(record: Fields, time: number | undefined, session: string, { state }: Reading): Event[] {
  const [type, request, data] = [record.type, asText(record.id), asObject(record.data)];
  if (type === 'session.resume') state.replies = 0;
  if (type === 'assistant.message' && !data.chunkIndex) state.replies = asCount(state.replies) + 1;
  if (type === 'session.shutdown' && !state.hasUsageRecords)
    return summedUsage(asObject(data.modelMetrics), request ?? `${session} ${time}`, time, state);
  if (type === 'session.usage_record') state.hasUsageRecords = true;
  // The request that makes a compaction's summary has no record of its own.
  const counts =
    type === 'session.usage_record' ? data.usage : type === 'session.compaction_complete' && data.compactionTokensUsed;
  if (!counts || !request || !state.hasUsageRecords) return [];
  const usage = asObject(counts);
  const copy = (asObject(usage.accounting).sourceSessionId ?? session) !== session;
  const costUsd = costOf(asObject(usage.copilotUsage).totalNanoAiu);
  return [{ type: 'usage', time, request, copy, model: asText(usage.model), tokens: tokensOf(usage), costUsd }];
}

const COUNTERS = ['count', 'inputTokens', 'outputTokens', 'cacheReadTokens', 'cacheWriteTokens', 'totalNanoAiu'];

function countersOf(metrics: unknown): Fields {
  const { requests, usage, totalNanoAiu } = asObject(metrics);
  const all: Fields = { ...asObject(requests), ...asObject(usage), totalNanoAiu };
  return Object.fromEntries(COUNTERS.map((name) => [name, asNumber(all[name]) ?? 0]));
}

const counter = (sums: Fields, model: string, name: string): number => asNumber(asObject(sums[model])[name]) ?? 0;
const requestsIn = (sums: Fields): number =>
  Object.keys(sums).reduce((total, model) => total + counter(sums, model, 'count'), 0);

/**
 * 1.0.39 counts each run from nothing, and 1.0.92 goes on from the run before. No record says which version resumed.
 * Sums that go on have all grown, and have more requests than this run's replies account for.
 */
function goesOn(sums: Fields, before: Fields, replies: number): boolean {
  const hasGrown = Object.keys(before).every((model) =>
    COUNTERS.every((name) => counter(sums, model, name) >= counter(before, model, name)),
  );
  return hasGrown && Math.max(0, requestsIn(sums) - replies) >= requestsIn(before) / 2;
}

function summedUsage(metrics: Fields, id: string, time: number | undefined, state: Reading['state']): Event[] {
  const sums = Object.fromEntries(Object.entries(metrics).map(([model, one]) => [model, countersOf(one)]));
  if (Object.keys(sums).length === 0) return [];
  const before = goesOn(sums, asObject(state.sums), asCount(state.replies)) ? asObject(state.sums) : {};
  [state.sums, state.replies] = [sums, 0];
  return Object.keys(sums).flatMap((model): Event[] => {
    const added = Object.fromEntries(
      COUNTERS.map((name) => [name, counter(sums, model, name) - counter(before, model, name)]),
    );
    const [tokens, requests, costUsd] = [
      tokensOf(added),
      asCount(added.count) || undefined,
      costOf(added.totalNanoAiu),
    ];
    if (kit.countTokens(tokens) === 0) return [];
    return [{ type: 'usage', time, request: `${id} ${model}`, model, requests, tokens, costUsd }];
  });
}
