import {
  asText,
  combineById,
  compareText,
  DAY,
  type FileSource,
  fileSource,
  listNames,
  parseObject,
  query,
  readOptional,
  type Source,
  type Store,
  selectList,
  type Wanted,
} from '../../src/kit/index.ts';

/** Its files are the thread's rollouts, newest first. Each rewind starts another. */
export type CodexSource = FileSource;

const UUID = '[0-9a-f-]{36}';
/** It reads back from the end, so that no part of the time in a name is tried as an id. */
const ROLLOUT = new RegExp(`\\.jsonl(?<=rollout-[^/]*-(${UUID})(?:_(${UUID}))?\\.jsonl)(?:\\.zst)?$`);
/** Year, month and day. */
const FOLDER_DEPTH = 3;

export const threadOf = (path: string): string | undefined => ROLLOUT.exec(path)?.[1];

/** The id by which forks refer to this one file. */
export const rolloutIdOf = (path: string): string | undefined => ROLLOUT.exec(path)?.findLast(Boolean);

/** The first folder that can hold a rollout of these threads. An id of version 7 begins with its time. */
function earliestFolder(ids: readonly string[]): string {
  const times = ids.map((id) =>
    /^[0-9a-f]{8}-[0-9a-f]{4}-7/.test(id) ? Number.parseInt(id.replace('-', '').slice(0, 12), 16) : 0,
  );
  const earliest = Math.min(Date.now(), ...times);
  // A folder's date is local.
  return earliest > DAY ? new Date(earliest - DAY).toISOString().slice(0, 10).replaceAll('-', '/') : '';
}

/** Passes over the dated folders that sort before `from`. */
function rolloutsIn(directory: string, store: Store, wanted: Wanted, from = ''): CodexSource[] {
  const first = `${directory}/${from}`;
  const rollouts: CodexSource[] = [];
  const walk = (folder: string, depth: number): void => {
    for (const name of listNames(store, folder)) {
      const id = threadOf(name);
      const path = `${folder}/${name}`;
      const source = id && wanted(id) && fileSource(store, id, path);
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
  return combineById(rollouts, newestFirst).map((source) => {
    const title = titles.get(source.id);
    const hidden = source.path.startsWith(archive) ? 'archived' : undefined;
    if (title || hidden) source.known = { title, hidden };
    return source;
  });
}

/** The time in a name is local, and repeats when clocks go back. A rollout id begins with UTC. */
function newestFirst(a: Source, b: Source): number {
  return compareText(rolloutIdOf(b.path) ?? '', rolloutIdOf(a.path) ?? '') || compareText(a.path, b.path);
}

/** The newest database of each kind, such as `state_5.sqlite` for "state". */
export function databasesOf(store: Store): Map<string, string> {
  const directory = store.env('CODEX_SQLITE_HOME') ?? store.dir;
  const matches = listNames(store, directory).flatMap((name) => [...name.matchAll(/^(\w+)_(\d+)\.sqlite$/g)]);
  const oldestFirst = matches.sort((a, b) => Number(a[2]) - Number(b[2]));
  return new Map(oldestFirst.map(([name, kind = '']) => [kind, `${directory}/${name}`]));
}

export const indexPathOf = (store: Store): string => `${store.dir}/session_index.jsonl`;

/** Names live outside the rollouts: in the state database, else in the index. */
function storedTitles(store: Store, { only }: Wanted): Map<unknown, string | undefined> {
  const namings = readOptional(indexPathOf(store))
    .split('\n')
    .filter((line) => only?.some((id) => line.includes(id)) ?? line)
    .map(parseObject);
  const titles = new Map(namings.map(({ id, thread_name }) => [id, asText(thread_name)]));
  const database = databasesOf(store).get('state');
  if (!database) return titles;
  try {
    const threads = `SELECT ${selectList(database, 'threads', ['id', 'name', 'title'])} FROM threads ${only ? 'WHERE id IN (SELECT value FROM json_each(?))' : ''}`;
    for (const { id, name, title } of query(
      database,
      `SELECT id, name, substr(title, 1, 1024) AS title FROM (${threads})`,
      ...(only ? [JSON.stringify(only)] : []),
    )) {
      titles.set(id, asText(name) ?? titles.get(id) ?? asText(title));
    }
  } catch (error) {
    store.unreadable(database, error);
  }
  return titles;
}
