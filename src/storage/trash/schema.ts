// Which rows of a database belong to a session, worked out from its schema so that new tables are covered too.
import type { RowGroup } from '../../kit/handler.ts';
import type { Database } from '../../kit/sqlite.ts';
import { groupBy } from '../../model/collections.ts';

/** The rows of `table` that satisfy `where`. */
export interface RowSet {
  table: string;
  where: string;
}

interface ForeignKeyColumn {
  child: string;
  id: number;
  parent: string;
  from: string;
  to: string | null;
  onDelete: string;
}

interface ForeignKey {
  child: string;
  parent: string;
  from: string;
  to: string;
  cascades: boolean;
}

export const quoteName = (name: string): string => `"${name.replaceAll('"', '""')}"`;
export const nameList = (names: readonly string[]): string => names.map(quoteName).join(', ');
const quoteValue = (value: string): string => `'${value.replaceAll("'", "''")}'`;

export function tableColumns(database: Database, table: string, schema = 'main'): string[] {
  return database
    .prepare<[string, string], string>('SELECT name FROM pragma_table_info(?, ?)')
    .pluck()
    .all(table, schema);
}

export function primaryKey(database: Database, table: string): string[] {
  const sql = "SELECT name FROM pragma_table_info(?, 'main') WHERE pk > 0 ORDER BY pk";
  return database.prepare<[string], string>(sql).pluck().all(table);
}

function foreignKeys(database: Database): ForeignKey[] {
  const sql = `SELECT tables.name AS child, keys.id, keys."table" AS parent, keys."from", keys."to", keys.on_delete AS onDelete
    FROM main.sqlite_schema AS tables, pragma_foreign_key_list(tables.name, 'main') AS keys WHERE tables.type = 'table'`;
  const keys = groupBy(database.prepare<[], ForeignKeyColumn>(sql).all(), ({ child, id }) => `${id} ${child}`);
  return Array.from(keys.values(), (columns) => {
    const [{ child, parent, to, onDelete }] = columns;
    return {
      child,
      parent,
      from: nameList(columns.map(({ from }) => from)),
      to: nameList(to === null ? primaryKey(database, parent) : columns.map((column) => column.to ?? '')),
      cascades: onDelete === 'CASCADE',
    };
  });
}

/** `owned` has each table after those that it hangs from. `borrowed` are shared rows that these refer to. */
export function rowSetsOf(database: Database, group: RowGroup): { owned: RowSet[]; borrowed: RowSet[] } {
  const keys = foreignKeys(database);
  const roots = group.roots.filter(({ table, column }) => tableColumns(database, table).includes(column));
  const visited = new Map<string, string>();
  const owned: RowSet[] = [];

  const conditionOf = (table: string): string => {
    if (visited.has(table)) return visited.get(table) ?? '';
    visited.set(table, '');
    const direct = roots
      .filter((root) => root.table === table)
      .map(({ column, values }) => `${quoteName(column)} IN (${values.map(quoteValue).join(', ')})`);
    const inherited = keys
      .filter(({ child, parent, cascades }) => child === table && cascades && conditionOf(parent))
      .map(
        ({ parent, from, to }) =>
          `(${from}) IN (SELECT ${to} FROM main.${quoteName(parent)} WHERE ${conditionOf(parent)})`,
      );
    const where = [...direct, ...inherited].join(' OR ');
    visited.set(table, where);
    if (where) owned.push({ table, where });
    return where;
  };
  for (const table of [...roots.map((root) => root.table), ...keys.map(({ child }) => child)]) conditionOf(table);

  const borrowed = (group.borrows ?? []).flatMap((table) => {
    const references = keys
      .filter(({ child, parent }) => parent === table && conditionOf(child))
      .map(
        ({ child, from, to }) =>
          `(${to}) IN (SELECT ${from} FROM main.${quoteName(child)} WHERE ${conditionOf(child)})`,
      );
    return references.length > 0 ? [{ table, where: references.join(' OR ') }] : [];
  });
  return { owned, borrowed };
}

export function selectRows(database: Database, { table, where }: RowSet): string {
  return `SELECT ${nameList(tableColumns(database, table))} FROM main.${quoteName(table)} WHERE ${where}`;
}

export function hasRows(database: Database, select: string): boolean {
  return database.prepare(`${select} LIMIT 1`).get() !== undefined;
}
