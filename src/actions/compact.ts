// Shrinks large sessions by cutting what no later turn needs whole.

import { installedVersion } from '../config/commands.ts';
import { strictStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { choose } from '../inventory/choose.ts';
import { ownedDataOf } from '../inventory/owned.ts';
import { keyOf, type Row } from '../inventory/row.ts';
import { notFound } from '../inventory/select.ts';
import { sum } from '../model/collections.ts';
import { notFoundTarget, type Progress, Refusal } from '../model/plan.ts';
import type { Selection } from '../model/selection.ts';
import { changesOf, type PlannedChange } from '../storage/rewrite/changes.ts';
import { sizeAfter } from '../storage/rewrite/produce.ts';
import { type Prepare, planBatch } from './batch.ts';
import type { RewritePlan, RewriteStep } from './rewrite.ts';

export async function planCompact(
  workspace: Workspace,
  selection: Selection,
  minSize: number,
  progress?: Progress,
): Promise<RewritePlan> {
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

  const { inventory, rows, named, unmatched } = await choose(workspace, selection, { hidden: true });
  const large: Row[] = [];
  for (const row of rows) {
    const isWorthALook = row.instance.handler.compact ? await isOver(row, minSize) : named.has(row);
    if (isWorthALook) large.push(row);
  }
  let measured = 0;
  const plan = await planBatch({ rows: large, named, inventory }, (step, warn) => {
    progress?.(measured++, large.length);
    return prepare(step, warn);
  });
  plan.failed.push(...unmatched.map(notFound).map(notFoundTarget));
  return { ...plan, prepare };
}

/** One that cannot be measured goes on to the plan, which says what is wrong with it. */
function isOver(row: Row, size: number): Promise<boolean> {
  return ownedDataOf(row).then(
    ({ bytes }) => bytes > size,
    () => true,
  );
}
