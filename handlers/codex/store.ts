// Finds Codex's threads, and the files and rows that belong to each. A rollout is a file that records a thread.

import { basename } from 'node:path';
import type { Belongings, Dependency, Session, Source, Store, Transcript, Wanted } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asNumber, asObject, asText, DAY } from '../../src/kit/index.ts';
import { storedPrompt } from './prompts.ts';
import { ancestorOf, metaOf } from './records.ts';

/** Its files are the thread's rollouts, newest first. Each rewind starts another. */
export type CodexSource = kit.FileSource;

const UUID = '[0-9a-f-]{36}';
/** It reads back from the end, so that no part of the time in a name is tried as an id. */
const ROLLOUT = new RegExp(`\\.jsonl(?<=rollout-[^/]*-(${UUID})(?:_(${UUID}))?\\.jsonl)(?:\\.zst)?$`);
/** Year, month and day. */
const FOLDER_DEPTH = 3;

export const threadOf = (path: string): string | undefined => ROLLOUT.exec(path)?.[1];

/** The id by which forks refer to this one file. */
export const rolloutIdOf = (path: string): string | undefined => ROLLOUT.exec(path)?.findLast(Boolean);

/** An id of version 7 begins with the time that it was made. */
export const timeInId = (id: string): number => Number.parseInt(id.replace('-', '').slice(0, 12), 16);

export const hasTimeInId = (id: string): boolean => /^[0-9a-f]{8}-[0-9a-f]{4}-7/.test(id);

/** A folder's date is local, and so it may be a day off this one. */
const folderAt = (time: number): string => new Date(time).toISOString().slice(0, 10).replaceAll('-', '/');

/** The first folder that can hold a rollout of these threads. */
function earliestFolder(ids: readonly string[]): string {
  const times = ids.map((id) => (hasTimeInId(id) ? timeInId(id) : 0));
  const earliest = Math.min(Date.now(), ...times);
  return earliest > DAY ? folderAt(earliest - DAY) : '';
}

/** Passes over the dated folders that sort before `from`. */
function rolloutsIn(directory: string, store: Store, wanted: Wanted, from = ''): CodexSource[] {
  const first = `${directory}/${from}`;
  const rollouts: CodexSource[] = [];
  const walk = (folder: string, depth: number): void => {
    for (const name of kit.listNames(store, folder)) {
      const id = threadOf(name);
      const path = `${folder}/${name}`;
      const source = id && wanted(id) && kit.fileSource(store, id, path);
      if (source) rollouts.push(source);
      else if (!id && depth > 0 && path >= first.slice(0, path.length)) walk(path, depth - 1);
    }
  };
  walk(directory, FOLDER_DEPTH);
  return rollouts;
}

export function discover(store: Store, wanted: Wanted): CodexSource[] {
  const [sessions, archive] = [`${store.dir}/sessions`, `${store.dir}/archived_sessions`];
  const recent = wanted.only && rolloutsIn(sessions, store, wanted, earliestFolder(wanted.only));
  const hasAll = recent && wanted.only?.every((id) => recent.some((rollout) => rollout.id === id));
  const rollouts = (hasAll ? recent : rolloutsIn(sessions, store, wanted)).concat(rolloutsIn(archive, store, wanted));
  if (rollouts.length === 0) return [];

  const titles = storedTitles(store, wanted);
  return kit.combineById(rollouts, newestFirst).map((source) => {
    const title = titles.get(source.id);
    const hidden = source.path.startsWith(archive) ? 'archived' : undefined;
    if (title || hidden) source.known = { title, hidden };
    return source;
  });
}

export function lookalikes(store: Store): kit.Lookalike[] {
  return ['sessions', 'archived_sessions']
    .flatMap((folder) => kit.filesUnder(store, `${store.dir}/${folder}`, /(^|\/)rollout-[^/]*\.jsonl?(\.zst)?$/))
    .map(({ path }) =>
      path.endsWith('.json') ? { path, why: 'is from the Codex that was written in TypeScript' } : { path },
    );
}

/** The oldest known ancestor of a thread in the same store as the rollout at `path`, or that thread itself. */
export function firstAncestor(id: string, path: string): string {
  const dir = /^(.*)\/(archived_)?sessions\//.exec(path)?.[1] ?? '';
  // Listing the store reports what cannot be read.
  const store: Store = { dir, env: () => undefined, fetchDir: '', unreadable: () => {} };
  const ancestors = new Set([id]);
  for (const thread of ancestors) {
    const days = hasTimeInId(thread) ? [0, -DAY, DAY].map((shift) => folderAt(timeInId(thread) + shift)) : [''];
    const folders = [...days.map((day) => `sessions/${day}`), 'archived_sessions'];
    const [rollout] = folders.flatMap((folder) => rolloutsIn(`${dir}/${folder}`, store, (id) => id === thread));
    const ancestor = rollout && ancestorOf(kit.withLines(rollout.path, metaOf) ?? {});
    if (ancestor) ancestors.add(ancestor);
  }
  return [...ancestors].at(-1) ?? id;
}

/** The time in a name is local, and repeats when clocks go back. A rollout id begins with UTC. */
function newestFirst(a: Source, b: Source): number {
  return kit.compareText(rolloutIdOf(b.path) ?? '', rolloutIdOf(a.path) ?? '') || kit.compareText(a.path, b.path);
}

/** The newest database of each kind, such as `state_5.sqlite` for "state". */
export function databasesOf(store: Store): Map<string, string> {
  const directory = store.env('CODEX_SQLITE_HOME') ?? store.dir;
  const matches = kit.listNames(store, directory).flatMap((name) => [...name.matchAll(/^(\w+)_(\d+)\.sqlite$/g)]);
  const oldestFirst = matches.sort((a, b) => Number(a[2]) - Number(b[2]));
  return new Map(oldestFirst.map(([name, kind = '']) => [kind, `${directory}/${name}`]));
}

const indexPathOf = (store: Store): string => `${store.dir}/session_index.jsonl`;

/** Names live outside the rollouts: in the state database, else in the index. */
export function storedTitles(store: Store, { only }: Pick<Wanted, 'only'>): Map<unknown, string | undefined> {
  const entries = kit
    .readOptional(indexPathOf(store))
    .split('\n')
    .filter((line) => only?.some((id) => line.includes(id)) ?? line)
    .map(kit.parseObject);
  const titles = new Map(entries.map(({ id, thread_name }) => [id, asText(thread_name)]));
  const database = databasesOf(store).get('state');
  if (!database) return titles;
  try {
    const columns = kit.selectList(database, 'threads', ['id', 'name', 'title']);
    const chosen = only ? 'WHERE id IN (SELECT value FROM json_each(?))' : '';
    const sql = `SELECT id, name, substr(title, 1, 1024) AS title FROM (SELECT ${columns} FROM threads ${chosen})`;
    for (const { id, name, title } of kit.query(database, sql, ...(only ? [JSON.stringify(only)] : [])))
      titles.set(id, asText(name) ?? titles.get(id) ?? storedPrompt(asText(title)));
  } catch (error) {
    store.unreadable(database, error);
  }
  return titles;
}

/** Every file of a thread, since turns that were rewound were billed too. */
export function transcripts({ files, path, stamp }: CodexSource, store: Store): Transcript[] {
  if (files.length === 1) return [{ key: basename(path), path, stamp, appendOnly: !path.endsWith('.zst') }];
  // While a file is being packed or unpacked, it is there twice.
  const distinct = files.filter((file) => !files.includes(file.replace(/\.zst$/, '')) || !file.endsWith('.zst'));
  return distinct.toReversed().flatMap((file) => kit.fileTranscript(store, file));
}

/** A fork or a rewind copies nothing. Its history is the start of another file, and that file's history in turn. */
export function lineage({ path }: CodexSource, store: Store): Transcript[] {
  const found = kit.fileTranscript(store, path);
  let rollouts: string[] | undefined;
  for (let [first] = found; first; [first] = found) {
    const base = asObject(kit.withLines(first.path, metaOf)?.history_base);
    if (!asText(base.thread_id)) break;
    rollouts ??= discover(store, () => true).flatMap(({ files }) => files);
    const file = rollouts.find((rollout) => rolloutIdOf(rollout) === base.thread_id);
    const [earlier] = file && !found.some((known) => known.path === file) ? kit.fileTranscript(store, file) : [];
    if (!earlier) break;
    found.unshift({ ...earlier, end: asNumber(base.end_byte_offset) });
  }
  return found;
}

const SIDE_DATABASES = ['thread_history', 'turn_metadata', 'goals', 'queue', 'memories', 'logs'];
const THREAD_COLUMNS = `
  SELECT tables.name AS "table", columns.name AS "column"
  FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
  WHERE tables.type = 'table' AND columns.name IN ('thread_id', 'child_thread_id', 'rollout')`;

const filesOf = (session: Session<CodexSource>): string[] => kit.family(session).flatMap(({ source }) => source.files);

const snapshotsIn = kit.cachedById(
  (path, store) => kit.listNames(store, path),
  (name) => name.slice(0, 36),
);
const indexLinesIn = kit.cachedById(
  (path) => kit.readOptional(path).split('\n'),
  (line) => kit.parseObject(line).id,
);

/** This is all that Codex's own delete removes. That too leaves the thread's prompts in `history.jsonl`. */
export function owns(session: Session<CodexSource>, store: Store): Belongings {
  const files = filesOf(session);
  const threads = kit.family(session).map(({ id }) => id);
  const ids = kit.unique([...threads, ...files.flatMap((path) => rolloutIdOf(path) ?? [])]);
  const snapshots = snapshotsIn(`${store.dir}/shell_snapshots`, store, ids);
  const databases = databasesOf(store);
  return {
    paths: [
      ...files,
      ...snapshots.map((name) => `${store.dir}/shell_snapshots/${name}`),
      ...threads.map((id) => `${store.dir}/tui-thread-reference-capabilities/${id}`),
    ],
    rows: ['state', ...SIDE_DATABASES].flatMap((kind) => rowsIn(databases.get(kind), kind, ids)),
    lines: [{ path: indexPathOf(store), lines: indexLinesIn(indexPathOf(store), store, threads) }],
    complete: true,
  };
}

function rowsIn(database: string | undefined, kind: string, values: string[]): kit.RowGroup[] {
  if (!database) return [];
  const roots = kit.query(database, THREAD_COLUMNS).map(({ table, column }) => ({
    table: asText(table) ?? '',
    column: asText(column) ?? '',
    values,
  }));
  // Codex rebuilds the other databases from the rollouts. Only this one holds the thread's name.
  if (kind !== 'state') return [{ database, roots, expendable: true }];
  return [{ database, roots: [{ table: 'threads', column: 'id', values }, ...roots] }];
}

/** A fork copies nothing: it points into the file of the thread that it came from. */
export function dependencies(sessions: readonly Session<CodexSource>[]): Dependency[] {
  const owners = new Map(
    sessions.flatMap((session) => filesOf(session).map((path) => [rolloutIdOf(path), session.id])),
  );
  return sessions.flatMap((session) =>
    kit
      .family(session)
      .flatMap(({ builtOn }) => builtOn.flatMap((rollout) => owners.get(rollout) ?? []))
      .filter((needs) => needs !== session.id)
      .map((needs) => ({ session: session.id, needs })),
  );
}
