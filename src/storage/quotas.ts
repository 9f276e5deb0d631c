// The latest reading of each agent's quotas. It is kept apart from the index, so that it outlasts its session.

import type { Places } from '../config/places.ts';
import { namesIn, readOptionalObject } from '../kit/files.ts';
import { asNumber, asObjects, asText, type Fields } from '../kit/json.ts';
import { groupBy } from '../model/collections.ts';
import type { QuotaWindow } from '../model/event.ts';
import { cleanText, quickHash } from '../model/text.ts';
import { writeAtomically } from '../platform/writing.ts';

export interface QuotaReading {
  /** The key of the agent's store. */
  store: string;
  /** Null for the account's main allowance. */
  quota: string | null;
  /** Which session told `statusline` this. */
  session?: string;
  observed: number;
  windows: QuotaWindow[];
}

const folderIn = ({ state }: Places): string => `${state}/quotas`;

export function windowsIn({ windows }: Fields): QuotaWindow[] {
  return asObjects(windows).map(({ name, usedPercent, minutes, resets }) => ({
    name: cleanText(asText(name) ?? ''),
    usedPercent: asNumber(usedPercent) ?? 0,
    minutes: asNumber(minutes),
    resets: asNumber(resets),
  }));
}

function readingAt(path: string): QuotaReading {
  const fields = readOptionalObject(path);
  const [store = '', quota = null] = [asText(fields.store), asText(fields.quota)];
  return {
    store,
    quota,
    session: asText(fields.session),
    observed: asNumber(fields.observed) ?? 0,
    windows: windowsIn(fields),
  };
}

export function notedQuotas(places: Places): QuotaReading[] {
  const names = namesIn(folderIn(places)).filter((name) => name.endsWith('.json'));
  return names.map((name) => readingAt(`${folderIn(places)}/${name}`));
}

/** A transcript's reading gives way to a later one that is noted, unless that came from a wrong clock. */
export function noteQuota(places: Places, reading: QuotaReading): void {
  const path = `${folderIn(places)}/${quickHash(`${reading.store}${reading.quota}`).toString(16)}.json`;
  const { observed } = readingAt(path);
  if (!reading.session && observed >= reading.observed && observed <= Date.now()) return;
  try {
    writeAtomically(path, JSON.stringify(reading), { durable: false });
  } catch {
    // The reading is then known only while its session is there.
  }
}

export function latestOfEach(readings: QuotaReading[]): QuotaReading[] {
  readings.sort((a, b) => b.observed - a.observed);
  return Array.from(groupBy(readings, ({ store, quota }) => `${store}${quota}`).values(), ([latest]) => latest);
}
