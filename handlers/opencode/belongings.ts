import { basename } from 'node:path';
import { asText, type Belongings, columnsOf, listNames, query, type Session, type Store } from '../../src/kit/index.ts';
import type { OpencodeSource } from './database.ts';

const KEYS = [
  ['session', 'id'],
  ['session_v2', 'id'],
  // These hold no foreign key to a session, so nothing cascades into them.
  ['event_sequence', 'aggregate_id'],
  ['job', 'session_id'],
] as const;

/** A migrated session's rows in the frozen 1.x tables go too. opencode's own delete leaves that text behind. */
export function owns(session: Session<OpencodeSource>, store: Store): Belongings {
  const database = session.source.path;
  const values = [session, ...session.subagents].map(({ id }) => id);
  return {
    paths: [
      ...namedIn(database, 'part', values, /^tool_\w+$/).map((name) => `${store.dir}/tool-output/${name}`),
      ...shellOutputs(store, namedIn(database, 'session_message', values, /^sh_\w+$/)),
      ...values.filter((id) => /^\w+$/.test(id)).map((id) => `${store.dir}/storage/session_diff/${id}.json`),
    ],
    rows: [
      { database, roots: KEYS.map(([table, column]) => ({ table, column, values })), borrows: ['project', 'blob'] },
    ],
  };
}

const OUTPUT_NAME = "coalesce(data ->> '$.state.metadata.outputPath', data ->> '$.shellID')";

/** The output files that these sessions' rows name. A fork's copied rows name its origin's files, and keep them. */
function namedIn(database: string, table: string, ids: readonly string[], pattern: RegExp): string[] {
  if (columnsOf(database, table).length === 0) return [];
  const rows = query(
    database,
    `SELECT ${OUTPUT_NAME} AS name FROM ${table} AS item JOIN (${sessionsSql(database)}) AS owner ON owner.id = item.session_id
     WHERE item.session_id IN (SELECT value FROM json_each(?)) AND json_valid(data) AND name IS NOT NULL
       AND coalesce(data ->> '$.state.time.start', data ->> '$.time.created') >= owner.time_created`,
    JSON.stringify(ids),
  );
  return rows.map(({ name }) => basename(asText(name) ?? '')).filter((name) => pattern.test(name));
}

function sessionsSql(database: string): string {
  return `SELECT id, time_created FROM ${columnsOf(database, 'session_v2').length > 0 ? 'session_v2' : 'session'}`;
}

function shellOutputs(store: Store, shells: readonly string[]): string[] {
  const projects = shells.length > 0 ? listNames(store, `${store.dir}/shell`) : [];
  return projects.flatMap((project) => shells.map((shell) => `${store.dir}/shell/${project}/${shell}.out`));
}
