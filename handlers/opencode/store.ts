// Finds the sessions in the databases of opencode or a fork of it, and the files that belong to them.

import { basename, resolve } from 'node:path';
import type { Fields, Program, Session, SessionDatabase, SessionRow, Source, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asText, asTime } from '../../src/kit/index.ts';

/** What differs between opencode and a fork of it that keeps the same tables and the same log. */
export interface Product {
  /** Its command, its data folder, and the name of its usual database. */
  name: string;
  /** The variable that names another database. */
  databaseVariable: string;
  /** The names of every release channel's database. */
  databaseName: RegExp;
  /** Its `helperCommands` are those that it has beside opencode's. */
  program: Pick<Program, 'path' | 'helperCommands' | 'isNamesake'>;
  /** The file in its state folder that is there while its background server runs. It holds a password. */
  serverFile: string;
  /** What its terminal's title has before a session's, and what it is where there is none. */
  titlePrefix: string;
  untitled: string;
}

export interface OpencodeSource extends Source {
  /** Whether the session is in the tables of 1.x or of 2.x. */
  generation: 1 | 2;
}

export const SESSION_TABLES = { 1: 'session', 2: 'session_v2' } as const;
const LISTED_COLUMNS = 'id project_id parent_id fork_session_id directory title time_updated time_archived time_idle';
/** 1.x ends a turn in its last message, without touching the session's row. */
const LAST_SIZE = `SELECT octet_length(data) FROM message WHERE session_id = session.id
  ORDER BY time_created DESC, id DESC LIMIT 1`;
export const PLACEHOLDER_TITLE = /^(New|Child) session - \d{4}-\d\d-\d\dT/;

/** The usual one first. */
export function databasesOf(product: Product, store: Store): SessionDatabase[] {
  const chosen = store.env(product.databaseVariable);
  const names = kit
    .listNames(store, store.dir)
    .filter((name) => product.databaseName.test(name) || name === basename(chosen ?? ''));
  const usual = names.filter((name) => name === `${product.name}.db`);
  return kit.unique([...usual, ...names.sort()]).map((name) => ({ path: resolve(store.dir, name) }));
}

/** After an upgrade the 1.x tables stay, frozen. Read past the migration, they would bring deleted sessions back. */
function generationsOf(database: string): (1 | 2)[] {
  if (kit.columnsOf(database, 'session_v2').length === 0) return [1];
  if (kit.columnsOf(database, 'session').length === 0) return [2];
  const hasSettings = kit.columnsOf(database, 'kv').length > 0;
  const [migration] = hasSettings ? kit.query(database, "SELECT value FROM kv WHERE key = 'migration.v1-v2'") : [];
  return kit.parseObject(migration?.value).phase === 'completed' ? [2] : [2, 1];
}

export function sessionsIn({ path }: SessionDatabase): SessionRow<OpencodeSource>[] {
  const repos = reposOf(path);
  return generationsOf(path).flatMap((generation) => {
    const table = SESSION_TABLES[generation];
    const columns = kit.selectList(path, table, kit.wordsOf(LISTED_COLUMNS));
    return kit
      .query(path, `SELECT ${columns} ${generation === 1 ? `, (${LAST_SIZE}) AS last_size` : ''} FROM ${table}`)
      .map((row) => ({
        id: asText(row.id) ?? '',
        generation,
        modified: asTime(row.time_updated) ?? 0,
        stamp: `${row.time_updated}:${row.time_idle ?? row.last_size}`,
        known: {
          cwd: asText(row.directory),
          repo: repos.get(row.project_id),
          title: PLACEHOLDER_TITLE.test(String(row.title)) ? undefined : asText(row.title),
          parent: asText(row.parent_id),
          forkedFrom: asText(row.fork_session_id),
          hidden: row.time_archived ? 'archived' : undefined,
        },
      }));
  });
}

/** The main checkout of each project that is a repository. All its worktrees belong to that one project. */
function reposOf(database: string): Map<unknown, string | undefined> {
  const columns = kit.columnsOf(database, 'project');
  if (!columns.includes('worktree')) return new Map();
  const inGit = columns.includes('vcs') ? 'AND vcs IS NOT NULL' : '';
  const projects = kit.query(
    database,
    `SELECT id, worktree FROM project WHERE id != 'global' AND worktree != '/' ${inGit}`,
  );
  return new Map(projects.map(({ id, worktree }) => [id, asText(worktree)]));
}

export function sessionRow({ id, path, generation }: OpencodeSource): Fields {
  return kit.query(path, `SELECT * FROM ${SESSION_TABLES[generation]} WHERE id = ?`, id)[0] ?? {};
}

/** The files that belong to a session and its sub-agents: long outputs of their tools, and their diffs. */
export function sideFilesOf(session: Session<OpencodeSource>, store: Store): string[] {
  const database = session.source.path;
  const ids = kit.family(session).map(({ id }) => id);
  const outputs = namedIn(database, 'part', ids, /^tool_\w+$/);
  const shells = namedIn(database, 'session_message', ids, /^sh_\w+$/);
  const projects = shells.length > 0 ? kit.listNames(store, `${store.dir}/shell`) : [];
  return [
    ...outputs.map((name) => `tool-output/${name}`),
    ...projects.flatMap((project) => shells.map((shell) => `shell/${project}/${shell}.out`)),
    ...ids.filter((id) => /^\w+$/.test(id)).map((id) => `storage/session_diff/${id}.json`),
  ].map((path) => `${store.dir}/${path}`);
}

const OUTPUT_NAME = "coalesce(data ->> '$.state.metadata.outputPath', data ->> '$.shellID')";

/** The output files that these sessions' rows name. A fork's copied rows name its origin's files, and keep them. */
function namedIn(database: string, table: string, ids: readonly string[], pattern: RegExp): string[] {
  if (kit.columnsOf(database, table).length === 0) return [];
  const sessions = kit.columnsOf(database, 'session_v2').length > 0 ? 'session_v2' : 'session';
  const rows = kit.query(
    database,
    `SELECT ${OUTPUT_NAME} AS name FROM ${table} AS item JOIN ${sessions} AS owner ON owner.id = item.session_id
     WHERE item.session_id IN (SELECT value FROM json_each(?)) AND json_valid(data) AND name IS NOT NULL
       AND coalesce(data ->> '$.state.time.start', data ->> '$.time.created') >= owner.time_created`,
    JSON.stringify(ids),
  );
  return rows.map(({ name }) => basename(asText(name) ?? '')).filter((name) => pattern.test(name));
}
