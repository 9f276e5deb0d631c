// Lists each chat once. It is in the CLI's store or the editor's, and is often mirrored in a transcript.

import { dirname } from 'node:path';
import type { Belongings, Lookalike, Session, Source, Store, Wanted } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { type EditorSource, editorDirOf, editorSources } from './editor.ts';
import { chatFolderOf } from './mirror.ts';
import { isPlainText } from './plain-text.ts';

export interface CursorSource extends EditorSource {
  kind: 'cli' | 'editor' | 'mirror';
  /** The configuration directory with which the CLI finds it. Chats that an editor drives have none. */
  root?: string;
  /** Its transcripts, the latest first, and those in plain text last. */
  mirrors: Source[];
}

const usualDirOf = ({ env }: Store): string => `${env('HOME')}/.cursor`;
const dataDirOf = (store: Store): string => store.env('CURSOR_DATA_DIR') ?? usualDirOf(store);

/** Chats stay where they were made, whatever the variables say now. */
function rootsOf(store: Store): string[] {
  const config = store.env('XDG_CONFIG_HOME');
  return kit.unique([store.dir, ...(config ? [`${config}/cursor`] : []), usualDirOf(store)]);
}

export function otherDirs(store: Store): string[] {
  return kit.unique([...rootsOf(store), dataDirOf(store), editorDirOf(store)]).filter((dir) => dir !== store.dir);
}

export function discover(store: Store, wanted: Wanted): CursorSource[] {
  const mirrors = findMirrors(store, wanted);
  const sources = new Map<string, CursorSource>();
  for (const source of [
    ...findCliChats(store, wanted),
    ...editorSources(store, wanted).map((source) => ({ ...source, kind: 'editor' as const })),
    ...Array.from(mirrors.values(), ([latest]) => ({ ...latest, kind: 'mirror' as const })),
  ]) {
    const own = mirrors.get(source.id) ?? [];
    const stamp = source.kind === 'cli' && own[0] ? `${source.stamp}+${own[0].stamp}` : source.stamp;
    if (!sources.has(source.id)) sources.set(source.id, { ...source, stamp, mirrors: own });
  }
  return [...sources.values()];
}

const latestFirst = (a: Source, b: Source): number => b.modified - a.modified;

/** A folder with no database is a chat that has had no prompt. */
export function findCliChats(store: Store, wanted: Wanted): Omit<CursorSource, 'mirrors'>[] {
  const chatsIn = (directory: string, root?: string): Omit<CursorSource, 'mirrors'>[] =>
    kit.listDirectory(store, directory).flatMap((entry) => {
      const fileOf = (name: string): Source | null =>
        kit.fileSource(store, entry.name, `${directory}/${entry.name}/${name}`);
      const database = !entry.isFile() && wanted(entry.name) && fileOf('store.db');
      if (!database) return [];
      // Merely reading the database leaves an empty -wal.
      const log = kit.statFile(store, `${database.path}-wal`)?.size ? fileOf('store.db-wal') : null;
      const others = [log, fileOf('meta.json')].filter((file) => file !== null);
      return { ...kit.combineSources([database, ...others]), kind: 'cli', root };
    });
  const chats = rootsOf(store).flatMap((root) =>
    kit.listNames(store, `${root}/chats`).flatMap((hash) => chatsIn(`${root}/chats/${hash}`, root)),
  );
  return [...chats, ...chatsIn(`${usualDirOf(store)}/acp-sessions`)].sort(latestFirst);
}

export function findMirrors(store: Store, wanted: Wanted): Map<string, [Source, ...Source[]]> {
  const projects = `${dataDirOf(store)}/projects`;
  const mirrors = kit.listNames(store, projects).flatMap((slug) => {
    const directory = `${projects}/${slug}/agent-transcripts`;
    return kit.listDirectory(store, directory).flatMap((entry) => {
      // Earlier builds gave a transcript no folder of its own.
      const id = entry.isDirectory() ? entry.name : /^([^.]+)\.(jsonl|txt)$/.exec(entry.name)?.[1];
      if (!id || !wanted(id)) return [];
      const names = entry.isDirectory() ? [`${id}/${id}.jsonl`, `${id}/${id}.txt`] : [entry.name];
      return names.flatMap((name) => kit.fileSource(store, id, `${directory}/${name}`) ?? []);
    });
  });
  const plainLast = (a: Source, b: Source): number => Number(isPlainText(a.path)) - Number(isPlainText(b.path));
  return kit.groupBy(mirrors.sort(latestFirst).sort(plainLast), ({ id }) => id);
}

export function lookalikes(store: Store): Lookalike[] {
  const folders = kit.findPaths(store, `${dataDirOf(store)}/projects`, '*/agent-transcripts');
  const transcripts = folders.flatMap(({ path }) => kit.filesUnder(store, path, /^([^/]+\/)?[^/]+\.(jsonl?|txt)$/));
  // The editor's chats are read from its database, and do not own their transcripts.
  const known = new Set([...findMirrors(store, () => true).values()].flat().map(({ path }) => path));
  return [
    ...transcripts.filter(({ path }) => !known.has(path)),
    ...rootsOf(store).flatMap((root) => kit.filesUnder(store, `${root}/chats`, /(^|\/)store\.db$/)),
  ];
}

export function owns(session: Session<CursorSource>): Belongings {
  if (session.source.kind === 'editor')
    throw new kit.Failure("is in the Cursor editor's own database, where chats share rows: delete it in the editor");
  const sources = kit
    .family(session)
    .map(({ source }) => source)
    .filter(({ kind }) => kind !== 'editor');
  const pathsOf = ({ kind, path, mirrors }: CursorSource): string[] => [
    ...(kind === 'cli' ? [path, dirname(path)] : []),
    ...mirrors.flatMap((mirror) => [mirror.path, chatFolderOf(mirror.path)]),
  ];
  return { paths: sources.flatMap(pathsOf) };
}
