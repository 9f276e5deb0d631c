// Caches the summaries of a store's sessions, so that a listing opens no transcript that has not changed.
import { readFileSync, rmSync } from 'node:fs';
import type { Instance } from '../config/instances.ts';
import { asList, asNumber, asText, asTexts, parseObject } from '../kit/json.ts';
import { ORIGINS } from '../model/event.ts';
import { type Source, type Summary, TURN_ENDS } from '../model/session.ts';
import { quickHash } from '../model/text.ts';
import { writeAtomically } from '../platform/writing.ts';

/** A hash of the code, set by the bundler. Another build may read transcripts differently. */
declare const BUILD_ID: string;

/**
 * A source's id, its stamp and its summary, with the texts that many sessions share as places in one table. That is
 * much quicker to parse than plain objects, and is decoded only when it is asked for.
 */
type Entry = readonly unknown[];

/** The fields that end an entry, in order. Most sessions have none of them. */
type RareFields = ['id', 'parent', 'hidden', 'builtOn', 'lastCwd', 'repo', 'forkedFrom', 'turnEnded', 'foreign'];
type UsualField = 'cwd' | 'title' | 'model' | 'branch' | 'lastUsed' | 'lastTurn' | 'origin';
type StoredField = UsualField | 'contextTokens' | 'contextWindow' | RareFields[number];
type ValuesOf<Fields extends (keyof Summary)[]> = { [At in keyof Fields]: Summary[Fields[At]] };

/** When `Summary` gains a field, `decode` does not compile until it is named above, nor `encode` until it stores it. */
type StoredSummary = { [Field in keyof Required<Summary>]: Field extends StoredField ? Summary[Field] : never };

class SharedTexts {
  all: (string | undefined)[] = [];
  private readonly places = new Map<string | undefined, number>();

  placeOf(text: string | undefined): number {
    const place = this.places.get(text) ?? this.all.push(text) - 1;
    this.places.set(text, place);
    return place;
  }
}

function encode(key: unknown, stamp: unknown, summary: Summary, texts: SharedTexts): Entry {
  const { cwd, title, model, branch, lastUsed, id, parent, hidden, builtOn, lastCwd, repo, forkedFrom } = summary;
  const lastTurn = summary.lastTurn ? TURN_ENDS.indexOf(summary.lastTurn) : -1;
  const usual = [
    key,
    stamp,
    texts.placeOf(cwd),
    title,
    texts.placeOf(model),
    texts.placeOf(branch),
    lastUsed,
    lastTurn,
    summary.origin ? ORIGINS.indexOf(summary.origin) : -1,
    summary.contextTokens,
    summary.contextWindow,
  ];
  const { turnEnded, foreign } = summary;
  const rare: ValuesOf<RareFields> = [id, parent, hidden, builtOn, lastCwd, repo, forkedFrom, turnEnded, foreign];
  return rare.some(Boolean) ? [...usual, ...rare] : usual;
}

function decode(entry: Entry, { all }: SharedTexts): StoredSummary {
  const hidden = entry[13];
  return {
    cwd: all[Number(entry[2])],
    title: asText(entry[3]),
    model: all[Number(entry[4])],
    branch: all[Number(entry[5])],
    lastUsed: asNumber(entry[6]),
    lastTurn: TURN_ENDS[Number(entry[7])],
    origin: ORIGINS[Number(entry[8])],
    contextTokens: asNumber(entry[9]),
    contextWindow: asNumber(entry[10]),
    id: asText(entry[11]),
    parent: asText(entry[12]),
    hidden: hidden === 'archived' || hidden === 'empty' ? hidden : undefined,
    builtOn: entry[14] ? asTexts(entry[14]) : undefined,
    lastCwd: asText(entry[15]),
    repo: asText(entry[16]),
    forkedFrom: asText(entry[17]),
    turnEnded: asNumber(entry[18]),
    foreign: entry[19] === true,
  };
}

/**
 * The summaries of one store: of all its sessions, or in a small file of those that are running. Any trouble with a
 * file costs speed, and nothing else.
 */
export class SummaryCache {
  private readonly path: string;
  private readonly pathOfRunning: string;
  private readonly entries = new Map<unknown, Entry>();
  private readonly texts = new SharedTexts();
  private changed = false;
  private hasDropped = false;

  constructor(
    cacheDir: string,
    private readonly instance: Instance,
    of: 'all' | 'running',
  ) {
    const name = `${cacheDir}/summaries/${instance.handler.name}-${quickHash(instance.dir).toString(16)}`;
    this.pathOfRunning = `${name}-running.json`;
    this.path = of === 'all' ? `${name}.json` : this.pathOfRunning;
    try {
      const { build, dir, shared, entries } = parseObject(readFileSync(this.path, 'utf8'));
      if (build !== BUILD_ID || dir !== instance.dir) return;
      this.texts.all = asList(shared).map(asText);
      for (const entry of asList(entries).map(asList)) this.entries.set(entry[0], entry);
    } catch {
      // It is rebuilt.
    }
  }

  get(source: Source): Summary | undefined {
    const entry = this.entries.get(source.id);
    return entry?.[1] === source.stamp ? decode(entry, this.texts) : undefined;
  }

  set(source: Source, summary: Summary): void {
    this.entries.set(source.id, encode(source.id, source.stamp, summary, this.texts));
    this.changed = true;
  }

  /** Drops the sessions that are no longer in the store. */
  keepOnly(sources: readonly Source[]): void {
    if (this.entries.size === sources.length && !this.changed) return;
    const ids = new Set<unknown>(sources.map(({ id }) => id));
    for (const id of this.entries.keys()) if (!ids.has(id)) this.hasDropped = this.entries.delete(id);
  }

  save(): void {
    if (!this.changed && !this.hasDropped) return;
    try {
      // The title of a deleted session must not stay behind there.
      if (this.hasDropped) rmSync(this.pathOfRunning, { force: true });
      // With a new table, the texts of deleted sessions go too.
      const texts = new SharedTexts();
      const entries = Array.from(this.entries, ([id, entry]) => encode(id, entry[1], decode(entry, this.texts), texts));
      const content = { build: BUILD_ID, dir: this.instance.dir, shared: texts.all, entries };
      writeAtomically(this.path, JSON.stringify(content), { durable: false });
    } catch {
      // The next run reads the transcripts again.
    }
  }
}
