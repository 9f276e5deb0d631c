// Shrinks large sessions by cutting what no later turn needs whole.

import { installedVersion } from '../config/commands.ts';
import { strictStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { choose } from '../inventory/choose.ts';
import { ownedDataOf } from '../inventory/owned.ts';
import { keyOf, type Row } from '../inventory/row.ts';
import { sum } from '../model/collections.ts';
import { Refusal } from '../model/plan.ts';
import type { Selection } from '../model/selection.ts';
import { USUAL_MIN_SIZE } from '../queries/du/savings.ts';
import { changesOf, type PlannedChange } from '../storage/rewrite/changes.ts';
import { sizeAfter } from '../storage/rewrite/produce.ts';
import type { Prepare } from './batch.ts';
import { type RewriteStep, rewriteAction } from './rewrite.ts';
import type { Action } from './runner.ts';
import { type Chosen, chosenOf } from './targets.ts';

export function compactAction(
  workspace: Workspace,
  selection: Selection,
  minSize = USUAL_MIN_SIZE,
): Action<RewriteStep> {
  // Measuring reads the whole file, and the plan is made a second time only for sessions that have not changed.
  const savings = new Map<string, number>();
  const savingOf = async (row: Row, change: PlannedChange): Promise<number> => {
    const key = `${keyOf(row)}\0${change.path}`;
    if (!savings.has(key)) savings.set(key, change.file.size - (await sizeAfter(change)));
    return savings.get(key) ?? 0;
  };

  const prepare: Prepare<RewriteStep> = async (step) => {
    const { row } = step;
    const { instance, session } = row;
    if (!instance.handler.compact)
      throw new Refusal('unsupported', `stays: ${instance.name} sessions cannot be compacted`);
    const context = { installedVersion: () => installedVersion(instance) };
    const proposed = changesOf(row, await instance.handler.compact(session, context, strictStoreOf(instance)));
    const shrinking = new Map<PlannedChange, number>();
    for (const change of proposed.files) {
      const saving = await savingOf(row, change);
      if (saving > 0) shrinking.set(change, saving);
    }
    if (shrinking.size === 0) return null;
    const changes = { ...proposed, files: [...shrinking.keys()] };
    const [bytes, freed] = [sum(changes.files, ({ file }) => file.size), sum(shrinking.values(), Number)];
    return { ...step, reason: 'compact', changes, newCwd: session.cwd, bytes, freed };
  };

  const chooseLarge = async (): Promise<Chosen> => {
    const choice = await choose(workspace, selection, { hidden: true });
    const rows: Row[] = [];
    for (const row of choice.rows) {
      if (row.instance.handler.compact ? await isOver(row, minSize) : choice.named.has(row)) rows.push(row);
    }
    return chosenOf({ ...choice, rows });
  };
  return rewriteAction(workspace, { choose: chooseLarge, prepare });
}

/** One that cannot be measured goes on to the plan, which says what is wrong with it. */
function isOver(row: Row, size: number): Promise<boolean> {
  return ownedDataOf(row).then(
    ({ bytes }) => bytes > size,
    () => true,
  );
}
