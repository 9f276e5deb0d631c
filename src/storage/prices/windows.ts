// Each model's context window, from the price list. The answers are cached, since that list is slow to load.

import type { Places } from '../../config/places.ts';
import { readOptionalObject } from '../../kit/files.ts';
import { asList, asNumber, asText } from '../../kit/json.ts';
import { writeAtomically } from '../../platform/writing.ts';
import { loadPriceList, priceEdition } from './list.ts';

export async function listedWindows(
  places: Places,
  models: ReadonlySet<string>,
): Promise<Map<string | null, number | null>> {
  if (models.size === 0) return new Map();
  const [path, edition] = [`${places.cache}/context-windows.json`, priceEdition(places)];
  const stored = readOptionalObject(path);
  const entries = stored.edition === edition ? asList(stored.windows).map(asList) : [];
  const windows = new Map(entries.map(([model, window]) => [asText(model) ?? null, asNumber(window) ?? null]));
  const missing = [...models].filter((model) => !windows.has(model));
  if (missing.length === 0) return windows;

  const pricer = new (await import('./price.ts')).Pricer(await loadPriceList(places));
  for (const model of missing) windows.set(model, pricer.windowOf(model));
  try {
    writeAtomically(path, JSON.stringify({ edition, windows: [...windows] }), { durable: false });
  } catch {
    // The next run asks the list again.
  }
  return windows;
}
