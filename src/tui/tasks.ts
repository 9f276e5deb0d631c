// Carrying out what the keys ask for, through the same plans as the commands.

import { type Invocation, requireLaunch } from '../actions/agent-programs.ts';
import { applyDelete } from '../actions/delete.ts';
import { planDeleteOf } from '../actions/delete-plan.ts';
import { planHandoff } from '../actions/hand-off.ts';
import { applyKill, planKillOf } from '../actions/kill.ts';
import { backUpIfNeeded, type Opening, offeredResume, planAttach, planResume, pruningNotice } from '../actions/open.ts';
import { Refusal, setAside, targetOf } from '../actions/plan.ts';
import { recoverTrash } from '../actions/recover.ts';
import { rename } from '../actions/rename.ts';
import { applyRestore, planRestore } from '../actions/restore.ts';
import { Trash } from '../actions/trash/trash.ts';
import { handoffDocument } from '../history/handoff.ts';
import { type Inventory, takeInventory } from '../inventory/inventory.ts';
import { keyOf, labelOf, type Row } from '../inventory/row.ts';
import type { Workspace } from '../inventory/workspace.ts';
import { Failure } from '../model/errors.ts';
import { printable } from '../model/text.ts';
import { shellLine } from '../view/shell.ts';
import { performRemotely } from './remote-tasks.ts';
import { type Message, type Notice, type Proposal, say, type Task, warning } from './state.ts';
import type { Terminal } from './terminal.ts';

const TO_THE_TRASH = { dupes: false, purge: false };

const finished = (notice: Notice | null): Message => ({ kind: 'finished', notice });

/** The row on the screen may be old: its session may have been opened since. */
async function lookAgain(workspace: Workspace, seen: Row): Promise<[Row, Inventory]> {
  const inventory = await takeInventory(workspace, { past: (id) => id === seen.id });
  const row = inventory.rows.find((other) => keyOf(other) === keyOf(seen));
  if (!row) throw new Failure(`${labelOf(seen)} is no longer there`);
  return [row, inventory];
}

async function propose(workspace: Workspace, action: Proposal['action'], seen: readonly Row[]): Promise<Proposal> {
  if (action === 'delete') await recoverTrash(workspace);
  const inventory = await takeInventory(workspace);
  const current = new Map(inventory.rows.map((row) => [keyOf(row), row]));
  const rows = seen.flatMap((row) => current.get(keyOf(row)) ?? []);
  // One key can mark hundreds of rows, so several get the caution of a sweep.
  const named = new Set(seen.length === 1 ? rows : []);
  const proposal: Proposal =
    action === 'stop'
      ? { action, plan: planKillOf(rows, named, inventory) }
      : { action, plan: await planDeleteOf(rows, named, inventory, TO_THE_TRASH) };
  for (const row of seen.filter((row) => !current.has(keyOf(row))))
    setAside(proposal.plan, targetOf(row, false), new Refusal('changed', 'is already gone'));
  return proposal;
}

/** Keeps a copy where the agent may prune the session, and gives what the user should know. */
async function prepare(workspace: Workspace, opening: Opening): Promise<string[]> {
  const { warnings } = opening;
  return (await backUpIfNeeded(workspace, opening)) ? [...warnings, pruningNotice(opening)] : warnings;
}

async function launch(terminal: Terminal, invocation: Invocation, warnings: readonly string[] = []): Promise<Message> {
  const ending = await terminal.lend(
    requireLaunch(invocation),
    warnings.map((text) => `agentps: ${printable(text)}`),
  );
  const how = 'code' in ending ? ending.code !== 0 && `status ${ending.code}` : ending.signal;
  const notes = how ? [`${invocation.program} ended with ${how}`, ...warnings] : warnings;
  return finished(notes.length > 0 ? warning(notes.join('; ')) : null);
}

export async function perform(task: Task, workspace: Workspace, terminal: Terminal): Promise<Message> {
  switch (task.kind) {
    case 'resume': {
      const opening = await planResume(...(await lookAgain(workspace, task.row)));
      return launch(terminal, opening.invocation, await prepare(workspace, opening));
    }
    case 'attach': {
      const [row] = await lookAgain(workspace, task.row);
      return launch(terminal, (await planAttach(row)).invocation);
    }
    case 'copy': {
      const resume = await offeredResume(workspace, ...(await lookAgain(workspace, task.row)));
      if (!resume) throw new Failure(`${task.row.instance.name} cannot resume a session`);
      await terminal.copy(shellLine(resume));
      return finished(say(`Copied: ${shellLine(resume)}`));
    }
    case 'hand off': {
      const [row] = await lookAgain(workspace, task.row);
      const document = handoffDocument(row, workspace.config.handoffBudget);
      return launch(terminal, await planHandoff(workspace, row, document, task.successor));
    }
    case 'rename':
      await rename(workspace, task.row, task.name);
      return finished(say(`${labelOf(task.row)} ${task.name ? 'has a new name' : 'has its own title again'}.`));
    case 'plan':
      return { kind: 'planned', proposal: await propose(workspace, task.action, task.rows) };
    case 'apply': {
      const { action, plan } = task.proposal;
      const work = action === 'stop' ? applyKill(workspace, plan, false) : applyDelete(workspace, plan, TO_THE_TRASH);
      const outcome = await work;
      // What the plan said has been seen, so only what is new is reported.
      const [skipped, failed] = [outcome.skipped.slice(plan.skipped.length), outcome.failed.slice(plan.failed.length)];
      return { kind: 'applied', action, outcome: { ...outcome, skipped, failed, problems: [] } };
    }
    case 'remote':
      return finished(await performRemotely(task, terminal));
    case 'undo': {
      const trash = new Trash(workspace.places);
      const plan = planRestore(
        trash,
        task.trashIds.map((id) => ({ kind: 'id', id, typed: id })),
      );
      return { kind: 'applied', action: 'restore', outcome: await applyRestore(workspace, trash, plan) };
    }
  }
}
