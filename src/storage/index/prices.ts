// Estimated costs in US dollars, from the price list that ships in genai-prices. Nothing is fetched.

import type { ModelPrice, PriceCalculation } from '@pydantic/genai-prices';
import type { Rates } from '../../config/config.ts';
import type { Tokens } from '../../model/event.ts';
import { withoutProvider } from '../../model/session.ts';
import { DAY, MINUTE } from '../../model/time.ts';

/** A price that depends on the time of day changes on such a boundary. One that depends on the date, at midnight UTC. */
const PART_OF_DAY = 30 * MINUTE;

export function costAt(rates: Rates, tokens: Tokens, cacheWriteHour: number): number {
  const { input, output, cacheRead = input, cacheWrite = input, cacheWriteHour: hourly = cacheWrite } = rates;
  const forAnHour = Math.min(cacheWriteHour, tokens.cacheWrite);
  const cached = tokens.cacheRead * cacheRead + (tokens.cacheWrite - forAnHour) * cacheWrite + forAnHour * hourly;
  return (tokens.input * input + tokens.output * output + cached) / 1e6;
}

function lookUp(model: string, time: number): PriceCalculation | null {
  const { calcPrice }: typeof import('@pydantic/genai-prices') = require('@pydantic/genai-prices');
  const find = (name: string, providerId?: string): PriceCalculation | null =>
    calcPrice({}, name, { timestamp: new Date(time), providerId });
  return (
    find(model) ?? find(withoutProvider(model) ?? model) ?? find(model, model.includes('/') ? 'openrouter' : 'aws')
  );
}

// The library takes 60 µs a call, which over a year of requests is longer than all the rest of indexing.
const listings = new Map<string, PriceCalculation | null>();

function listedPrice(model: string, time: number): ModelPrice | undefined {
  const remembered = (key: string): PriceCalculation | null => {
    if (!listings.has(key)) listings.set(key, lookUp(model, time));
    return listings.get(key) ?? null;
  };
  const listing = remembered(model);
  const prices = listing?.model.prices;
  if (!Array.isArray(prices)) return listing?.model_price;
  const period = prices.every(({ constraint }) => !constraint || constraint.type === 'start_date') ? DAY : PART_OF_DAY;
  return remembered(`${model} ${Math.floor(time / period)}`)?.model_price;
}

/** Null for a model that the list lacks. A long prompt puts the whole of its request in a dearer tier. */
export function priceRequest(model: string, time: number, tokens: Tokens, cacheWriteHour: number): number | null {
  const price = listedPrice(model, time);
  if (!price) return null;
  const prompt = tokens.input + tokens.cacheRead + tokens.cacheWrite;
  const rate = (key: string): number | undefined => {
    const listed = price[key];
    return typeof listed === 'object'
      ? (listed.tiers.findLast(({ start }) => prompt > start)?.price ?? listed.base)
      : listed;
  };
  const rates = {
    input: rate('input_mtok') ?? 0,
    output: rate('output_mtok') ?? 0,
    cacheRead: rate('cache_read_mtok'),
    cacheWrite: rate('cache_write_mtok'),
    cacheWriteHour: rate('cache_write_1h_mtok'),
  };
  return costAt(rates, tokens, cacheWriteHour);
}
