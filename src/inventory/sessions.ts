// From a store to its sessions: discover, summarise what the cache lacks, and fold sub-agents into their parents.

import { existsSync, statSync } from 'node:fs';
import { type Instance, storeOf } from '../config/instances.ts';
import type { Store, Wanted } from '../kit/handler.ts';
import type { Problem } from '../model/errors.ts';
import { ORIGINS } from '../model/event.ts';
import { redact } from '../model/redact.ts';
import { type Session, type Source, type Summary, withoutProvider } from '../model/session.ts';
import { toLabel, toTitle } from '../model/text.ts';
import { debugCost } from '../platform/debug.ts';
import { SummaryCache } from '../storage/summaries.ts';

/** A part of a store. A handler need not apply `id` exactly, so more may be read than was asked for. */
export interface Part {
  id?: Wanted;
  writtenSince?: number;
  /** With that, so many of the latest are read however old they are, and so are those with these ids. */
  orLatest?: number;
  orIds?: readonly string[];
  /** True when `id` accepts the running sessions, and no others. */
  isRunning?: boolean;
}

/** Up to this many transcripts are read in less time than a large cache. */
const FEW = 8;
/** And this many in less time than it takes to keep a small one. */
const FEW_RUNNING = 2;

export function exactly(ids: readonly string[]): Wanted {
  const accepted = new Set(ids);
  return Object.assign((id: string) => accepted.has(id), { only: ids });
}

export async function readSessions(
  instance: Instance,
  cacheDir: string,
  problems: Problem[],
  part?: Part,
): Promise<Session[]> {
  const [store, began] = [storeOf(instance, problems), process.uptime()];
  let summarised = 0;
  const problemsBefore = problems.length;
  const discovered = await discover(instance, store, part?.id ?? (() => true));
  if (!discovered) return [];
  const sources = part?.writtenSince === undefined ? discovered : writtenLately(discovered, part);
  const cache = cacheFor(instance, cacheDir, sources.length, part);

  const sessions: Session[] = [];
  for (const source of sources) {
    let summary = cache?.get(source);
    if (!summary) {
      summarised++;
      try {
        summary = cleaned(await instance.handler.summarise(source, store));
      } catch (error) {
        store.unreadable(source.path, error);
        continue;
      }
      // A directory has to stay as it is, so one with a secret in its name is read again each time.
      if ([summary.cwd, summary.lastCwd, summary.repo].every((path) => !path || redact(path) === path))
        cache?.set(source, summary);
    }
    if (!summary.foreign) sessions.push(toSession(source, summary));
  }
  const isAllOfCache = !part || part.isRunning;
  if (isAllOfCache && !problems.slice(problemsBefore).some(({ incomplete }) => incomplete)) cache?.keepOnly(sources);
  cache?.save();
  debugCost(`${instance.name}: found ${sources.length} in ${instance.dir}, and opened ${summarised}`, began);
  return foldSubagents(sessions);
}

function writtenLately(sources: Source[], { writtenSince = 0, orLatest = 0, orIds = [] }: Part): Source[] {
  if (orLatest > 0) sources.sort((a, b) => b.modified - a.modified);
  return sources.filter(({ id, modified }, at) => modified >= writtenSince || at < orLatest || orIds.includes(id));
}

function cacheFor(instance: Instance, cacheDir: string, count: number, part: Part | undefined): SummaryCache | null {
  // A status bar alone leaves no cache behind.
  if (part?.isRunning)
    return count > FEW_RUNNING && existsSync(cacheDir) ? new SummaryCache(cacheDir, instance, 'running') : null;
  const isFew = part && count <= Math.max(FEW, part.id?.only?.length ?? 0);
  return isFew ? null : new SummaryCache(cacheDir, instance, 'all');
}

/** Linux opens no longer path. */
const LONGEST_PATH = 4096;

function cleaned(summary: Summary): Summary {
  const { title, model, branch, cwd, lastCwd, repo, forkedFrom } = summary;
  const asPath = (path: string | undefined): string | undefined =>
    path && path.length > LONGEST_PATH ? undefined : path;
  return {
    ...summary,
    title: title && toTitle(title),
    model: toLabel(model),
    branch: toLabel(branch),
    origin: ORIGINS.find((origin) => origin === summary.origin),
    forkedFrom: toLabel(forkedFrom),
    cwd: asPath(cwd),
    lastCwd: asPath(lastCwd),
    repo: asPath(repo),
  };
}

/** Null where there is no store, which is all that an agent that is not installed costs. */
async function discover(instance: Instance, store: Store, wanted: Wanted): Promise<Source[] | null> {
  try {
    const stats = statSync(store.dir, { throwIfNoEntry: false });
    if (stats && !stats.isDirectory()) throw new Error('not a directory');
    const isThere = stats || instance.handler.otherDirs?.(store).some((dir) => existsSync(dir));
    return isThere ? await instance.handler.discover(store, wanted) : null;
  } catch (error) {
    store.unreadable(store.dir, error);
    return null;
  }
}

const NOTHING_KNOWN: Summary = {};
const NO_BASES: readonly string[] = [];

function toSession(source: Source, summary: Summary): Session {
  const { known = NOTHING_KNOWN } = source;
  const lastUsed = known.lastUsed ?? summary.lastUsed ?? source.modified;
  return {
    id: summary.id ?? source.id,
    source,
    cwd: known.cwd ?? summary.cwd ?? null,
    lastCwd: known.lastCwd ?? summary.lastCwd ?? null,
    repo: known.repo ?? summary.repo ?? null,
    title: (known.title && toTitle(known.title)) || summary.title || null,
    model: withoutProvider(known.model ?? summary.model),
    branch: known.branch ?? summary.branch ?? null,
    origin: known.origin ?? summary.origin ?? null,
    contextTokens: known.contextTokens ?? summary.contextTokens ?? null,
    contextWindow: known.contextWindow ?? summary.contextWindow ?? null,
    lastUsed,
    lastTurn: known.lastTurn ?? summary.lastTurn ?? null,
    turnEnded: known.turnEnded ?? summary.turnEnded ?? lastUsed,
    parent: known.parent ?? summary.parent ?? null,
    forkedFrom: known.forkedFrom ?? summary.forkedFrom ?? null,
    hidden: known.hidden ?? summary.hidden ?? null,
    builtOn: summary.builtOn ?? NO_BASES,
    subagents: [],
  };
}

/** A sub-agent whose parent is gone stays in the list, with its `parent` set, and is never a row. */
function foldSubagents(sessions: Session[]): Session[] {
  const subagents = sessions.filter(({ parent }) => parent !== null);
  if (subagents.length === 0) return sessions;
  const byId = new Map(sessions.map((session) => [session.id, session]));
  const lineageOf = (session: Session): Session[] => {
    const lineage = new Set([session]);
    for (const { parent } of lineage) lineage.add(byId.get(parent ?? '') ?? session);
    return [...lineage];
  };
  const folded = new Set<Session>();
  for (const lineage of subagents.map(lineageOf).sort((a, b) => a.length - b.length)) {
    const [subagent, root] = [lineage[0], lineage.at(-1)];
    if (!subagent || !root || root === subagent || folded.has(root)) continue;
    root.subagents.push(subagent);
    folded.add(subagent);
  }
  return sessions.filter((session) => !folded.has(session));
}
