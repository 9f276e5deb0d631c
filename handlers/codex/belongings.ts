import { existsSync, statSync } from 'node:fs';
import {
  asText,
  type Belongings,
  type Dependency,
  groupBy,
  listNames,
  parseObject,
  query,
  type RowGroup,
  readOptional,
  type Session,
  type Store,
  stampOf,
  unique,
} from '../../src/kit/index.ts';
import { type CodexSource, databasesOf, indexPathOf, rolloutIdOf } from './store.ts';

const SIDE_DATABASES = ['thread_history', 'turn_metadata', 'goals', 'queue', 'memories', 'logs'];
const THREAD_COLUMNS = `
  SELECT tables.name AS "table", columns.name AS "column"
  FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
  WHERE tables.type = 'table' AND columns.name IN ('thread_id', 'child_thread_id', 'rollout')`;

const filesOf = (session: Session<CodexSource>): string[] =>
  [session, ...session.subagents].flatMap(({ source }) => source.files);

/** Gives the items of a file or a folder by thread id. It reads again only after a change, since many sessions ask. */
function byThread(
  read: (path: string, store: Store) => string[],
  idOf: (item: string) => unknown,
): (path: string, store: Store, ids: readonly string[]) => string[] {
  let known: { stamp: string; items: Map<unknown, string[]> } | undefined;
  return (path, store, ids) => {
    if (!existsSync(path)) return [];
    const stamp = `${path} ${stampOf(statSync(path))}`;
    if (known?.stamp !== stamp) known = { stamp, items: groupBy(read(path, store), idOf) };
    const { items } = known;
    return ids.flatMap((id) => items.get(id) ?? []);
  };
}

const snapshotsIn = byThread(
  (path, store) => listNames(store, path),
  (name) => name.slice(0, 36),
);
const namingsIn = byThread(
  (path) => readOptional(path).split('\n'),
  (line) => parseObject(line).id,
);

/** This is all that Codex's own delete removes. That too leaves the thread's prompts in `history.jsonl`. */
export function owns(session: Session<CodexSource>, store: Store): Belongings {
  const files = filesOf(session);
  const threads = [session, ...session.subagents].map(({ id }) => id);
  const ids = unique([...threads, ...files.flatMap((path) => rolloutIdOf(path) ?? [])]);
  const snapshots = snapshotsIn(`${store.dir}/shell_snapshots`, store, ids);
  const databases = databasesOf(store);
  return {
    paths: [
      ...files,
      ...snapshots.map((name) => `${store.dir}/shell_snapshots/${name}`),
      ...threads.map((id) => `${store.dir}/tui-thread-reference-capabilities/${id}`),
    ],
    rows: ['state', ...SIDE_DATABASES].flatMap((kind) => rowsIn(databases.get(kind), kind, ids)),
    lines: [{ path: indexPathOf(store), lines: namingsIn(indexPathOf(store), store, threads) }],
    complete: true,
  };
}

function rowsIn(database: string | undefined, kind: string, values: string[]): RowGroup[] {
  if (!database) return [];
  const roots = query(database, THREAD_COLUMNS).map(({ table, column }) => ({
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
    [session, ...session.subagents]
      .flatMap(({ builtOn }) => builtOn.flatMap((rollout) => owners.get(rollout) ?? []))
      .filter((needs) => needs !== session.id)
      .map((needs) => ({ session: session.id, needs })),
  );
}
