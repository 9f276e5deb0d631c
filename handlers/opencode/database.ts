import { basename, resolve } from 'node:path';
import {
  asText,
  asTime,
  columnsOf,
  type Fields,
  listNames,
  parseObject,
  query,
  type Source,
  type Store,
  selectList,
  statFile,
  unique,
} from '../../src/kit/index.ts';
import type { Product } from './product.ts';

export interface OpencodeSource extends Source {
  /** Whether the session is in the tables of 1.x or of 2.x. */
  generation: 1 | 2;
}

export const SESSION_TABLES = { 1: 'session', 2: 'session_v2' } as const;
const LISTED_COLUMNS = [
  'id',
  'project_id',
  'parent_id',
  'directory',
  'title',
  'time_updated',
  'time_archived',
  'time_idle',
];

function databasesOf(product: Product, store: Store): string[] {
  const chosen = store.env(product.databaseVariable);
  const names = listNames(store, store.dir).filter(
    (name) => product.databaseName.test(name) || name === basename(chosen ?? ''),
  );
  const usual = names.filter((name) => name === `${product.name}.db`);
  return unique([...usual, ...names.sort()]).map((name) => resolve(store.dir, name));
}

/** After an upgrade the 1.x tables stay, frozen. Read past the migration, they would bring deleted sessions back. */
export function generationsOf(database: string): (1 | 2)[] {
  if (columnsOf(database, 'session_v2').length === 0) return [1];
  if (columnsOf(database, 'session').length === 0) return [2];
  const hasSettings = columnsOf(database, 'kv').length > 0;
  const [migration] = hasSettings ? query(database, "SELECT value FROM kv WHERE key = 'migration.v1-v2'") : [];
  return parseObject(migration?.value).phase === 'completed' ? [2] : [2, 1];
}

export function discover(product: Product, store: Store, wanted: (id: string) => boolean): OpencodeSource[] {
  const sources = new Map<string, OpencodeSource>();
  for (const path of databasesOf(product, store)) {
    const stats = statFile(store, path);
    if (!stats) continue;
    try {
      const repos = reposOf(path);
      for (const generation of generationsOf(path)) {
        const table = SESSION_TABLES[generation];
        for (const row of query(path, `SELECT ${selectList(path, table, LISTED_COLUMNS)} FROM ${table}`)) {
          const id = asText(row.id);
          if (id && wanted(id) && !sources.has(id))
            sources.set(id, { id, path, generation, uid: stats.uid, ...factsOf(row, repos) });
        }
      }
    } catch (error) {
      store.unreadable(path, error);
    }
  }
  return [...sources.values()];
}

/** The main checkout of each project that is a repository. All its worktrees belong to that one project. */
function reposOf(database: string): Map<unknown, string | undefined> {
  const columns = columnsOf(database, 'project');
  if (!columns.includes('worktree')) return new Map();
  const inGit = columns.includes('vcs') ? 'AND vcs IS NOT NULL' : '';
  const projects = query(
    database,
    `SELECT id, worktree FROM project WHERE id != 'global' AND worktree != '/' ${inGit}`,
  );
  return new Map(projects.map(({ id, worktree }) => [id, asText(worktree)]));
}

function factsOf(
  row: Fields,
  repos: ReadonlyMap<unknown, string | undefined>,
): Pick<Source, 'modified' | 'stamp' | 'known'> {
  return {
    modified: asTime(row.time_updated) ?? 0,
    stamp: `${row.time_updated}:${row.time_idle}`,
    known: {
      cwd: asText(row.directory),
      repo: repos.get(row.project_id),
      title: realTitle(row.title),
      parent: asText(row.parent_id),
      hidden: row.time_archived ? 'archived' : undefined,
    },
  };
}

export function realTitle(title: unknown): string | undefined {
  return /^(New|Child) session - \d{4}-\d\d-\d\dT/.test(asText(title) ?? '') ? undefined : asText(title);
}

export function sessionRow({ id, path, generation }: OpencodeSource): Fields {
  const table = SESSION_TABLES[generation];
  const columns = selectList(path, table, ['agent', 'model', 'share_url', 'time_created', 'time_suspended']);
  return query(path, `SELECT ${columns} FROM ${table} WHERE id = ?`, id)[0] ?? {};
}
