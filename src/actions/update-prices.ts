// Fetches the price package's current data. Nothing else in agentps asks the network for anything but a host.

import type { Provider } from '@pydantic/genai-prices';
import * as z from 'zod/mini';
import type { Workspace } from '../config/workspace.ts';
import { parseJson } from '../kit/json.ts';
import { errorMessage, Failure } from '../model/errors.ts';
import { redact } from '../model/redact.ts';
import { SECOND } from '../model/time.ts';
import { savePriceList, usualAddress } from '../storage/prices/list.ts';

const PATIENCE = 30 * SECOND;
/** The list is under 1 MiB. */
const MOST_MIB = 16;

const amount = z.number().check(z.nonnegative());
const tiered = z.looseObject({ base: amount, tiers: z.array(z.looseObject({ start: amount, price: amount })) });
const price = z.record(z.string(), z.union([amount, tiered]));
const model = z.looseObject({
  id: z.string(),
  match: z.looseObject({}),
  prices: z.union([price, z.array(z.looseObject({ prices: price }))]),
});
const PROVIDERS = z.array(z.looseObject({ id: z.string(), models: z.array(model) })).check(z.minLength(1));

async function download(address: string): Promise<string> {
  const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE) });
  if (!response.ok) throw new Error(`it answered with status ${response.status}`);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MOST_MIB * 2 ** 20) throw new Error(`it sent more than ${MOST_MIB} MiB`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export async function updatePrices({ config, places }: Workspace): Promise<{ address: string; models: number }> {
  const source = config.pricesUrl ?? usualAddress();
  const address = redact(source);
  try {
    const { data } = PROVIDERS.safeParse(parseJson(await download(source)));
    if (!data) throw new Error('what it sent is not a price list of genai-prices');
    return { address, models: await savePriceList(places, data as unknown as Provider[]) };
  } catch (error) {
    // Node's own message is only "fetch failed".
    const cause = error instanceof TypeError && error.cause ? error.cause : error;
    throw new Failure(`cannot get prices from ${address}: ${redact(errorMessage(cause))}. The old prices stay`);
  }
}
