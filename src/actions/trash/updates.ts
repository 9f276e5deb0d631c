// Columns that a move sets in an agent's database, with the values that they had.
import { isDeepStrictEqual } from 'node:util';
import { asObject, type Fields } from '../../kit/json.ts';
import type { RowChange } from '../../kit/rewrite.ts';
import type { Database } from '../../kit/sqlite.ts';
import { groupBy } from '../../model/collections.ts';
import { Refusal } from '../plan.ts';
import type { Comparison } from './files.ts';
import { withDatabase } from './rows.ts';
import { nameList, quoteName } from './schema.ts';

export interface RowUpdate {
  database: string;
  table: string;
  where: Fields;
  before: Fields;
  after: Fields;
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
  withDatabase(update.database, 'read', null, (database) => valuesIn(database, update));

export function readUpdates(changes: readonly RowChange[]): RowUpdate[] {
  return changes.flatMap(({ database, table, where, set: after }) => {
    const before = valuesNow({ database, table, where, after });
    return before ? { database, table, where, before, after } : [];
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
    withDatabase(path, 'write', null, (database) => {
      const setAll = database.transaction(() => {
        for (const update of own) {
          const { table, where, before, after } = update;
          const values = valuesIn(database, update);
          if (![before, after].some((known) => isDeepStrictEqual(values, known))) {
            throw new Refusal('changed', 'was written to just now');
          }
          database
            .prepare(
              `UPDATE ${quoteName(table)} SET ${assignments(update[side], ', ')} WHERE ${assignments(where, ' AND ')}`,
            )
            .run(Object.values(update[side]), Object.values(where));
        }
      });
      setAll.immediate();
    });
  }
}
