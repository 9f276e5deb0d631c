// Each project has a database of its own. The store's directory holds only the list of projects.
import { dirname, isAbsolute, resolve } from 'node:path';
import {
  asNumber,
  asObjects,
  asText,
  asTime,
  type Belongings,
  columnsOf,
  type Fields,
  findHung,
  groupBy,
  isObject,
  isWithin,
  parseJson,
  query,
  readText,
  SECOND,
  type Session,
  type Source,
  type Store,
  statFile,
} from '../../src/kit/index.ts';

export const DATABASE_NAME = 'crush.db';
export const usualDataDir = (project: string): string => `${project}/.crush`;
const PLACEHOLDERS = ['New Session', 'Untitled Session'];

/** Crush counts in seconds, whatever its schema's comments say. */
export function timeOf(seconds: unknown): number | undefined {
  return asTime((asNumber(seconds) ?? 0) * SECOND);
}

/** The latest that something recorded at this second can have happened. */
export const endOf = (seconds: unknown): number => (timeOf(seconds) ?? 0) + SECOND - 1;

/** Each database, with the directory of its sessions. Entries stay in the list after their projects are gone. */
function readProjects(store: Store): Map<string, string | undefined> {
  const path = `${store.dir}/projects.json`;
  const registry = statFile(store, path) ? parseJson(readText(path)) : {};
  if (!isObject(registry)) throw new Error('projects.json is not a JSON object');
  const projects = asObjects(registry.projects).flatMap((project) => {
    const cwd = asText(project.path);
    if (!cwd || !isAbsolute(cwd)) return [];
    return { cwd, database: resolve(cwd, asText(project.data_dir) ?? usualDataDir(cwd), DATABASE_NAME) };
  });
  // Which path a session used is unrecorded. Unless one holds all the others, its directory is unknown.
  const outermost = (sharers: typeof projects): string | undefined =>
    sharers.find(({ cwd }) => sharers.every((other) => isWithin(other.cwd, cwd)))?.cwd;
  const byDatabase = groupBy(projects, ({ database }) => database);
  return new Map(Array.from(byDatabase, ([database, sharers]) => [database, outermost(sharers)]));
}

export async function discover(store: Store, wanted: (id: string) => boolean): Promise<Source[]> {
  const projects = readProjects(store);
  const hung = await findHung([...projects.keys()]);
  const sources = new Map<string, Source>();
  for (const [path, cwd] of projects) {
    try {
      if (hung.has(path)) throw new Error('its drive does not answer');
      for (const source of sourcesIn(path, cwd, store)) {
        // A copied project has the same sessions. The copy that has gone on since stands for them.
        const rival = sources.get(source.id);
        if (wanted(source.id) && (!rival || source.modified > rival.modified)) sources.set(source.id, source);
      }
    } catch (error) {
      store.unreadable(path, error);
    }
  }
  return [...sources.values()];
}

/** A reply grows in its own row, without touching its session's. */
const SESSIONS = `SELECT id, parent_session_id, title, message_count, cost, updated_at,
  (SELECT octet_length(parts) FROM messages WHERE session_id = sessions.id ORDER BY rowid DESC LIMIT 1) AS last_size
  FROM sessions`;

/** A database has no tables until Crush has started up. */
export const hasSessions = (database: string): boolean => columnsOf(database, 'sessions').length > 0;

/** Without the ledger of its migrations, which comes first. Any other table means that sessions should be there. */
const OWN_TABLES =
  "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('goose_db_version', 'sqlite_sequence')";

function sourcesIn(path: string, cwd: string | undefined, store: Store): Source[] {
  const stats = statFile(store, path);
  if (!stats || query(path, OWN_TABLES).length === 0) return [];
  return query(path, SESSIONS).flatMap((row) => {
    const id = asText(row.id);
    return id ? { id, path, uid: stats.uid, ...factsOf(row, cwd) } : [];
  });
}

function factsOf(row: Fields, cwd: string | undefined): Pick<Source, 'modified' | 'stamp' | 'known'> {
  const title = asText(row.title);
  return {
    modified: endOf(row.updated_at),
    stamp: [row.updated_at, row.message_count, row.last_size, row.cost].join(':'),
    known: {
      cwd,
      title: PLACEHOLDERS.includes(title ?? '') ? undefined : title,
      parent: asText(row.parent_session_id),
    },
  };
}

/** Crush's own delete command leaves the sub-agents behind, and is not in every version. */
export function owns(session: Session): Belongings {
  const database = session.source.path;
  const values = [session, ...session.subagents].map(({ id }) => id);
  return {
    paths: [],
    rows: [{ database, roots: [{ table: 'sessions', column: 'id', values }] }],
    storeDir: dirname(database),
  };
}
