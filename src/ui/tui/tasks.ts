// Carrying out what the keys ask for, through the same plans as the commands.
import { targetOf } from '../../actions/batch.ts';
import { applyDelete } from '../../actions/delete.ts';
import { planDeleteOf } from '../../actions/delete-plan.ts';
import { applyKill, planKillOf } from '../../actions/kill.ts';
import { backUpIfNeeded, planHandoff } from '../../actions/open.ts';
import { recoverTrash } from '../../actions/recover.ts';
import { rename } from '../../actions/rename.ts';
import { applyRestore, planRestore } from '../../actions/restore.ts';
import { type Invocation, requireLaunch } from '../../config/commands.ts';
import type { Workspace } from '../../config/workspace.ts';
import { type Inventory, takeInventory } from '../../inventory/inventory.ts';
import { keyOf, labelOf, type Row } from '../../inventory/row.ts';
import { Failure } from '../../model/errors.ts';
import { Refusal, setAside } from '../../model/plan.ts';
import { printable } from '../../model/text.ts';
import { handoffDocument } from '../../queries/handoff.ts';
import { type Opening, offeredResume, planAttach, planResume, pruningNotice } from '../../queries/resume.ts';
import { Trash } from '../../storage/trash/trash.ts';
import { shellLine } from '../../view/shell.ts';
import { sshInvocation } from '../remote/ssh.ts';
import { type Notice, type Proposal, say, type Task, type ViewMessage, warning } from './state.ts';
import type { Terminal } from './terminal.ts';

const TO_THE_TRASH = { dupes: false, purge: false };

const finished = (notice: Notice | null): ViewMessage => ({ kind: 'finished', notice });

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

async function launch(
  terminal: Terminal,
  invocation: Invocation,
  warnings: readonly string[] = [],
): Promise<ViewMessage> {
  const ending = await terminal.lend(
    requireLaunch(invocation),
    warnings.map((text) => `agentps: ${printable(text)}`),
  );
  const how = 'code' in ending ? ending.code !== 0 && `status ${ending.code}` : ending.signal;
  const notes = how ? [`${invocation.program} ended with ${how}`, ...warnings] : warnings;
  return finished(notes.length > 0 ? warning(notes.join('; ')) : null);
}

export async function perform(task: Task, workspace: Workspace, terminal: Terminal): Promise<ViewMessage> {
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

/** The view would cover what the host has said. `$0` is the one status after which there is nothing to read. */
const THEN_PAUSE = `"$@"; status=$?; [ $status = "$0" ] || { printf '\\nPress Enter to go back. '; read -r _; }; exit $status`;

export async function performRemotely(task: Task & { kind: 'remote' }, terminal: Terminal): Promise<Notice | null> {
  const { command, row, host } = task;
  const selector = row.id === null ? labelOf(row) : `${row.instance.name}:${row.id}`;
  const options = command === 'show' ? ['--transcript'] : [];
  const ssh = sshInvocation(host, [command === 'copy' ? 'resume' : command, ...options, '--', selector], 'terminal');
  if (command === 'copy') {
    await terminal.copy(shellLine(ssh));
    return say(`Copied: ${shellLine(ssh)}`);
  }

  const quietStatus = command === 'resume' || command === 'attach' ? '0' : 'none';
  const args = ['-c', THEN_PAUSE, quietStatus, requireLaunch(ssh).path, ...ssh.args];
  const ending = await terminal.lend({ path: '/bin/sh', args }, [`On ${host.name}:`]);
  const how = 'code' in ending ? ending.code !== 0 && `status ${ending.code}` : ending.signal;
  if (how) return warning(`${command} on ${host.name} ended with ${how}`);
  return command === 'delete' ? say(`"agentps restore --last --host ${host.name}" undoes this.`) : null;
}
