// Columns that a move sets in an agent's database, with the values that they had.
import { isDeepStrictEqual } from 'node:util';
import { asObject, type Fields } from '../../kit/json.ts';
import type { RowChange } from '../../kit/rewrite.ts';
import type { Database } from '../../kit/sqlite.ts';
import { groupBy } from '../../model/collections.ts';
import { Refusal } from '../../model/plan.ts';
import type { Comparison } from './files.ts';
import { withAgentDatabase } from './rows.ts';
import { nameList, primaryKey, quoteName } from './schema.ts';

export interface RowUpdate {
  database: string;
  table: string;
  where: Fields;
  before: Fields;
  after: Fields;
  /** A row that had to be added for the new values to refer to. */
  added?: SharedRow;
}

export interface SharedRow {
  table: string;
  row: Fields;
}

const assignments = (fields: Fields, separator: string): string =>
  Object.keys(fields)
    .map((column) => `${quoteName(column)} = ?`)
    .join(separator);

function valuesIn(database: Database, { table, where, after }: Omit<RowUpdate, 'before'>): Fields | undefined {
  const sql = `SELECT ${nameList(Object.keys(after))} FROM ${quoteName(table)} WHERE ${assignments(where, ' AND ')}`;
  const [row, another] = database.prepare(sql).all(Object.values(where));
  if (another) throw new Error(`more than one row of ${table} would change`);
  return row === undefined ? undefined : { ...asObject(row) };
}

const valuesNow = (update: Omit<RowUpdate, 'before'>): Fields | undefined =>
  withAgentDatabase(update.database, 'read', null, (database) => valuesIn(database, update));

function hasKeyOf(database: Database, { table, row }: SharedRow): boolean {
  const where = Object.fromEntries(primaryKey(database, table).map((column) => [column, row[column]]));
  const sql = `SELECT 1 FROM ${quoteName(table)} WHERE ${assignments(where, ' AND ')}`;
  return database.prepare(sql).get(Object.values(where)) !== undefined;
}

function addIfMissing(database: Database, shared: SharedRow): void {
  if (hasKeyOf(database, shared)) return;
  const columns = Object.keys(shared.row);
  const sql = `INSERT INTO ${quoteName(shared.table)} (${nameList(columns)}) VALUES (${columns.map(() => '?').join()})`;
  database.prepare(sql).run(Object.values(shared.row));
}

const REFERENCES = `SELECT tables.name AS child, keys."from", keys."to"
  FROM sqlite_schema AS tables, pragma_foreign_key_list(tables.name) AS keys
  WHERE tables.type = 'table' AND keys."table" = ? COLLATE NOCASE`;

/** Other sessions may hang from it by now, and a delete would cascade to them. */
function removeIfUnused(database: Database, { table, row }: SharedRow): void {
  const [key = ''] = primaryKey(database, table);
  const isUsed = database
    .prepare<[string], { child: string; from: string; to: string | null }>(REFERENCES)
    .all(table)
    .some(({ child, from, to }) =>
      database.prepare(`SELECT 1 FROM ${quoteName(child)} WHERE ${quoteName(from)} IS ?`).get(row[to ?? key] ?? null),
    );
  if (!isUsed)
    database.prepare(`DELETE FROM ${quoteName(table)} WHERE ${assignments(row, ' AND ')}`).run(Object.values(row));
}

export function readUpdates(changes: readonly RowChange[]): RowUpdate[] {
  return changes.flatMap(({ database, table, where, set: after, needs }) => {
    const before = valuesNow({ database, table, where, after });
    const isMissing = needs && withAgentDatabase(database, 'read', null, (opened) => !hasKeyOf(opened, needs));
    return before ? { database, table, where, before, after, added: isMissing ? needs : undefined } : [];
  });
}

export function compareUpdate(update: RowUpdate): Comparison {
  const values = valuesNow(update);
  if (isDeepStrictEqual(values, update.before)) return 'same';
  return isDeepStrictEqual(values, update.after) ? 'absent' : 'differs';
}

/** One transaction for each database. A row that has neither its old values nor its new ones stops it. */
export function setRows(updates: readonly RowUpdate[], side: 'before' | 'after'): void {
  for (const [path, own] of groupBy(updates, ({ database }) => database)) {
    withAgentDatabase(path, 'write', null, (database) => {
      const setAll = database.transaction(() => {
        for (const update of own) {
          const { table, where, before, after, added } = update;
          const values = valuesIn(database, update);
          if (![before, after].some((known) => isDeepStrictEqual(values, known))) {
            throw new Refusal('changed', 'was written to just now');
          }
          if (added && side === 'after') addIfMissing(database, added);
          database
            .prepare(
              `UPDATE ${quoteName(table)} SET ${assignments(update[side], ', ')} WHERE ${assignments(where, ' AND ')}`,
            )
            .run(Object.values(update[side]), Object.values(where));
        }
        for (const { added } of own) if (added && side === 'before') removeIfUnused(database, added);
      });
      setAll.immediate();
    });
  }
}
