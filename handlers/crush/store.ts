// Finds Crush's databases through its list of projects, and the sessions in each.
import { basename, isAbsolute, resolve } from 'node:path';
import type { Fields, SessionDatabase, Source } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asNumber, asObjects, asText, asTime, isObject, SECOND } from '../../src/kit/index.ts';

export const DATABASE_NAME = 'crush.db';
const PLACEHOLDER_TITLE = /^(New|Untitled) Session$/;

export const usualDataDir = (project: string): string => `${project}/.crush`;
/** Crush counts in seconds, whatever its schema's comments say. */
export const timeOf = (seconds: unknown): number | undefined => asTime((asNumber(seconds) ?? 0) * SECOND);
/** The latest that something recorded at this second can have happened. */
export const endOf = (seconds: unknown): number => (timeOf(seconds) ?? 0) + SECOND - 1;

interface Project {
  /** Relative where Crush was started with a relative --cwd. */
  cwd: string;
  dataDir: string;
}

const registryOf = ({ dir }: kit.Store): string => `${dir}/projects.json`;

/** Entries stay in the list after their projects are gone. */
function registered(store: kit.Store): Project[] {
  const file = registryOf(store);
  const registry = kit.statFile(store, file) ? kit.parseJson(kit.readText(file)) : {};
  if (!isObject(registry)) throw new Error('projects.json is not a JSON object');
  return asObjects(registry.projects).flatMap(({ path, data_dir }) => {
    const cwd = asText(path);
    return cwd ? { cwd, dataDir: asText(data_dir) ?? usualDataDir(cwd) } : [];
  });
}

/** Where an entry's database may be. Crush enters a relative directory first, and finds its data from there. */
function placesOf({ cwd, dataDir }: Project, all: readonly Project[]): { cwd?: string; path: string }[] {
  const within = (root: string, folder: string): { cwd: string; path: string } => ({
    cwd: root,
    path: resolve(root, folder, DATABASE_NAME),
  });
  // One run with --data-dir replaces the entry, and the project's own sessions are still there.
  if (isAbsolute(cwd))
    return kit.unique([resolve(cwd, dataDir), usualDataDir(cwd)]).map((folder) => within(cwd, folder));
  const namesakes = all.filter((other) => isAbsolute(other.cwd) && basename(other.cwd) === basename(cwd));
  if (namesakes.length === 0 && isAbsolute(dataDir)) return [{ path: resolve(dataDir, DATABASE_NAME) }];
  return namesakes.map((other) => within(other.cwd, dataDir));
}

export function lookalikes(store: kit.Store): kit.Lookalike[] {
  const all = registered(store);
  const lost = all.filter((project) => placesOf(project, all).length === 0).map(({ cwd }) => cwd);
  const why = `has only a relative path for ${lost.join(', ')}: start Crush once in that directory, without --cwd`;
  return lost.length > 0 ? [{ path: registryOf(store), why }] : [];
}

export async function databases(store: kit.Store): Promise<SessionDatabase[]> {
  const all = registered(store);
  const projects = all.flatMap((project) => placesOf(project, all));
  const byPath = kit.groupBy(projects, ({ path }) => path);
  const hung = await kit.findHung([...byPath.keys()]);
  for (const path of hung) store.unreadable(path, new Error('its drive does not answer'));
  // Which project a session was in is unrecorded. Unless one holds all that share the database, it is unknown.
  return Array.from(byPath, ([path, sharers]) => ({
    path,
    cwd: sharers.find(({ cwd }) => cwd && sharers.every((other) => kit.isWithin(other.cwd ?? cwd, cwd)))?.cwd,
  })).filter(({ path }) => !hung.has(path));
}

/** A database has no tables until Crush has started up, and the ledger of its migrations comes first. */
const OWN_TABLES =
  "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('goose_db_version', 'sqlite_sequence')";
/** A reply grows in its own row, without touching its session's. */
const LAST_SIZE = 'SELECT octet_length(parts) FROM messages WHERE session_id = sessions.id ORDER BY rowid DESC LIMIT 1';
const COLUMNS = 'id, parent_session_id, title, message_count, cost, updated_at';

export function sessions({ path, cwd }: SessionDatabase): kit.SessionRow[] {
  if (kit.query(path, OWN_TABLES).length === 0) return [];
  const gauges = kit.selectList(path, 'sessions', ['prompt_tokens', 'completion_tokens']);
  return kit.query(path, `SELECT ${COLUMNS}, ${gauges}, (${LAST_SIZE}) AS last_size FROM sessions`).map((row) => ({
    id: asText(row.id) ?? '',
    modified: endOf(row.updated_at),
    stamp: [row.updated_at, row.message_count, row.last_size, row.cost].join(':'),
    known: {
      cwd,
      title: asText(asText(row.title)?.replace(PLACEHOLDER_TITLE, '')),
      parent: asText(row.parent_session_id),
      // Each request overwrites these, and Crush shows their sum.
      contextTokens: kit.asCount(row.prompt_tokens) + kit.asCount(row.completion_tokens) || undefined,
    },
  }));
}

export const sessionRow = ({ id, path }: Source): Fields =>
  kit.query(path, 'SELECT * FROM sessions WHERE id = ?', id)[0] ?? {};
