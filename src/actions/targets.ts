// Finds the sessions that an action is about, from a selection or from rows that were shown.

import { lstatSync } from 'node:fs';
import type { Workspace } from '../config/workspace.ts';
import type { Choice } from '../inventory/choose.ts';
import { type Inventory, takeInventory } from '../inventory/inventory.ts';
import { keyOf, type Row, viewOf } from '../inventory/row.ts';
import { emptyPlan, notFoundTarget, type Plan, Refusal, setAside, type Target } from '../model/plan.ts';
import { notFound } from '../model/selection.ts';
import type { SessionView } from '../model/view.ts';

/** The sessions to act on. The inventory has their stores whole, since a session that stays may depend on one that goes. */
export interface Chosen {
  rows: readonly Row[];
  named: ReadonlySet<Row>;
  inventory: Inventory;
  /** A plan to start from, with what was asked for and not found. */
  start: Plan<never>;
}

export function chosenOf({ rows, named, inventory, unmatched, problems }: Choice): Chosen {
  return {
    rows,
    named,
    inventory,
    start: { ...emptyPlan(problems()), failed: unmatched.map(notFound).map(notFoundTarget) },
  };
}

/** A plan for these sessions that has yet to be filled. */
export function planFor<Step extends Target>({ start }: Chosen): Plan<Step> {
  return { planned: [], skipped: [...start.skipped], failed: [...start.failed], problems: [...start.problems] };
}

/** Sessions that were on the screen, as they are now. One key can mark hundreds, so several get the caution of a sweep. */
export async function chooseShown(workspace: Workspace, shown: readonly SessionView[]): Promise<Chosen> {
  const inventory = await takeInventory(workspace);
  const current = new Map(inventory.rows.map((row) => [keyOf(row), row]));
  const rows = shown.flatMap(({ key }) => current.get(key) ?? []);
  const start = emptyPlan<never>(
    inventory.problems.filter(({ agent }) => !agent || shown.some((session) => session.agent === agent)),
  );
  for (const session of shown.filter(({ key }) => !current.has(key))) {
    setAside(start, targetOfView(session, false), whyMissing(session, inventory));
  }
  return { rows, named: new Set(shown.length === 1 ? rows : []), inventory, start };
}

export const targetOf = (row: Row, named: boolean): Target => targetOfView(viewOf(row), named);

export function targetOfView({ agent, id, live, title, cwd, lastUsed }: SessionView, named: boolean): Target {
  const unmeasured = { bytes: null, trashId: null };
  return {
    agent,
    session: id,
    pids: live?.pids ?? [],
    title,
    cwd,
    lastUsed: lastUsed ?? undefined,
    named,
    ...unmeasured,
  };
}

/** Why a session that was seen earlier is not in this inventory. It is gone only if its store could be read. */
export function whyMissing({ agent, path }: SessionView, { problems }: Inventory): Refusal {
  const own = problems.filter((problem) => problem.agent === agent);
  const cause = own.find(({ message }) => path && message.includes(path)) ?? own.find(({ incomplete }) => incomplete);
  return cause && !(path && isSurelyAbsent(path))
    ? new Refusal('error', `was left as it is: ${cause.message}`)
    : new Refusal('changed', 'is already gone');
}

function isSurelyAbsent(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) === undefined;
  } catch {
    return false;
  }
}
