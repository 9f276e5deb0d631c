// The price list: the one that ships in genai-prices, under whatever `usage --update-prices` has fetched since.

import type { Provider } from '@pydantic/genai-prices';
import type { Places } from '../../config/places.ts';
import { readOptional, readOptionalObject } from '../../kit/files.ts';
import { asObjects } from '../../kit/json.ts';
import { lazy, sum } from '../../model/collections.ts';
import { quickHash } from '../../model/text.ts';
import { writeAtomically } from '../../platform/writing.ts';

/** Of the package, set by the bundler. */
declare const PRICES_VERSION: string;

export type PriceList = typeof import('@pydantic/genai-prices');

const library = (): PriceList => require('@pydantic/genai-prices');
const shipped = lazy(async () => (await library().waitForUpdate()) ?? []);

/** What was fetched for an earlier package is older than what ships now, so each package has a file of its own. */
const fetchedFile = ({ state }: Places): string => `${state}/prices-${PRICES_VERSION}.json`;
const editionFile = (places: Places): string => `${fetchedFile(places)}.edition`;

/** Changes whenever a price might. It is known without loading the list, which takes 80 ms. */
export const priceEdition = (places: Places): string => `${PRICES_VERSION} ${readOptional(editionFile(places))}`;

export const usualAddress = (): string => library().REMOTE_DATA_JSON_URL;

/** Throws if the library cannot use these providers. A model that they no longer list keeps its price. */
async function activate(fetched: readonly Provider[]): Promise<void> {
  const older = await shipped();
  const isIn = (list: readonly { id: string }[]) => (item: { id: string }) => list.some(({ id }) => id === item.id);
  const merged = fetched.map((provider) => {
    const known = older.find(({ id }) => id === provider.id);
    const dropped = known?.models.filter((model) => !isIn(provider.models)(model)) ?? [];
    return { ...known, ...provider, models: [...provider.models, ...dropped] };
  });
  const all = [...merged, ...older.filter((provider) => !isIn(fetched)(provider))];
  library().updatePrices(({ setProviderData }) => setProviderData(all));
}

let active: Provider[] = [];

export async function loadPriceList(places: Places): Promise<PriceList> {
  const fetched = asObjects(readOptionalObject(fetchedFile(places)).providers) as unknown as Provider[];
  if (fetched.length + active.length > 0) await activate(fetched).catch(() => activate([]));
  active = fetched;
  return library();
}

/** Resolves to how many models it has. Throws, and keeps the list as it was, if the library cannot use it. */
export async function savePriceList(places: Places, providers: Provider[]): Promise<number> {
  active = providers;
  await activate(providers);
  for (const provider of providers)
    for (const model of provider.models)
      library().calcPrice({ input_tokens: 1 }, model.id, { providerId: provider.id });
  const text = JSON.stringify({ providers });
  writeAtomically(fetchedFile(places), text, { durable: true });
  writeAtomically(editionFile(places), String(quickHash(text)), { durable: false });
  return sum(providers, ({ models }) => models.length);
}
