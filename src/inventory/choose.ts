// Reads what a selection needs and selects from it. A store that the selection did not need is not its problem.

import type { Workspace } from '../config/workspace.ts';
import { unique } from '../model/collections.ts';
import type { Problem } from '../model/errors.ts';
import type { Selection } from '../model/selection.ts';
import { type Inventory, type Scope, takeInventory } from './inventory.ts';
import { requireSeen } from './live.ts';
import type { Row } from './row.ts';
import { type Selected, type SelectOptions, scopeOf, select } from './select.ts';

export interface Choice extends Selected {
  /** Of the handlers that the selection concerns. */
  inventory: Inventory;
  /** Those of the instances that it concerns, with any that later work has added to the inventory's. */
  problems(): Problem[];
}

export interface ChooseOptions extends SelectOptions, Pick<Scope, 'loose' | 'listing'> {
  /** True where only statuses are wanted. Otherwise the selected sessions have their questions. */
  withoutQuestions?: boolean;
  /** Reads only the sessions that may be selected. Otherwise their stores are read whole, as forks and costs need. */
  least?: boolean;
}

export async function choose(workspace: Workspace, selection: Selection, options: ChooseOptions = {}): Promise<Choice> {
  const { agents } = selection.filters;
  const { loose, listing, withoutQuestions } = options;
  const questionsOf = (row: Row): boolean => !withoutQuestions && select([row], selection, options).rows.length > 0;
  const scope = {
    ...(options.least && scopeOf(selection)),
    agents: options.everyAgent ? undefined : agents,
    loose,
    listing,
    questionsOf,
    counting: withoutQuestions,
  };
  return chooseFrom(await takeInventory(workspace, scope), selection, options);
}

export function chooseFrom(all: Inventory, selection: Selection, options: SelectOptions = {}): Choice {
  const { selectors, filters } = selection;
  if (filters.live || filters.statuses) requireSeen(all.scan);
  const selected = select(all.rows, selection, options);
  // A store that cannot be read may hide what an id failed to find, and anything that a sweep would.
  const isAllNamed =
    selectors.length > 0 && selected.unmatched.length === 0 && selectors.every(({ kind }) => kind !== 'path');
  const names = isAllNamed ? unique([...selected.named].map(({ instance }) => instance.name)) : filters.agents;
  const inventory = names && !options.everyAgent ? narrowed(all, names) : { ...all, problems: [...all.problems] };
  const problems = (): Problem[] => inventory.problems.filter(({ agent }) => !names || !agent || names.includes(agent));
  return { ...selected, inventory, problems };
}

function narrowed(inventory: Inventory, names: readonly string[]): Inventory {
  const { rows, scan, problems } = inventory;
  const handlers = new Set(scan.instances.flatMap(({ name, handler }) => (names.includes(name) ? handler : [])));
  const instances = scan.instances.filter(({ handler }) => handlers.has(handler));
  const kept = new Set([...names, ...instances.map(({ name }) => name)]);
  return {
    ...inventory,
    rows: rows.filter(({ instance }) => handlers.has(instance.handler)),
    scan: { ...scan, instances },
    problems: problems.filter(({ agent }) => !agent || kept.has(agent)),
  };
}
