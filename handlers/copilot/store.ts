// A session is a folder. It has a transcript from its first prompt on, and is no session before that.
import { dirname } from 'node:path';
import {
  asText,
  type Belongings,
  combineSources,
  fileSource,
  listNames,
  query,
  type RowGroup,
  type Session,
  type Source,
  type Store,
  statFile,
} from '../../src/kit/index.ts';

export const transcriptPath = (store: Store, id: string): string => `${store.dir}/session-state/${id}/events.jsonl`;
export const workspacePath = (transcript: string): string => `${dirname(transcript)}/workspace.yaml`;

export function discover(store: Store, wanted: (id: string) => boolean): Source[] {
  // Early versions left loose files among the folders.
  const ids = listNames(store, `${store.dir}/session-state`).filter((name) => !name.includes('.') && wanted(name));
  return ids.flatMap((id) => {
    const transcript = fileSource(store, id, transcriptPath(store, id));
    const workspace = transcript && fileSource(store, id, workspacePath(transcript.path));
    return workspace ? combineSources([transcript, workspace]) : (transcript ?? []);
  });
}

export function owns({ id, source }: Session, store: Store): Belongings {
  const index = `${store.dir}/session-store.db`;
  return { paths: [source.path, dirname(source.path)], rows: statFile(store, index) ? [indexRows(index, id)] : [] };
}

const TABLES_BY_SESSION = `SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
  WHERE tables.type = 'table' AND columns.name = 'session_id'`;

/** Copilot's search index repeats the conversation, and nothing in it cascades. A session resumes without it. */
function indexRows(database: string, id: string): RowGroup {
  const tables = query(database, TABLES_BY_SESSION).flatMap(({ name }) => asText(name) ?? []);
  const roots = [{ table: 'sessions', column: 'id' }, ...tables.map((table) => ({ table, column: 'session_id' }))];
  return { database, roots: roots.map((root) => ({ ...root, values: [id] })), expendable: true };
}
