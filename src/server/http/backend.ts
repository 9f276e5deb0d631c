import type { Context } from 'hono';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Row } from '../../inventory/row.ts';
import { Ambiguous, choiceOf, notFound, type SelectOptions, select } from '../../inventory/select.ts';
import type { Workspace } from '../../inventory/workspace.ts';
import { NO_FILTERS, type Selection, type Selector } from '../../model/selection.ts';
import { noteProblems, refuse } from './answers.ts';
import type { Parser } from './parser.ts';
import type { SharedIndex } from './shared-index.ts';
import type { SharedInventory } from './shared-inventory.ts';

/** What the routes answer from. */
export interface Backend {
  workspace: Workspace;
  parse: Parser;
  inventory: SharedInventory;
  index: SharedIndex;
}

export type Route = (context: Context, backend: Backend) => Response | Promise<Response>;

export const queryOf = ({ req }: Context): URLSearchParams => new URL(req.url).searchParams;
export const idOf = ({ req }: Context): string => req.param('id') ?? '';

/** Also tells the client what could not be read, since that may be why a session is missing. */
export function selectRows(context: Context, inventory: Inventory, selection: Selection, how?: SelectOptions): Row[] {
  noteProblems(context, inventory.problems);
  const { rows, unmatched } = select(inventory.rows, selection, how);
  return unmatched[0] ? refuse(404, notFound(unmatched[0])) : rows;
}

export function selectOne(context: Context, inventory: Inventory, selector: Selector): Row {
  const rows = selectRows(context, inventory, { selectors: [selector], filters: NO_FILTERS }, { hidden: true });
  if (rows.length > 1) throw new Ambiguous(selector.typed, rows.map(choiceOf));
  return rows[0] ?? refuse(404, notFound(selector));
}
