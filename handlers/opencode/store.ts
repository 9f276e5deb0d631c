// Finds the sessions of opencode or a fork of it, and the files that belong to them.

import { basename, resolve } from 'node:path';
import type { Fields, Program, Session, SessionRow, Source, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asText, asTime } from '../../src/kit/index.ts';
import { filesOfCopy, rowInFile, sessionFiles, stampOfMessages } from './files.ts';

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
  /** Whether the session is in JSON files (0), in the tables of 1.x, or in those of 2.x. */
  generation: 0 | 1 | 2;
  /** The JSON files that describe it, those that a move to another store left behind too. */
  copies?: string[];
}

export const SESSION_TABLES = { 1: 'session', 2: 'session_v2' } as const;
const LISTED_COLUMNS =
  'id project_id parent_id fork_session_id directory title revert time_updated time_archived time_idle time_viewed';
/** 1.x ends a turn in its last message, without touching the session's row. */
const LAST_SIZE = `SELECT octet_length(data) FROM message WHERE session_id = session.id
  ORDER BY time_created DESC, id DESC LIMIT 1`;
export const PLACEHOLDER_TITLE = /^(New|Child) session - \d{4}-\d\d-\d\dT/;

/** The usual one first. */
function databasesOf(product: Product, store: Store): string[] {
  const chosen = store.env(product.databaseVariable);
  const names = kit
    .listNames(store, store.dir)
    .filter((name) => product.databaseName.test(name) || name === basename(chosen ?? ''));
  const usual = names.filter((name) => name === `${product.name}.db`);
  return kit.unique([...usual, ...names.sort()]).map((name) => resolve(store.dir, name));
}

/** After an upgrade the 1.x tables stay, frozen. Read past the migration, they would bring deleted sessions back. */
function generationsOf(database: string): (1 | 2)[] {
  if (kit.columnsOf(database, 'session_v2').length === 0) return [1];
  if (kit.columnsOf(database, 'session').length === 0) return [2];
  const hasSettings = kit.columnsOf(database, 'kv').length > 0;
  const [migration] = hasSettings ? kit.query(database, "SELECT value FROM kv WHERE key = 'migration.v1-v2'") : [];
  return kit.parseObject(migration?.value).phase === 'completed' ? [2] : [2, 1];
}

/** A sub-agent comes with its parent, since it may be the one that asks. */
export function discover(product: Product, store: Store, wanted: (id: string) => boolean): OpencodeSource[] {
  const stored = new Map<string, OpencodeSource>();
  for (const path of databasesOf(product, store))
    for (const source of kit.databaseSources<OpencodeSource>(store, path, () => sessionsIn(path)))
      if (!stored.has(source.id)) stored.set(source.id, source);
  const sources = withFileSessions(product, store, [...stored.values()]);
  return sources.filter(({ id, known }) => wanted(id) || (known?.parent && wanted(known.parent)));
}

function sessionsIn(path: string): SessionRow<OpencodeSource>[] {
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
        stamp: `${row.time_updated}:${row.time_idle ?? row.last_size}${row.time_viewed ? 'v' : ''}${undoIn(row)?.message ?? ''}`,
        known: knownFrom(row, repos.get(row.project_id)),
      }));
  });
}

function knownFrom(row: Fields, repo?: string): kit.Summary {
  return {
    cwd: asText(row.directory),
    repo,
    title: PLACEHOLDER_TITLE.test(String(row.title)) ? undefined : asText(row.title),
    parent: asText(row.parent_id),
    forkedFrom: asText(row.fork_session_id),
    hidden: row.time_archived ? 'archived' : undefined,
  };
}

/** Where /undo has cut the conversation. What follows stays in the store until the next prompt, for /redo. */
export function undoIn({ revert }: Fields): { message: string; part?: string } | undefined {
  const { messageID, partID } = kit.parseObject(asText(revert));
  const message = asText(messageID);
  return message ? { message, part: asText(partID) } : undefined;
}

/** Adds the sessions that are only in JSON files to those of the databases. */
function withFileSessions(product: Product, store: Store, stored: OpencodeSource[]): OpencodeSource[] {
  const files = sessionFiles(store);
  if (files.size === 0) return stored;
  const migrated = new Set([...stored.map(({ id }) => id), ...frozenIds(product, store)]);
  const inFiles = [...files].flatMap(([id, copies]) => (migrated.has(id) ? [] : sourceInFiles(store, id, copies)));
  return [...stored.map((source) => ({ ...source, copies: files.get(source.id) })), ...inFiles];
}

/** One that 2.x has deleted is still in the frozen tables, and its older files must not bring it back. */
function frozenIds(product: Product, store: Store): string[] {
  const idsIn = (path: string): SessionRow[] => {
    const isFrozen = !generationsOf(path).includes(1) && kit.columnsOf(path, 'session').length > 0;
    const rows = isFrozen ? kit.query(path, 'SELECT id FROM session') : [];
    return rows.map(({ id }) => ({ id: asText(id) ?? '', modified: 0, stamp: '' }));
  };
  // A database that cannot be read has been reported already.
  const quiet = { ...store, unreadable() {} };
  const sources = databasesOf(product, store).flatMap((path) => kit.databaseSources(quiet, path, () => idsIn(path)));
  return sources.map(({ id }) => id);
}

function sourceInFiles(store: Store, id: string, copies: string[]): OpencodeSource | [] {
  const file = kit.fileSource(store, id, copies[0] ?? '');
  if (!file) return [];
  const { path, uid } = file;
  const source = { id, path, uid, copies, generation: 0, modified: file.modified, stamp: file.stamp } as const;
  try {
    const row = rowInFile(path);
    const stamp = `${file.stamp}:${stampOfMessages(path)}`;
    return { ...source, stamp, modified: asTime(row.time_updated) ?? file.modified, known: knownFrom(row) };
  } catch (error) {
    store.unreadable(path, error);
    return [];
  }
}

/** Session files in a place that no release has used, and databases under a name that is not read. */
export function lookalikes(product: Product, store: Store): kit.Lookalike[] {
  const read = new Set([...[...sessionFiles(store).values()].flat(), ...databasesOf(product, store)]);
  const folders = ['storage/session', 'project', 'session', 'sessions'].map((name) => `${store.dir}/${name}`);
  const files = folders.flatMap((folder) => kit.filesUnder(store, folder, SESSION_FILE));
  const databases = kit
    .listNames(store, store.dir)
    .filter((name) => name.startsWith(product.name) && /\.(db|sqlite3?)$/.test(name))
    .map((name) => ({ path: resolve(store.dir, name), why: `is read only when ${product.databaseVariable} names it` }));
  return [...files, ...databases].filter(({ path }) => !read.has(path));
}

const SESSION_FILE = /(?<!\/(?:share|todo))(?:^|\/)ses_[\w-]+\.jsonl?$/;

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
  if (generation === 0) return rowInFile(path);
  return kit.query(path, `SELECT * FROM ${SESSION_TABLES[generation]} WHERE id = ?`, id)[0] ?? {};
}

/** A migrated session's older copies go too, or it would be listed again from those. */
export function owns(session: Session<OpencodeSource>, store: Store): kit.Belongings {
  const sources = kit.family(session).map(({ source }) => source);
  const inDatabases = kit.groupBy(
    sources.filter(({ generation }) => generation !== 0),
    ({ path }) => path,
  );
  const groups = Array.from(inDatabases, ([database, own]) => ({ database, ids: own.map(({ id }) => id) }));
  return {
    paths: kit.unique([
      ...sources.flatMap(({ copies = [] }) => copies.flatMap(filesOfCopy)),
      ...groups.flatMap(({ database, ids }) => sideFilesOf(database, ids, store)),
    ]),
    rows: groups.map(({ database, ids }) => ({
      database,
      roots: Object.entries(ROOTS).map(([table, column]) => ({ table, column, values: ids })),
      borrows: ['project', 'blob'],
    })),
  };
}

/**
 * A migrated session's rows in the frozen 1.x tables go too: opencode's own delete leaves that text behind.
 * The last two tables hold no foreign key to a session, so nothing cascades into them.
 */
const ROOTS = { session: 'id', session_v2: 'id', event_sequence: 'aggregate_id', job: 'session_id' };

/** The files that belong to these sessions: long outputs of their tools, and their diffs. */
function sideFilesOf(database: string, ids: readonly string[], store: Store): string[] {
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
