import { readFileSync } from 'node:fs';
import { asList, asNumber, asText, asTexts, parseObject } from '../kit/json.ts';
import type { Source, Summary } from '../model/session.ts';
import { writeAtomically } from '../system/writing.ts';
import type { Instance } from './instances.ts';

/** A hash of the code, set by the bundler. Another build may read transcripts differently. */
declare const BUILD_ID: string;

/** The source's id and stamp, then the summary's fields. Positions take half the time of names to parse. */
type Entry = readonly unknown[];

function encode({ id, stamp }: Source, summary: Summary): Entry {
  const { cwd, title, model, branch, lastUsed, parent, hidden, builtOn } = summary;
  const entry = [id, stamp, cwd, title, model, branch, lastUsed, summary.id, parent, hidden, builtOn];
  return entry.slice(0, entry.findLastIndex((field) => field !== undefined) + 1);
}

function decode(entry: Entry): Summary {
  const hidden = entry[9];
  return {
    cwd: asText(entry[2]),
    title: asText(entry[3]),
    model: asText(entry[4]),
    branch: asText(entry[5]),
    lastUsed: asNumber(entry[6]),
    id: asText(entry[7]),
    parent: asText(entry[8]),
    hidden: hidden === 'archived' || hidden === 'empty' ? hidden : undefined,
    builtOn: entry[10] === undefined ? undefined : asTexts(entry[10]),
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
      const { build, dir, entries } = parseObject(readFileSync(this.path, 'utf8'));
      if (build !== BUILD_ID || dir !== instance.dir) return;
      for (const entry of asList(entries)) this.entries.set(asList(entry)[0], asList(entry));
    } catch {
      // It is rebuilt.
    }
  }

  get(source: Source): Summary | undefined {
    const entry = this.entries.get(source.id);
    return entry?.[1] === source.stamp ? decode(entry) : undefined;
  }

  set(source: Source, summary: Summary): void {
    this.entries.set(source.id, encode(source, summary));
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
      const content = { build: BUILD_ID, dir: this.instance.dir, entries: [...this.entries.values()] };
      writeAtomically(this.path, JSON.stringify(content), { durable: false });
    } catch {
      // The next run reads the transcripts again.
    }
  }
}
