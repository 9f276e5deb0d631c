import {
  asText,
  combineSources,
  compareText,
  fileSource,
  groupBy,
  listDirectory,
  listNames,
  parseObject,
  query,
  readOptional,
  type Source,
  type Store,
  selectList,
} from '../../src/kit/index.ts';

export interface CodexSource extends Source {
  /** The thread's rollouts, newest first. Each rewind starts another. */
  files: string[];
}

const UUID = '[0-9a-f-]{36}';
const ROLLOUT = new RegExp(`rollout-[^/]*?-(${UUID})(?:_(${UUID}))?\\.jsonl(?:\\.zst)?$`);
/** Year, month and day. */
const FOLDER_DEPTH = 3;

export const threadOf = (path: string): string | undefined => ROLLOUT.exec(path)?.[1];

/** The id by which forks refer to this one file. */
export const rolloutIdOf = (path: string): string | undefined => ROLLOUT.exec(path)?.findLast(Boolean);

export function discover(store: Store, wanted: (id: string) => boolean): CodexSource[] {
  const rollouts: Source[] = [];
  const walk = (directory: string, depth: number): void => {
    for (const entry of listDirectory(store, directory)) {
      const id = threadOf(entry.name);
      const source = id && wanted(id) && fileSource(store, id, `${directory}/${entry.name}`);
      if (source) rollouts.push(source);
      else if (!id && depth > 0 && !entry.isFile()) walk(`${directory}/${entry.name}`, depth - 1);
    }
  };
  const archive = `${store.dir}/archived_sessions`;
  walk(`${store.dir}/sessions`, FOLDER_DEPTH);
  walk(archive, FOLDER_DEPTH);
  if (rollouts.length === 0) return [];

  const titles = storedTitles(store);
  return Array.from(groupBy(rollouts, ({ id }) => id).values(), (files) => {
    const source: CodexSource = combineSources(files.length > 1 ? files.sort(newestFirst) : files);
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

/** The newest database of a kind, such as `state_5.sqlite`. */
export function databaseOf(store: Store, kind: string): string | undefined {
  const directory = store.env('CODEX_SQLITE_HOME') ?? store.dir;
  const pattern = new RegExp(`^${kind}_(\\d+)\\.sqlite$`);
  const versions = listNames(store, directory).flatMap((name) => pattern.exec(name)?.[1] ?? []);
  return versions.length > 0 ? `${directory}/${kind}_${Math.max(...versions.map(Number))}.sqlite` : undefined;
}

export const indexPathOf = (store: Store): string => `${store.dir}/session_index.jsonl`;

/** Names live outside the rollouts: in the state database, else in the index. */
function storedTitles(store: Store): Map<unknown, string | undefined> {
  const namings = readOptional(indexPathOf(store)).split('\n').map(parseObject);
  const titles = new Map(namings.map(({ id, thread_name }) => [id, asText(thread_name)]));
  const database = databaseOf(store, 'state');
  if (!database) return titles;
  try {
    const threads = `SELECT ${selectList(database, 'threads', ['id', 'name', 'title'])} FROM threads`;
    for (const { id, name, title } of query(
      database,
      `SELECT id, name, substr(title, 1, 1024) AS title FROM (${threads})`,
    )) {
      titles.set(id, asText(name) ?? titles.get(id) ?? asText(title));
    }
  } catch (error) {
    store.unreadable(database, error);
  }
  return titles;
}
