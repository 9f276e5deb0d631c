import { forget } from '../history/index/index.ts';
import { type Inventory, LIVE_ONLY, takeInventory } from '../inventory/inventory.ts';
import { keyOf, type Row } from '../inventory/row.ts';
import { readSessions } from '../inventory/sessions.ts';
import { strictStoreOf } from '../inventory/store.ts';
import type { Workspace } from '../inventory/workspace.ts';
import { closeReaders } from '../kit/sqlite.ts';
import { errorCode } from '../model/errors.ts';
import { MINUTE, SECOND } from '../model/time.ts';
import { capture, type Launch } from '../system/programs.ts';
import { findLaunch, installedVersion, invocationOf } from './agent-programs.ts';
import { type DeleteOptions, type DeleteStep, neededBy, planDeleteOf } from './delete-plan.ts';
import { labelFor } from './holdings.ts';
import { type Outcome, outcomeOf, type Plan, Refusal, setAside, type Target } from './plan.ts';
import { checkClosed } from './protection.ts';
import { type Entry, rowsPath } from './trash/entry.ts';
import { checkSaved, removeFiles } from './trash/files.ts';
import { removeRows } from './trash/rows.ts';
import { newId, Trash } from './trash/trash.ts';

/** How long a look at the running agents is trusted during a long batch. */
const ACTIVITY_LIFE = SECOND / 2;

export async function applyDelete(
  workspace: Workspace,
  plan: Plan<DeleteStep>,
  options: DeleteOptions,
): Promise<Outcome> {
  const outcome = outcomeOf(plan);
  const trash = new Trash(workspace.places.data);
  await trash.expire(workspace.config.trashDays);
  if (plan.planned.length === 0) return outcome;
  const work = (): Promise<void> => deleteAll(workspace, plan.planned, options, options.purge ? null : trash, outcome);
  // A purge writes nothing, so that it works on a full disk.
  await (options.purge ? work() : trash.locked(work));

  const done = new Set(outcome.done.map(({ agent, session }) => `${agent} ${session}`));
  await forgetText(
    workspace,
    plan.planned.flatMap(({ agent, session, row }) => (done.has(`${agent} ${session}`) ? row : [])),
  );
  return outcome;
}

/** A deleted session's words do not linger in our caches. */
async function forgetText(workspace: Workspace, rows: readonly Row[]): Promise<void> {
  for (const instance of new Set(rows.map((row) => row.instance)))
    await readSessions(instance, workspace.places.cache, []);
  // The deletion stands whatever becomes of this, and the index's next update does the same.
  await forget(workspace, rows).catch(() => {});
}

async function deleteAll(
  workspace: Workspace,
  confirmed: readonly DeleteStep[],
  options: DeleteOptions,
  trash: Trash | null,
  outcome: Outcome,
): Promise<void> {
  let lookedAt = Date.now();
  let inventory = await takeInventory(workspace);
  const steps = await planAgain(confirmed, inventory, options, outcome);
  const batch = newId();
  const stayed: DeleteStep[] = [];
  for (const step of steps) {
    try {
      const dependent = stayed.find(({ needs }) => needs.includes(step.session ?? ''));
      if (dependent?.session) throw neededBy(dependent.session);
      // The agent's command could take the copy that is to stay, or follow a symlink to what has not been saved.
      const isDirect = options.dupes || step.holdings.reachesOutside;
      const ownCommand = isDirect ? null : await findOwnCommand(step.row, inventory);
      if (Date.now() - lookedAt > ACTIVITY_LIFE) {
        lookedAt = Date.now();
        inventory = await takeInventory(workspace, { past: LIVE_ONLY });
      }
      checkClosed(step.row, step.named, inventory);
      closeReaders();
      if (!trash) await remove(step, ownCommand, null);
      outcome.done.push({ ...step, trashId: trash && (await moveToTrash(step, ownCommand, trash, batch)) });
    } catch (error) {
      stayed.push(step);
      setAside(outcome, step, explain(error));
    }
  }
}

/** Everything is checked again after the confirmation, and only what was confirmed, unchanged, can go. */
async function planAgain(
  confirmed: readonly DeleteStep[],
  inventory: Inventory,
  options: DeleteOptions,
  outcome: Outcome,
): Promise<DeleteStep[]> {
  const current = new Map(inventory.rows.map((row) => [keyOf(row), row]));
  const named = new Set<Row>();
  const rows = confirmed.flatMap((step) => {
    const row = current.get(keyOf(step.row));
    const isAsPlanned =
      row?.session?.source.stamp === step.row.session?.source.stamp && row?.cwdMissing === step.row.cwdMissing;
    if (row && step.named) named.add(row);
    if (row && (row.live || isAsPlanned)) return [row];
    setAside(outcome, step, new Refusal('changed', row ? 'has changed since the plan: try again' : 'is already gone'));
    return [];
  });
  const again = await planDeleteOf(rows, named, inventory, options);
  outcome.skipped.push(...again.skipped);
  outcome.failed.push(...again.failed);
  const settled = [...again.planned, ...outcome.skipped, ...outcome.failed];
  const isSettled = (step: Target): boolean =>
    settled.some(({ agent, session }) => agent === step.agent && session === step.session);
  for (const step of options.dupes ? confirmed.filter((step) => !isSettled(step)) : []) {
    setAside(outcome, step, new Refusal('changed', 'is no longer a spare copy'));
  }
  return again.planned;
}

async function findOwnCommand({ instance, session }: Row, { activity }: Inventory): Promise<Launch | null> {
  if (!session || session.id.startsWith('-')) return null;
  const helpers = activity.agents.filter(
    (agent) => agent.role === 'helper' && agent.instance.handler === instance.handler,
  );
  const context = { helpers, installedVersion: () => installedVersion(instance) };
  const command = await instance.handler.deleteCommand?.(session, strictStoreOf(instance), context);
  return command ? findLaunch(invocationOf(instance, command, instance.dir)) : null;
}

async function moveToTrash(step: DeleteStep, ownCommand: Launch | null, trash: Trash, batch: string): Promise<string> {
  const entry = trash.save({ ...labelFor(step.row), batch, reason: 'delete', needs: step.needs }, step.holdings);
  try {
    await remove(step, ownCommand, entry);
  } catch (error) {
    trash.undo(entry);
    throw error;
  }
  trash.finish(entry);
  return entry.id;
}

async function remove({ holdings }: DeleteStep, ownCommand: Launch | null, entry: Entry | null): Promise<void> {
  if (entry) checkSaved(entry.files, entry.dir);
  if (ownCommand) await runOwnCommand(ownCommand);
  for (const [index, group] of holdings.rows.entries()) {
    removeRows(group, entry && !ownCommand ? rowsPath(entry.dir, index) : null);
  }
  removeFiles(holdings.files);
}

/** Its refusal stands: the agent may know of a writer that we cannot see. */
async function runOwnCommand(command: Launch): Promise<void> {
  const { ok, complaint } = await capture(command, 2 * MINUTE);
  const typed = [command.name, ...command.args].join(' ');
  if (!ok) throw new Refusal('error', `was not deleted by "${typed}": ${complaint}`);
}

function explain(error: unknown): unknown {
  const isFull = ['ENOSPC', 'EDQUOT', 'SQLITE_FULL'].includes(errorCode(error) ?? '');
  return isFull
    ? new Refusal('error', 'does not fit in the trash: run "agentps trash empty", or delete with --purge')
    : error;
}
