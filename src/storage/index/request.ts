// A request as the index and the ledger keep it. The ledger lasts, so this form and its key never change.

import type { Usage } from '../../model/event.ts';
import { cleanText } from '../../model/text.ts';
import type { Priceable } from '../prices/price.ts';

type Count = number | null;

export type Request = [
  key: number,
  copy: number,
  time: number | null,
  model: string | null,
  provider: string | null,
  tier: string | null,
  branch: string | null,
  count: number,
  input: Count,
  output: Count,
  cacheRead: Count,
  cacheWrite: Count,
  cacheWriteHour: number,
  recorded: number | null,
];

export function requestOf(usage: Usage, handler: string): Request {
  const { request, copy, time, model, provider, tier, branch, requests, tokens, cacheWriteHour, costUsd } = usage;
  const { input = null, output = null, cacheRead = null, cacheWrite = null } = tokens ?? {};
  return [
    hashOf(`${handler} ${request}`),
    Number(copy === true),
    time ?? null,
    // An ARN has an account's number in it.
    cleanName(model?.replace(/^arn:.*\//, '')),
    cleanName(provider),
    cleanName(tier),
    cleanName(branch),
    Math.max(1, Math.round(requests ?? 1)),
    input,
    output,
    cacheRead,
    cacheWrite,
    cacheWriteHour ?? 0,
    costUsd ?? null,
  ];
}

/** The same few names come with every request, and redacting one is slow. */
const cleanNames = new Map<string, string>();

function cleanName(name: string | undefined): string | null {
  if (!name) return null;
  if (!cleanNames.has(name)) cleanNames.set(name, cleanText(name));
  return cleanNames.get(name) ?? null;
}

export function priceableOf(request: Request): Priceable {
  const { 2: time, 3: model, 4: provider, 5: tier, 7: count, 8: input, 12: cacheWriteHour, 13: recorded } = request;
  const tokens =
    input === null
      ? null
      : { input, output: request[9] ?? 0, cacheRead: request[10] ?? 0, cacheWrite: request[11] ?? 0 };
  return { model, provider, tier, time: time ?? Date.now(), count, tokens, cacheWriteHour, recorded };
}

export const withoutBranch = (request: Request): Request => request.with(6, null) as Request;

/** 53 bits: among a million requests, two are taken for one in about one history in 18,000. */
export function hashOf(text: string): number {
  let [high, low] = [0x811c9dc5, 0x2545f491];
  for (let at = 0; at < text.length; at++) {
    high = Math.imul(high ^ text.charCodeAt(at), 0x9e3779b1);
    low = Math.imul(low ^ text.charCodeAt(at), 0x85ebca6b);
    high ^= high >>> 15;
    low ^= low >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
