import { readFileSync } from 'node:fs';
import { asList, asNumber, asText, asTexts, parseObject } from '../kit/json.ts';
import type { Source, Summary } from '../model/session.ts';
import { writeAtomically } from '../system/writing.ts';
import type { Instance } from './instances.ts';

/** A hash of the code, set by the bundler. Another build may read transcripts differently. */
declare const BUILD_ID: string;

type Entry = Summary & { stamp: string };

/**
 * An entry is stored as a list, and the texts that many sessions share as places in one table. That is much quicker
 * to parse than plain objects.
 */
function encode(entries: ReadonlyMap<unknown, Entry>): { shared: string[]; entries: unknown[][] } {
  const places = new Map<string, number>();
  const placeOf = (text = ''): number | undefined => places.get(text) ?? places.set(text, places.size).get(text);
  const lists = Array.from(
    entries,
    ([key, { stamp, cwd, title, model, branch, lastUsed, id, parent, hidden, builtOn }]) => {
      const list = [
        key,
        stamp,
        placeOf(cwd),
        title,
        placeOf(model),
        placeOf(branch),
        lastUsed,
        id,
        parent,
        hidden,
        builtOn,
      ];
      return list.slice(0, list.findLastIndex((field) => field !== undefined) + 1);
    },
  );
  return { shared: [...places.keys()], entries: lists };
}

function decode(list: readonly unknown[], shared: readonly (string | undefined)[]): Entry {
  const hidden = list[9];
  return {
    stamp: String(list[1]),
    cwd: shared[Number(list[2])],
    title: asText(list[3]),
    model: shared[Number(list[4])],
    branch: shared[Number(list[5])],
    lastUsed: asNumber(list[6]),
    id: asText(list[7]),
    parent: asText(list[8]),
    hidden: hidden === 'archived' || hidden === 'empty' ? hidden : undefined,
    builtOn: list[10] === undefined ? undefined : asTexts(list[10]),
  };
}

/** The summaries of one store. Any trouble with the file costs speed, and nothing else. */
export class SummaryCache {
  private readonly path: string;
  private readonly entries = new Map<unknown, Entry>();
  private changed = false;

  constructor(
    cacheDir: string,
    private readonly instance: Instance,
  ) {
    const tag = Buffer.from(instance.dir).reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193) >>> 0, 0x811c9dc5);
    this.path = `${cacheDir}/summaries/${instance.handler.name}-${tag.toString(16)}.json`;
    try {
      const { build, dir, shared, entries } = parseObject(readFileSync(this.path, 'utf8'));
      if (build !== BUILD_ID || dir !== instance.dir) return;
      const texts = asList(shared).map(asText);
      for (const list of asList(entries).map(asList)) this.entries.set(list[0], decode(list, texts));
    } catch {
      // It is rebuilt.
    }
  }

  get(source: Source): Summary | undefined {
    const entry = this.entries.get(source.id);
    return entry?.stamp === source.stamp ? entry : undefined;
  }

  set(source: Source, summary: Summary): void {
    this.entries.set(source.id, { stamp: source.stamp, ...summary });
    this.changed = true;
  }

  /** Drops the sessions that are no longer in the store. */
  keepOnly(sources: readonly Source[]): void {
    if (this.entries.size === sources.length && !this.changed) return;
    const ids = new Set<unknown>(sources.map(({ id }) => id));
    for (const id of this.entries.keys()) if (!ids.has(id)) this.changed = this.entries.delete(id);
  }

  save(): void {
    if (!this.changed) return;
    try {
      const content = { build: BUILD_ID, dir: this.instance.dir, ...encode(this.entries) };
      writeAtomically(this.path, JSON.stringify(content), { durable: false });
    } catch {
      // The next run reads the transcripts again.
    }
  }
}
