// Says where an agent's store is, and finds the sessions of one that is made of files.
// A layout is written as a pattern, so that the walk, its errors and the stamps are the same for every agent.
import { basename } from 'node:path';
import { unique } from '../model/collections.ts';
import { Failure } from '../model/errors.ts';
import type { Environment } from '../model/process.ts';
import type { Session, Source } from '../model/session.ts';
import { quickHash } from '../model/text.ts';
import { fileTranscript } from './events.ts';
import { combineSources, type FileSource, fileSource, listNames, realPath } from './files.ts';
import type { Handler, ResumeOptions, Store, Transcript } from './handler.ts';

export function expandHome(path: string, env: Environment): string {
  return path.replace(/^~(?=\/|$)/, () => env('HOME') ?? '');
}

/** For a store that one variable can move. `overriding` are other variables that would lead the agent elsewhere. */
export function storeDir(
  variable: string,
  usual: string,
  ...overriding: string[]
): Required<Pick<Handler, 'locate' | 'pointAt'>> {
  return {
    locate: (env) => env(variable) ?? expandHome(usual, env),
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
  const [main, ...others] = paths.flatMap((path) => fileSource(store, id, path) ?? []);
  const source = main && (others.length > 0 ? combineSources([main, ...others]) : main);
  if (source) source.stamp += place;
  return source ?? null;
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
      const search = { id: layout.id, wanted, listed: new Map() };
      const sourcesAt = (pattern: string): FileSource[] =>
        roots
          .flatMap((root) => findPaths(store, root, pattern, search))
          .flatMap((match) => sourceOf(store, match, layout) ?? []);
      const current = sourcesAt(layout.sessions);
      const archived = layout.archived ? sourcesAt(layout.archived) : [];
      for (const source of archived) source.known = { hidden: 'archived' };
      return newestCopies(current.concat(archived));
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

function sourceOf(store: Store, { id, path, place }: Match, { companions }: FileLayout): FileSource | null {
  const main = fileSource(store, id, path);
  if (!main) return null;
  main.stamp += place;
  const others = companions?.(path).flatMap((other) => fileSource(store, id, other) ?? []);
  return others?.length ? combineSources([main, ...others]) : main;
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
