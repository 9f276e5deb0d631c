import type { Workspace } from '../../config/workspace.ts';
import { type Inventory, takeInventory } from '../../inventory/inventory.ts';
import type { Row } from '../../inventory/row.ts';
import { notFound, scopeOf, selectOne } from '../../inventory/select.ts';
import { Failure, UsageError } from '../../model/errors.ts';
import { NO_FILTERS } from '../../model/selection.ts';
import { reportProblems } from './output.ts';
import { parseSelector } from './selection.ts';

/**
 * For the commands that take exactly one session. With `live`, a path means the one that runs there. With
 * `everything`, the inventory has all the other sessions too.
 */
export async function findOne(
  words: readonly string[],
  workspace: Workspace,
  { live = false, everything = false } = {},
): Promise<{ row: Row; inventory: Inventory }> {
  const [word, ...others] = words;
  if (word === undefined || others.length > 0) throw new UsageError('give one session id, or the start of one');
  const selector = parseSelector(word, workspace);
  const selection = { selectors: [selector], filters: { ...NO_FILTERS, live: live && selector.kind === 'path' } };
  const inventory = await takeInventory(workspace, everything ? {} : scopeOf(selection));
  const row = selectOne(inventory.rows, selector, selection.filters);
  // What could not be read may hide the session, or the process that has it open.
  reportProblems(inventory.problems.filter(({ agent }) => !row || agent === row.instance.name));
  if (!row) throw new Failure(notFound(selector));
  return { row, inventory };
}
