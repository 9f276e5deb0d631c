// Finds Copilot's sessions, and the files and rows that belong to each.
// A session is a folder. It has a transcript from its first prompt on, and is no session before that.
import { dirname } from 'node:path';
import type { Belongings, FileSource, Session, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asText } from '../../src/kit/index.ts';

export const workspaceOf = (transcript: string): string => `${dirname(transcript)}/workspace.yaml`;

export const folders = kit.fileStore({
  sessions: 'session-state/{id}/events.jsonl',
  companions: (path) => [workspaceOf(path)],
});
/** Early versions wrote the same records into one file for each session. */
const singleFiles = kit.fileStore({ sessions: 'session-state/{id}.jsonl' });

export function discover(store: Store, wanted: (id: string) => boolean): FileSource[] {
  const current = folders.discover(store, wanted);
  const ids = new Set(current.map(({ id }) => id));
  return current.concat(singleFiles.discover(store, (id) => wanted(id) && !ids.has(id)));
}

export function lookalikes(store: Store): kit.Lookalike[] {
  const earliest = kit.findPaths(store, store.dir, 'history-session-state/{id}.json');
  return [
    ...kit.filesUnder(store, `${store.dir}/session-state`, /^[^/]+(\/events)?\.jsonl$/),
    ...earliest.map(({ path }) => ({ path, why: 'is in the format of the first Copilot CLI' })),
  ];
}

export function owns({ id, source }: Session, store: Store): Belongings {
  const folder = `${store.dir}/session-state/${id}`;
  return { paths: kit.unique([source.path, folder, `${folder}.jsonl`]), rows: indexRows(id, store) };
}

const TABLES_BY_SESSION = `SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
  WHERE tables.type = 'table' AND columns.name = 'session_id'`;

/** Copilot's search index repeats the conversation, and nothing in it cascades. A session resumes without it. */
function indexRows(id: string, store: Store): kit.RowGroup[] {
  const database = `${store.dir}/session-store.db`;
  if (!kit.statFile(store, database)) return [];
  const tables = kit.query(database, TABLES_BY_SESSION).flatMap(({ name }) => asText(name) ?? []);
  const roots = [{ table: 'sessions', column: 'id' }, ...tables.map((table) => ({ table, column: 'session_id' }))];
  return [{ database, roots: roots.map((root) => ({ ...root, values: [id] })), expendable: true }];
}

/** A key at the margin, the rest of its line, and the indented or empty lines after it. */
const YAML_ENTRY = /^(\w+): *([^\n]*)((?:\n(?: [^\n]*)?(?![^\n]))*)/gm;

/** workspace.yaml is one flat mapping of scalars, which is too little YAML to load a parser for in every listing. */
export function readWorkspace(path: string): Record<string, string | undefined> {
  const entries = kit.readOptional(path).replaceAll('\r\n', '\n').matchAll(YAML_ENTRY);
  return Object.fromEntries(Array.from(entries, ([, key, first = '', rest = '']) => [key, scalar(first, rest)]));
}

/** Lines are joined with spaces, even those of a block: only a title has several. */
function scalar(first: string, rest: string): string | undefined {
  const isBlock = /^[|>]/.test(first);
  const text = (isBlock ? rest : first + rest).trim().replace(/ *\n\s*/g, ' ');
  if (isBlock) return asText(text);
  if (text.startsWith("'")) return asText(text.slice(1, -1).replaceAll("''", "'"));
  if (text.startsWith('"')) return asText(kit.parseJson(text) ?? text.slice(1, -1));
  return text === 'null' || text === '~' ? undefined : asText(text);
}
