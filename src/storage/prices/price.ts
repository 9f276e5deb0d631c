// What a request costs in US dollars: by the list, else by the agent's own figure, else by an earlier model's price.

import type { ModelPrice, PriceCalculation, PriceContext } from '@pydantic/genai-prices';
import type { Rates } from '../../config/config.ts';
import type { Tokens } from '../../model/event.ts';
import { isFree, nearestEarlier, spellingsOf } from '../../model/models.ts';
import { DAY, MINUTE } from '../../model/time.ts';
import type { PriceList } from './list.ts';

export interface Priceable {
  model: string | null;
  provider: string | null;
  tier: string | null;
  time: number;
  /** How many requests the tokens are the sum of. */
  count: number;
  tokens: Tokens | null;
  cacheWriteHour: number;
  /** The agent's own figure. */
  recorded: number | null;
}

export interface Cost {
  usd: number | null;
  /** True where no price is listed for this model, or for its tier. */
  isGuess: boolean;
}

export function costAt(rates: Rates, tokens: Tokens, cacheWriteHour: number): number {
  const { input, output, cacheRead = input, cacheWrite = input, cacheWriteHour: hourly = cacheWrite } = rates;
  const forAnHour = Math.min(cacheWriteHour, tokens.cacheWrite);
  const cached = tokens.cacheRead * cacheRead + (tokens.cacheWrite - forAnHour) * cacheWrite + forAnHour * hourly;
  return (tokens.input * input + tokens.output * output + cached) / 1e6;
}

/** A model as the list has it. */
interface Listing {
  id: string;
  providerId: string;
  model: PriceCalculation['model'];
  /** True when it is another model's. */
  isGuess: boolean;
}

/** Published multiples of the standard price that the list lacks. */
const TIER_FACTORS: readonly [tier: string, model: RegExp, factor: number][] = [
  ['fast', /claude-opus-4[-.][67]/, 6],
  ['fast', /claude-opus-(4[-.]8|5)(-v\d.*)?$/, 2],
  // Anthropic sells priority as a commitment, and its tokens cost the same.
  ['priority', /claude/, 1],
];
const USUAL_FACTORS: Readonly<Record<string, number>> = { fast: 2, priority: 2, flex: 0.5, batch: 0.5 };

/** A price that depends on the time of day changes on such a boundary. One that depends on the date, at midnight UTC. */
const PART_OF_DAY = 30 * MINUTE;

interface Tariff {
  price: ModelPrice;
  factor: number;
  isGuess: boolean;
}

/** The library takes 60 µs a call, which over a year of requests is longer than all the rest of indexing. */
export class Pricer {
  private readonly listings = new Map<string, Listing | null>();
  private readonly tariffs = new Map<string, Tariff>();

  constructor(private readonly list: PriceList) {}

  cost(request: Priceable): Cost {
    const { model, provider, tokens, recorded } = request;
    if (!tokens || !model) return { usd: tokens ? recorded || null : recorded, isGuess: false };
    if (isFree(model, provider)) return { usd: 0, isGuess: false };
    const listing = this.listingOf(model);
    const tariff = listing && this.tariffOf(listing, request);
    // An agent records 0 for a model that it has no price for.
    if (recorded && (tariff?.isGuess ?? true)) return { usd: recorded, isGuess: false };
    if (!tariff) return { usd: null, isGuess: false };
    const usd = costAt(ratesFor(tariff.price, tokens, request.count), tokens, request.cacheWriteHour);
    return { usd: usd * tariff.factor, isGuess: tariff.isGuess };
  }

  /** Another model's window is no guide to it. */
  windowOf(model: string): number | null {
    return this.listed(model)?.model.context_window ?? null;
  }

  private listingOf(model: string): Listing | null {
    if (!this.listings.has(model)) this.listings.set(model, this.listed(model) ?? this.relativeOf(model));
    return this.listings.get(model) ?? null;
  }

  private find(id: string, providerId: string | undefined, isGuess = false): Listing | null {
    const found = this.list.calcPrice({}, id, { providerId });
    return found && { id, providerId: found.provider.id, model: found.model, isGuess };
  }

  private listed(model: string): Listing | null {
    for (const id of spellingsOf(model)) {
      const listing =
        this.find(id, undefined) ??
        this.find(id.slice(id.lastIndexOf('/') + 1), undefined) ??
        this.find(id, id.includes('/') ? 'openrouter' : 'aws');
      if (listing) return listing;
    }
    return null;
  }

  /** The maker's own list comes first. OpenRouter's has the models of the makers that have none. */
  private relativeOf(model: string): Listing | null {
    const makers = spellingsOf(model).flatMap((modelId) => this.list.findProvider({ modelId }) ?? []);
    for (const provider of [makers[0], this.list.findProvider({ providerId: 'openrouter' })]) {
      const ids = provider?.models.map(({ id }) => id).filter((id) => !id.includes(':')) ?? [];
      const nearest = nearestEarlier(model, ids);
      if (nearest) return this.find(nearest, provider?.id, true);
    }
    return null;
  }

  private tariffOf(listing: Listing, { tier, time }: Priceable): Tariff {
    const { prices } = listing.model;
    const isByHour = Array.isArray(prices) && prices.some(({ constraint }) => constraint?.type === 'time_of_date');
    const period = Array.isArray(prices) || tier ? Math.floor(time / (isByHour ? PART_OF_DAY : DAY)) : 0;
    const key = `${listing.providerId} ${listing.id} ${listing.isGuess} ${tier} ${period}`;
    const tariff = this.tariffs.get(key) ?? this.lookUp(listing, tier, time);
    this.tariffs.set(key, tariff);
    return tariff;
  }

  private lookUp({ id, providerId, model, isGuess }: Listing, tier: string | null, time: number): Tariff {
    const priceAt = (when: number, priceContext?: PriceContext): ModelPrice =>
      this.list.calcPrice({}, id, { providerId, timestamp: new Date(when), priceContext })?.model_price ?? {};
    const variant = model.price_variants?.find(({ when }) => tier && Object.values(when).includes(tier));
    if (variant) {
      // A tier's date is only when it came into the list.
      const listedSince = variant.constraint?.type === 'start_date' ? Date.parse(variant.constraint.start_date) : 0;
      return { price: priceAt(Math.max(time, listedSince), variant.when), factor: 1, isGuess };
    }
    const published = TIER_FACTORS.find(([name, models]) => name === tier && models.test(model.id))?.[2];
    const usual = published === undefined ? USUAL_FACTORS[tier ?? ''] : undefined;
    return { price: priceAt(time), factor: published ?? usual ?? 1, isGuess: isGuess || usual !== undefined };
  }
}

/** A long prompt puts the whole of its request at dearer rates. */
function ratesFor(price: ModelPrice, tokens: Tokens, count: number): Rates {
  const prompt = (tokens.input + tokens.cacheRead + tokens.cacheWrite) / count;
  const rate = (key: string): number | undefined => {
    const listed = price[key];
    return typeof listed === 'object'
      ? (listed.tiers.findLast(({ start }) => prompt > start)?.price ?? listed.base)
      : listed;
  };
  return {
    input: rate('input_mtok') ?? 0,
    output: rate('output_mtok') ?? 0,
    cacheRead: rate('cache_read_mtok'),
    cacheWrite: rate('cache_write_mtok'),
    cacheWriteHour: rate('cache_write_1h_mtok'),
  };
}
