import { findLaunch, installedVersion, invocationOf } from '../config/commands.ts';
import { strictStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { labelFor } from '../inventory/owned.ts';
import type { Row } from '../inventory/row.ts';
import { readSessions } from '../inventory/sessions.ts';
import { closeReaders } from '../kit/sqlite.ts';
import { groupBy } from '../model/collections.ts';
import type { Problem } from '../model/errors.ts';
import { errorMessage } from '../model/errors.ts';
import { type Outcome, outcomeOf, type Plan, type Progress, Refusal } from '../model/plan.ts';
import { MINUTE } from '../model/time.ts';
import { platform } from '../platform/index.ts';
import type { Launch } from '../platform/programs.ts';
import { removeFromIndex } from '../queries/indexed.ts';
import { type Entry, type EntryLabel, rowsPath, sessionKey } from '../storage/trash/entry.ts';
import { expire } from '../storage/trash/expiry.ts';
import { checkSaved, removeFiles } from '../storage/trash/files.ts';
import { saveGroup } from '../storage/trash/group.ts';
import { removeLines } from '../storage/trash/lines.ts';
import { removeRows } from '../storage/trash/rows.ts';
import { Trash } from '../storage/trash/trash.ts';
import { Batch, explainFullDisk } from './batch.ts';
import { type DeleteOptions, type DeleteStep, keptForks, planDeleteOf } from './delete-plan.ts';

/** So many sessions are saved together, before the first of them is removed. */
const GROUP = 250;
/** An agent takes up to a second to delete one session, so it is asked for no more than these where we can do as well. */
const MOST_BY_AGENT = 10;

export async function applyDelete(
  workspace: Workspace,
  plan: Plan<DeleteStep>,
  options: DeleteOptions,
  progress?: Progress,
): Promise<Outcome> {
  const outcome = outcomeOf(plan);
  const trash = new Trash(workspace.places);
  // A restore that is refused tells the user to delete the newer version, and then to restore the older.
  const going = new Set(plan.planned.map(({ row }) => sessionKey(labelFor(row))));
  outcome.problems.push(...(await expire(workspace, (entry) => !options.purge && going.has(sessionKey(entry)))));
  if (plan.planned.length === 0) return outcome;
  const work = (): Promise<void> =>
    deleteAll(workspace, plan.planned, options, options.purge ? null : trash, outcome, progress);
  // A purge writes nothing, so that it works on a full disk.
  await (options.purge ? work() : trash.locked(work));

  await forgetText(
    workspace,
    doneAmong(plan.planned, outcome).map(({ row }) => row),
  );
  return outcome;
}

/** A deleted session's words do not linger in our caches. */
async function forgetText(workspace: Workspace, rows: readonly Row[]): Promise<void> {
  for (const instance of new Set(rows.map((row) => row.instance)))
    await readSessions(instance, workspace.places.cache, []);
  // The deletion stands whatever becomes of this, and the index's next update does the same.
  await removeFromIndex(workspace, rows).catch(() => {});
}

async function deleteAll(
  workspace: Workspace,
  confirmed: readonly DeleteStep[],
  options: DeleteOptions,
  trash: Trash | null,
  outcome: Outcome,
  progress?: Progress,
): Promise<void> {
  const batch = await Batch.begin(workspace, outcome);
  const steps = await batch.replan(confirmed, ({ rows, named, inventory }) =>
    planDeleteOf(rows, named, inventory, options, options.purge ? keptForks(workspace) : undefined),
  );
  const byInstance = groupBy(steps, ({ row }) => row.instance);
  const isOneOfMany = ({ row, owned }: DeleteStep): boolean =>
    owned.complete && (byInstance.get(row.instance)?.length ?? 0) > MOST_BY_AGENT;
  const ownCommandOf = async (step: DeleteStep): Promise<Launch | null> =>
    // The agent's command could take the copy that is to stay, or follow a symlink to what has not been saved.
    options.dupes || step.owned.reachesOutside || isOneOfMany(step) ? null : findOwnCommand(step.row, batch.inventory);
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
  await batch.run(steps, deleteOne, progress);
  for (const unused of ahead.values()) if (unused) trash?.destroy(unused);
  if (!options.dupes) outcome.problems.push(...clearLogs(doneAmong(steps, outcome).filter(isOneOfMany)));
}

function doneAmong(steps: readonly DeleteStep[], outcome: Outcome): DeleteStep[] {
  const done = new Set(outcome.done.map(({ agent, session }) => `${agent} ${session}`));
  return steps.filter(({ agent, session }) => done.has(`${agent} ${session}`));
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
