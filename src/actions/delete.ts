// Deletes sessions: saves each in the trash, and only then removes it from its store.

import { findLaunch, installedVersion, invocationOf } from '../config/commands.ts';
import { strictStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { labelFor } from '../inventory/owned.ts';
import type { Row } from '../inventory/row.ts';
import { readSessions } from '../inventory/sessions.ts';
import { closeReaders } from '../kit/sqlite.ts';
import { groupBy } from '../model/collections.ts';
import { errorMessage, isDiskFull, type Problem } from '../model/errors.ts';
import { type Outcome, type Plan, type Progress, Refusal } from '../model/plan.ts';
import { MINUTE } from '../model/time.ts';
import { platform } from '../platform/index.ts';
import type { Launch } from '../platform/programs.ts';
import { forgetSessions, recordSpending } from '../queries/bookkeeping.ts';
import { removeFromIndex } from '../queries/indexed.ts';
import { LedgerFailure } from '../storage/ledger.ts';
import { type Entry, type EntryLabel, rowsPath, sessionKey } from '../storage/trash/entry.ts';
import { expire } from '../storage/trash/expiry.ts';
import { checkSaved, removeFiles } from '../storage/trash/files.ts';
import { saveGroup } from '../storage/trash/group.ts';
import { removeLines } from '../storage/trash/lines.ts';
import { removeRows } from '../storage/trash/rows.ts';
import { Trash } from '../storage/trash/trash.ts';
import { Batch, explainFullDisk } from './batch.ts';
import { type DeleteOptions, type DeleteStep, planDeleteOf } from './delete-plan.ts';
import { type Action, doneAmong } from './runner.ts';

/** So many sessions are saved together, before the first of them is removed. */
const GROUP = 250;
/** An agent takes up to a second to delete one session, so it is asked for no more than these where we can do as well. */
const MOST_BY_AGENT = 10;

/** `plan` says what is to go: see `planDelete` and `planPrune`. */
export function deleteAction(
  workspace: Workspace,
  options: DeleteOptions,
  plan: () => Promise<Plan<DeleteStep>>,
): Action<DeleteStep> {
  const batch = new Batch(workspace);
  // A purge writes nothing, so that it works on a full disk.
  const trash = options.purge ? undefined : new Trash(workspace.places);
  return {
    recovers: true,
    trash,
    plan,
    before({ planned }) {
      // A restore that is refused tells the user to delete the newer version, and then to restore the older.
      const going = new Set(planned.map(({ row }) => sessionKey(labelFor(row))));
      return expire(workspace, (entry) => !options.purge && going.has(sessionKey(entry)));
    },
    planAgain: async (confirmed) => planDeleteOf(workspace, await batch.chooseAgain(confirmed), options),
    async apply(steps, outcome, progress) {
      outcome.problems.push(...(await recordFirst(workspace, rowsOf(steps))));
      await deleteAll({ workspace, options, batch, trash }, steps, outcome, progress);
    },
    async after(done) {
      await forgetText(workspace, rowsOf(done));
      return options.purge ? forgetSessions(workspace.places, rowsOf(done).map(labelFor)) : [];
    },
  };
}

const rowsOf = (steps: readonly DeleteStep[]): Row[] => steps.map(({ row }) => row);

/** A ledger that cannot be used stops the delete. A full disk does not, since deleting is the way out of that. */
async function recordFirst(workspace: Workspace, rows: readonly Row[]): Promise<Problem[]> {
  try {
    await recordSpending(workspace, rows);
    return [];
  } catch (error) {
    if (!isDiskFull(error) && !(error instanceof LedgerFailure && isDiskFull(error.cause))) throw error;
    return [
      { agent: null, message: 'the disk is full, so what these sessions spent is not recorded', incomplete: false },
    ];
  }
}

/** A deleted session's words do not linger in our caches. */
async function forgetText(workspace: Workspace, rows: readonly Row[]): Promise<void> {
  for (const instance of new Set(rows.map((row) => row.instance)))
    await readSessions(instance, workspace.places.cache, []);
  // The deletion stands whatever becomes of this, and the index's next update does the same.
  await removeFromIndex(workspace, rows).catch(() => {});
}

async function deleteAll(
  { workspace, options, batch, trash }: { workspace: Workspace; options: DeleteOptions; batch: Batch; trash?: Trash },
  steps: readonly DeleteStep[],
  outcome: Outcome,
  progress?: Progress,
): Promise<void> {
  const byInstance = groupBy(steps, ({ row }) => row.instance);
  const isOneOfMany = ({ row, owned }: DeleteStep): boolean =>
    owned.complete && (byInstance.get(row.instance)?.length ?? 0) > MOST_BY_AGENT;
  const ownCommandOf = async (step: DeleteStep): Promise<Launch | null> =>
    // The agent's command could take the copy that is to stay, or follow a symlink to what has not been saved.
    options.dupes || step.owned.reachesOutside || isOneOfMany(step)
      ? null
      : findOwnCommand(step.row, await batch.running());
  const labelOf = ({ row, needs }: DeleteStep): EntryLabel => ({
    ...labelFor(row),
    batch: batch.id,
    reason: 'delete',
    days: workspace.config.trashDays,
    needs,
  });
  /** Saved ahead of their turn, and so far untouched. */
  const ahead = new Map<DeleteStep, Entry | undefined>();

  // Nothing checks what an agent's own command removes, so such a session is saved only just before.
  const saveAhead = async (into: Trash, at: number): Promise<void> => {
    const group: DeleteStep[] = [];
    for (const step of steps.slice(at, at + GROUP)) {
      if (!ahead.has(step) && (await ownCommandOf(step).catch(() => true)) === null) group.push(step);
    }
    closeReaders();
    const entries = await saveGroup(
      into,
      group.map((step) => ({ label: labelOf(step), owned: step.owned })),
    );
    for (const [index, step] of group.entries()) ahead.set(step, entries[index]);
  };

  const deleteOne = async (step: DeleteStep, at: number): Promise<string | null> => {
    const ownCommand = await ownCommandOf(step);
    if (trash && !ownCommand && !ahead.has(step)) await saveAhead(trash, at);
    await batch.checkClosed(step);
    closeReaders();
    if (!trash) return remove(step, ownCommand, null).then(() => null);
    try {
      const early = ownCommand ? undefined : ahead.get(step);
      if (early) ahead.delete(step);
      const entry = early ?? (await trash.save(labelOf(step), step.owned));
      await trash.attempt(entry, () => remove(step, ownCommand, entry));
      trash.finish(entry);
      return entry.id;
    } catch (error) {
      throw explainFullDisk(error, 'does not fit in the trash: run "agentps trash empty", or use --purge');
    }
  };
  for (const [at, step] of steps.entries()) {
    progress?.(at, steps.length);
    await batch.attempt(
      outcome,
      step,
      async () => void outcome.done.push({ ...step, trashId: await deleteOne(step, at) }),
    );
  }
  for (const unused of ahead.values()) if (unused) trash?.destroy(unused);
  if (!options.dupes) outcome.problems.push(...clearLogs(doneAmong(steps, outcome).filter(isOneOfMany)));
}

/** Takes these sessions' lines out of the shared logs, as the agent's own delete would have. */
function clearLogs(steps: readonly DeleteStep[]): Problem[] {
  const logs = groupBy(
    steps.flatMap(({ owned }) => owned.lines),
    ({ path }) => path,
  );
  return [...logs].flatMap(([path, own]) => {
    try {
      removeLines(
        path,
        own.flatMap(({ lines }) => lines),
      );
      return [];
    } catch (error) {
      return {
        agent: null,
        message: `${path} still names the deleted sessions: ${errorMessage(error)}`,
        incomplete: false,
      };
    }
  });
}

async function findOwnCommand({ instance, session }: Row, { scan }: Inventory): Promise<Launch | null> {
  if (!session || session.id.startsWith('-')) return null;
  const helpers = scan.agents.filter((agent) => agent.role === 'helper' && agent.instance.handler === instance.handler);
  const context = { helpers, installedVersion: () => installedVersion(instance) };
  const command = await instance.handler.deleteCommand?.(session, strictStoreOf(instance), context);
  return command ? findLaunch(invocationOf(instance, command, instance.dir)) : null;
}

async function remove({ owned }: DeleteStep, ownCommand: Launch | null, entry: Entry | null): Promise<void> {
  if (entry) checkSaved(entry.files, entry.dir);
  if (ownCommand) await runOwnCommand(ownCommand);
  for (const [index, group] of owned.rows.entries()) {
    removeRows(group, entry && !ownCommand ? rowsPath(entry.dir, index) : null);
  }
  removeFiles(owned.files);
}

/** Its refusal stands: the agent may know of a writer that we cannot see. */
async function runOwnCommand(command: Launch): Promise<void> {
  const { ok, complaint } = await platform.run(command, { timeout: 2 * MINUTE });
  const typed = [command.name, ...command.args].join(' ');
  if (!ok) throw new Refusal('error', `was not deleted by "${typed}": ${complaint}`);
}
