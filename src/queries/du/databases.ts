// Each session's share of a database, from one pass over each table.
import type { RowGroup } from '../../kit/handler.ts';
import { withAgentDatabase } from '../../storage/trash/rows.ts';
import { quoteName, tableColumns } from '../../storage/trash/schema.ts';

interface Key {
  table: string;
  column: string;
}

const REFERENCES = `SELECT tables.name AS "table", keys."from" AS "column", keys."table" AS parent
  FROM sqlite_schema AS tables, pragma_foreign_key_list(tables.name) AS keys
  WHERE tables.type = 'table' AND keys.on_delete = 'CASCADE'`;

/** The bytes in the rows' values, by session id. Any one session's rows show which columns hold such ids. */
export function rowBytesBySession({ database: path, roots }: RowGroup): Map<unknown, number> {
  return withAgentDatabase(path, 'read', null, (database) => {
    const references = database.prepare<[], Key & { parent: string }>(REFERENCES).all();
    const children = references.filter(({ parent }) => roots.some(({ table }) => table === parent));
    // A table further down tends to repeat the id, under the name that it has in the table above.
    const grandchildren = references.flatMap(({ table, parent }) =>
      children.filter((child) => child.table === parent).map(({ column }) => ({ table, column })),
    );
    const keys = new Map([...grandchildren, ...children, ...roots].map(({ table, column }) => [table, column]));

    const shares = new Map<unknown, number>();
    for (const [table, key] of keys) {
      const columns = tableColumns(database, table);
      if (!columns.includes(key)) continue;
      const bytes = columns.map((column) => `total(octet_length(${quoteName(column)}))`).join(' + ');
      const sql = `SELECT ${quoteName(key)}, ${bytes} FROM ${quoteName(table)} GROUP BY 1`;
      for (const [id, size] of database.prepare<[], [unknown, number]>(sql).raw().iterate()) {
        shares.set(id, (shares.get(id) ?? 0) + size);
      }
    }
    return shares;
  });
}
