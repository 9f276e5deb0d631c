// Says where an agent's store is, and finds the sessions of one that is made of files.
// A layout is written as a pattern, so that the walk, its errors and the stamps are the same for every agent.

import { basename } from 'node:path';
import { unique } from '../model/collections.ts';
import { Failure } from '../model/errors.ts';
import { expandHome } from '../model/paths.ts';
import type { Session, Source } from '../model/session.ts';
import { quickHash } from '../model/text.ts';
import { fileTranscript } from './events.ts';
import { type FileSource, fileSource, listNames, realPath, stampOf, statFile } from './files.ts';
import type { Handler, ResumeOptions, Store, Transcript } from './handler.ts';

/** For a store that one variable can move. `overriding` are other variables that would lead the agent elsewhere. */
export function storeDir(
  variable: string,
  usual: string,
  ...overriding: string[]
): Required<Pick<Handler, 'locate' | 'pointAt'>> {
  return {
    locate: (env) => env(variable) ?? expandHome(usual, env('HOME') ?? ''),
    pointAt: (dir) => ({ [variable]: dir, ...Object.fromEntries(overriding.map((name) => [name, null])) }),
  };
}

/** A path that fits a pattern. Its last parts may not exist, where the pattern spells them out. */
export interface Match {
  /** What stood for `{id}`. */
  id: string;
  path: string;
  /** A hash of the names that stood for `*`. In a stamp, it tells that the session's folder was renamed. */
  place: string;
}

export interface Search {
  /** What an id looks like, without anchors. By default it is any name without a dot. */
  id?: RegExp;
  wanted?(id: string): boolean;
  /** The folders listed so far. Searches that share it list each folder once. */
  listed?: Map<string, string[]>;
}

/** The paths under `root` that fit a pattern. A part of it is `*` for any name that is not hidden, or holds `{id}`. */
export function findPaths(store: Store, root: string, pattern: string, search: Search = {}): Match[] {
  const { id: idShape = /[^.]+/, wanted, listed } = search;
  const wholeId = new RegExp(`^(?:${idShape.source})$`);
  const namesIn = (folder: string): string[] => {
    const names = listed?.get(folder) ?? listNames(store, folder);
    listed?.set(folder, names);
    return names;
  };

  let matches: Match[] = [{ id: '', path: root, place: '' }];
  for (const part of pattern.split('/')) {
    const [before = '', after] = part.split('{id}');
    const inner: Match[] = [];
    for (const { id, path, place } of matches) {
      if (part === '*') {
        for (const name of namesIn(path).filter((name) => !name.startsWith('.')))
          inner.push({ id, path: `${path}/${name}`, place: `@${quickHash(place + name).toString(36)}` });
      } else if (after !== undefined) {
        for (const name of namesIn(path)) {
          const own = name.slice(before.length, name.length - after.length);
          const fits = name.startsWith(before) && name.endsWith(after) && wholeId.test(own);
          if (fits && (wanted?.(own) ?? true)) inner.push({ id: own, path: `${path}/${name}`, place });
        }
      } else if (listed?.get(path)?.includes(part) ?? true) inner.push({ id, path: `${path}/${part}`, place });
    }
    matches = inner;
  }
  return matches;
}

/** The source for a session in those of these files that exist. The first of them is the main one. */
export function filesSource(store: Store, { id, place }: Omit<Match, 'path'>, paths: string[]): FileSource | null {
  let source: FileSource | null = null;
  for (const path of paths) {
    if (source) addFile(store, source, path);
    else source = fileSource(store, id, path);
  }
  if (source) source.stamp += place;
  return source;
}

export interface FileLayout {
  /** Where each session's main file is, as a pattern for `findPaths`, such as `chats/{id}.jsonl`. */
  sessions: string;
  /** Where the main files of archived sessions are. */
  archived?: string;
  id?: RegExp;
  /** Further directories that have the same layout. */
  otherDirs?(store: Store): string[];
  /** The other files that a summary reads, given the main one. A change to one changes the stamp. */
  companions?(path: string): string[];
  /** A folder, and the pattern of the sub-agents' transcripts in it. */
  subagents?(source: Source): [folder: string, pattern: string];
  /** The further files and folders that go when the session is deleted. */
  sideFiles?(source: Source, store: Store): string[];
}

export interface FileStore extends Pick<Handler, 'otherDirs'> {
  discover(store: Store, wanted: (id: string) => boolean): FileSource[];
  transcripts(source: Source, store: Store): Transcript[];
  owns(session: Session, store: Store): { paths: string[] };
}

/** For a store with one main file for each session. */
export function fileStore(layout: FileLayout): FileStore {
  const { otherDirs, companions, subagents, sideFiles } = layout;
  return {
    ...(otherDirs && { otherDirs }),
    discover(store, wanted) {
      const roots = unique([store.dir, ...(otherDirs?.(store) ?? [])]);
      const search = { id: layout.id, wanted, listed: new Map<string, string[]>() };
      const matchesAt = (pattern?: string): Match[] =>
        pattern ? roots.flatMap((root) => findPaths(store, root, pattern, search)) : [];
      const current = sourcesOf(store, matchesAt(layout.sessions), layout, search.listed);
      const archived = sourcesOf(store, matchesAt(layout.archived), layout, search.listed);
      for (const source of archived) source.known = { hidden: 'archived' };
      const canRepeat = roots.length > 1 || layout.archived || layout.sessions.includes('*');
      return canRepeat ? newestCopies(current.concat(archived)) : current;
    },
    transcripts(source, store) {
      const { path, stamp } = source;
      const delegated = subagents ? findPaths(store, ...subagents(source), { id: /.+/ }) : [];
      return [
        { key: '', path, stamp, appendOnly: path.endsWith('.jsonl') },
        ...delegated.flatMap(({ id, path }) => fileTranscript(store, path, { key: basename(path), subagent: id })),
      ];
    },
    owns(session, store) {
      const pathsOf = ({ source }: Session): string[] => [
        source.path,
        ...(companions?.(source.path) ?? []),
        ...(sideFiles?.(source, store) ?? []),
      ];
      return { paths: unique(family(session).flatMap(pathsOf)) };
    },
  };
}

/** Every listing runs this for thousands of files, and plain loops are a good deal quicker here than `flatMap`. */
function sourcesOf(
  store: Store,
  matches: readonly Match[],
  { companions }: FileLayout,
  listed: ReadonlyMap<string, string[]>,
): FileSource[] {
  // A folder's listing tells that a companion is absent, which spares a call to the system.
  const namesIn = new Map(companions && Array.from(listed, ([folder, names]) => [folder, new Set(names)]));
  const mayExist = (path: string): boolean => {
    const at = path.lastIndexOf('/');
    return namesIn.get(path.slice(0, at))?.has(path.slice(at + 1)) ?? true;
  };
  const sources: FileSource[] = [];
  for (const { id, path, place } of matches) {
    const source = fileSource(store, id, path);
    if (!source) continue;
    source.stamp += place;
    for (const other of companions?.(path) ?? []) if (mayExist(other)) addFile(store, source, other);
    sources.push(source);
  }
  return sources;
}

function addFile(store: Store, source: FileSource, path: string): void {
  const stats = statFile(store, path);
  if (!stats) return;
  source.modified = Math.max(source.modified, stats.mtimeMs);
  source.stamp += `+${stampOf(stats)}`;
  source.files.push(path);
}

/** Of the copies that a moved project leaves, the one that was written last is the session. */
function newestCopies(sources: FileSource[]): FileSource[] {
  const newest = new Map<string, FileSource>();
  for (const source of sources) {
    if (source.modified > (newest.get(source.id)?.modified ?? -Infinity)) newest.set(source.id, source);
  }
  return [...newest.values()];
}

/** A session and its sub-agents. */
export function family<S extends Source>(session: Session<S>): Session<S>[] {
  return [session, ...session.subagents];
}

/** For an agent that finds a session only from the directory where it was made. */
export function requireOwnDirectory({ cwd }: Session, options: ResumeOptions, agent: string): void {
  if (cwd !== null && realPath(options.cwd) !== realPath(cwd)) {
    throw new Failure(`${agent} resumes a session only in its own directory, ${cwd}`);
  }
}
