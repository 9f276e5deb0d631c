// A session's database rows. They are saved into a small database of their own, which keeps every value as it is.
import { existsSync, writeFileSync } from 'node:fs';
import type { RowGroup } from '../../kit/handler.ts';
import { type Database, openDatabase, openReadOnly } from '../../kit/sqlite.ts';
import { sum } from '../../model/collections.ts';
import { errorCode } from '../../model/errors.ts';
import { Refusal } from '../../model/plan.ts';
import { SECOND } from '../../model/time.ts';
import { flush, PRIVATE_FILE } from '../../platform/writing.ts';
import type { Comparison } from './files.ts';
import { hasRows, nameList, primaryKey, quoteName, rowSetsOf, selectRows, tableColumns } from './schema.ts';

export interface SavedRows {
  database: string;
  /** Each after those that it hangs from. */
  tables: string[];
  borrowed: string[];
  expendable: boolean;
}

const WRITER_PATIENCE = 10 * SECOND;

/** Works on an agent's database, with a second one attached as `saved`. */
export function withAgentDatabase<T>(
  path: string,
  access: 'read' | 'write',
  saved: string | null,
  work: (database: Database) => T,
): T {
  const database =
    access === 'read' ? openReadOnly(path) : openDatabase(path, { fileMustExist: true, timeout: WRITER_PATIENCE });
  try {
    if (saved) database.prepare('ATTACH ? AS saved').run(saved);
    if (access === 'write') database.pragma('main.synchronous = FULL');
    return work(database);
  } finally {
    database.close();
  }
}

/** The bytes in the rows' values, which is near enough to what they take in the file. */
export function measureRows(group: RowGroup): number {
  return withAgentDatabase(group.database, 'read', null, (database) =>
    sum(rowSetsOf(database, group).owned, (set) => {
      const lengths = tableColumns(database, set.table).map((column) => `total(octet_length(${quoteName(column)}))`);
      return Number(
        database
          .prepare(`SELECT ${lengths.join(' + ')} FROM (${selectRows(database, set)})`)
          .pluck()
          .get(),
      );
    }),
  );
}

export function saveRows(group: RowGroup, file: string): SavedRows {
  writeFileSync(file, '', { mode: PRIVATE_FILE });
  const saved = withAgentDatabase(group.database, 'write', file, (database) => {
    // Until the entry's manifest is written, a half-made file does no harm.
    database.pragma('saved.journal_mode = MEMORY');
    database.pragma('saved.synchronous = OFF');
    return database.transaction(() => {
      const { owned, borrowed } = rowSetsOf(database, group);
      const [tables = [], shared = []] = [owned, borrowed].map((sets) =>
        sets.flatMap((set) => {
          if (!hasRows(database, selectRows(database, set))) return [];
          database.exec(`CREATE TABLE saved.${quoteName(set.table)} AS ${selectRows(database, set)}`);
          return set.table;
        }),
      );
      return { database: group.database, tables, borrowed: shared, expendable: group.expendable === true };
    })();
  });
  flush(file);
  return saved;
}

/** One transaction. With `savedIn`, it first makes sure that no row has been written since they were saved there. */
export function removeRows(group: RowGroup, savedIn: string | null): void {
  withAgentDatabase(group.database, 'write', savedIn, (database) => {
    const remove = database.transaction(() => {
      const { owned } = rowSetsOf(database, group);
      if (
        savedIn &&
        !group.expendable &&
        !owned.every((set) => isSaved(database, set.table, selectRows(database, set)))
      ) {
        throw new Refusal('changed', 'was written to just now');
      }
      for (const { table, where } of owned.toReversed())
        database.exec(`DELETE FROM main.${quoteName(table)} WHERE ${where}`);
    });
    remove.immediate();
  });
}

function isSaved(database: Database, table: string, select: string): boolean {
  const hasCopy = tableColumns(database, table, 'saved').length > 0;
  return !hasRows(database, hasCopy ? `${select} EXCEPT SELECT * FROM saved.${quoteName(table)}` : select);
}

/** Whether another database has every row that hangs from this session's own, unchanged. */
export function hasAllRows(other: string, group: RowGroup): boolean {
  return withAgentDatabase(group.database, 'read', other, (database) =>
    rowSetsOf(database, group)
      .owned.filter(({ table }) => !group.roots.some((root) => root.table === table))
      .every((set) => !hasRows(database, rowsLackedBy(database, 'saved', set.table, selectRows(database, set)))),
  );
}

/** The columns that both copies of a table have. The agent may have been upgraded in between. */
function sharedColumns(database: Database, table: string): string[] {
  const current = tableColumns(database, table);
  return tableColumns(database, table, 'saved').filter((column) => current.includes(column));
}

/** The rows of `select` that a schema's table does not have. It looks them up by key, since the table may be huge. */
function rowsLackedBy(database: Database, schema: string, table: string, select: string): string {
  const columns = sharedColumns(database, table);
  if (columns.length === 0) return select;
  const key = primaryKey(database, table);
  const alike = [...key, ...columns]
    .map((column) => `theirs.${quoteName(column)} IS ours.${quoteName(column)}`)
    .join(' AND ');
  return `SELECT ${nameList(columns)} FROM (${select}) AS ours
    WHERE NOT EXISTS (SELECT 1 FROM ${schema}.${quoteName(table)} AS theirs WHERE ${alike})`;
}

const missingRows = (database: Database, table: string): string =>
  rowsLackedBy(database, 'main', table, `SELECT * FROM saved.${quoteName(table)}`);

/** 'absent' if any row is to be put back, and 'differs' if one's place is taken by another. */
export function compareRows(saved: SavedRows, file: string): Comparison {
  if (saved.tables.length === 0 || saved.expendable) return 'same';
  if (!existsSync(saved.database))
    throw new Refusal('conflict', `belongs in ${saved.database}, which is gone: start the agent once`);
  return withAgentDatabase(saved.database, 'read', file, (database) => {
    const gone = saved.tables.find((table) => tableColumns(database, table).length === 0);
    if (gone) throw new Refusal('conflict', `needs the table ${gone}, which ${saved.database} no longer has`);
    const incomplete = saved.tables.filter((table) => hasRows(database, missingRows(database, table)));
    const isTaken = (table: string): boolean => {
      const key = nameList(primaryKey(database, table));
      const clashes = `SELECT 1 FROM (${missingRows(database, table)}) WHERE (${key}) IN (SELECT ${key} FROM main.${quoteName(table)})`;
      return key !== '' && hasRows(database, clashes);
    };
    return incomplete.some(isTaken) ? 'differs' : incomplete.length > 0 ? 'absent' : 'same';
  });
}

export function putBackRows(saved: SavedRows, file: string): void {
  if (saved.tables.length === 0 || (saved.expendable && !existsSync(saved.database))) return;
  try {
    withAgentDatabase(saved.database, 'write', file, (database) => {
      const insert = (table: string, verb: string): void => {
        const columns = nameList(sharedColumns(database, table));
        database.exec(`${verb} INTO main.${quoteName(table)} (${columns}) ${missingRows(database, table)}`);
      };
      const putBack = database.transaction(() => {
        database.pragma('defer_foreign_keys = ON');
        for (const table of saved.borrowed) insert(table, 'INSERT OR IGNORE');
        // Children first, so that a trigger which counts them into their parent finds none to change.
        for (const table of saved.tables.toReversed()) insert(table, 'INSERT');
      });
      putBack.immediate();
    });
  } catch (error) {
    // Newer rows, or a newer schema, stand in the way. The agent makes these anew.
    if (!saved.expendable || !/^SQLITE_(CONSTRAINT|ERROR)/.test(errorCode(error) ?? '')) throw error;
  }
}
