import type { Context } from 'hono';
import type { Workspace } from '../../config/workspace.ts';
import type { Choice } from '../../inventory/choose.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Row } from '../../inventory/row.ts';
import { notFound, selectOne } from '../../inventory/select.ts';
import type { Selector } from '../../model/selection.ts';
import type { Parser } from './parser.ts';
import { noteProblems, refuse } from './responses.ts';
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
export function rowsOf(context: Context, { rows, unmatched, problems }: Choice): Row[] {
  noteProblems(context, problems());
  return unmatched[0] ? refuse(404, notFound(unmatched[0])) : rows;
}

export function oneRow(context: Context, { rows, problems }: Inventory, selector: Selector): Row {
  const row = selectOne(rows, selector);
  noteProblems(
    context,
    problems.filter(({ agent }) => !row || !agent || agent === row.instance.name),
  );
  return row ?? refuse(404, notFound(selector));
}
