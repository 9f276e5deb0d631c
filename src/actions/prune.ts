// Chooses sessions by policy. Deleting them is `delete`'s work.

import { statSync } from 'node:fs';
import { strictStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { type Choice, choose } from '../inventory/choose.ts';
import { eventsOf, transcriptsOf } from '../inventory/conversation.ts';
import { ownedDataOf } from '../inventory/owned.ts';
import { isListed, isStored, type Row, type StoredRow } from '../inventory/row.ts';
import { passes, select } from '../inventory/select.ts';
import { readText } from '../kit/files.ts';
import type { Transcript } from '../kit/handler.ts';
import { isObject, parseJson } from '../kit/json.ts';
import { groupBy, lazy } from '../model/collections.ts';
import type { Plan } from '../model/plan.ts';
import { NO_FILTERS, type Selection } from '../model/selection.ts';
import { isStep } from '../model/steps.ts';
import { deleteAction } from './delete.ts';
import { type DeleteStep, planDeleteOf } from './delete-plan.ts';
import { refreshCopies } from './pin-copies.ts';
import type { Action } from './runner.ts';
import { chosenOf } from './targets.ts';

export interface Policy {
  /** How many of each project's newest sessions stay. */
  keep: number;
  largerThan?: number;
  /** Takes only these, in the place of the listed sessions. */
  hidden?: 'empty' | 'archived';
  purge: boolean;
}

export function pruneAction(workspace: Workspace, selection: Selection, policy: Policy): Action<DeleteStep> {
  const choice = lazy(() => choose(workspace, selection, { unlisted: true }));
  const deleting = deleteAction(workspace, { dupes: false, purge: policy.purge }, async () =>
    planPrune(workspace, await choice(), selection, policy),
  );
  return {
    ...deleting,
    // The copies come last, since on a full disk they need the room that a purge has made.
    after: async (done) => [
      ...((await deleting.after?.(done)) ?? []),
      ...(await refreshCopies(workspace, (await choice()).inventory)),
    ],
  };
}

async function planPrune(
  workspace: Workspace,
  choice: Choice,
  selection: Selection,
  policy: Policy,
): Promise<Plan<DeleteStep>> {
  const { inventory } = choice;
  const { keep, largerThan, hidden, purge } = policy;
  const isOfKind = (row: StoredRow): boolean => (hidden ? row.session.hidden === hidden : isListed(row));
  const stored = inventory.rows.filter(isStored).filter(({ session }) => session.parent === null);
  // Counted before age and size narrow the choice, so that a further option never takes more.
  const { agents, places } = selection.filters;
  const counted = stored.filter(
    (row) => (isListed(row) || isOfKind(row)) && passes(row, { ...NO_FILTERS, agents, places }),
  );
  const kept = newestOfEachProject(counted, keep);

  const { rows, named, unmatched } = select(stored, selection, { unlisted: true });
  const chosen: Row[] = [];
  for (const row of rows.filter(isStored)) {
    if (!isOfKind(row) || kept.has(row) || !(row.instance.handler.owns || named.has(row))) continue;
    if (hidden === 'empty' && !isSurelyEmpty(row)) continue;
    // One that cannot be measured is not known to be large.
    if (largerThan === undefined || ((await ownedDataOf(row).catch(() => null))?.bytes ?? 0) > largerThan)
      chosen.push(row);
  }
  return planDeleteOf(workspace, chosenOf({ ...choice, rows: chosen, named, unmatched }), { dupes: false, purge });
}

/** A session with no recorded directory may be the newest of its project. */
function newestOfEachProject(rows: readonly StoredRow[], count: number): Set<Row> {
  if (count === 0) return new Set();
  const newestFirst = rows.toSorted((a, b) => b.session.lastUsed - a.session.lastUsed);
  return new Set(
    [...groupBy(newestFirst, ({ cwd }) => cwd)].flatMap(([cwd, own]) => (cwd ? own.slice(0, count) : own)),
  );
}

/** No agent writes this much before the first prompt, so a larger file holds something that we do not understand. */
const LARGEST_EMPTY = 256 * 1024;

/** A summary looks at a part of a session, and passes over bad lines. This reads all of it. */
function isSurelyEmpty(row: StoredRow): boolean {
  const { instance, session } = row;
  if (!instance.handler.events || session.subagents.length > 0 || session.builtOn.length > 0) return false;
  try {
    const transcripts = transcriptsOf(instance, session, strictStoreOf(instance));
    if (!transcripts.every(isWhollyReadable)) return false;
    for (const event of eventsOf(row, transcripts, false)) if (isStep(event)) return false;
    return true;
  } catch {
    return false;
  }
}

function isWhollyReadable({ path, lacks }: Transcript): boolean {
  if (lacks) return false;
  if (!path.endsWith('.jsonl')) return true;
  if (statSync(path).size > LARGEST_EMPTY) return false;
  return readText(path)
    .split('\n')
    .every((line) => line.trim() === '' || isObject(parseJson(line)));
}
