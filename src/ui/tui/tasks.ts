// Carrying out what the keys ask for, through the same plans as the commands.

import { deleteAction } from '../../actions/delete.ts';
import { planDeleteOf } from '../../actions/delete-plan.ts';
import { killAction } from '../../actions/kill.ts';
import { backUp, planHandoff } from '../../actions/open.ts';
import { rename } from '../../actions/rename.ts';
import { restoreAction } from '../../actions/restore.ts';
import { type Action, propose } from '../../actions/runner.ts';
import { chooseShown } from '../../actions/targets.ts';
import { type Invocation, requireLaunch } from '../../config/commands.ts';
import type { Host } from '../../config/config.ts';
import type { Workspace } from '../../config/workspace.ts';
import { Failure } from '../../model/errors.ts';
import { printable } from '../../model/text.ts';
import { nameOf, type SessionView } from '../../model/view.ts';
import { handoffDocument } from '../../queries/handoff.ts';
import { directReader, type Found, findAgain } from '../../queries/reader.ts';
import { offeredResume, planAttach, planResume, pruningNotice } from '../../queries/resume.ts';
import { shellLine } from '../../view/shell.ts';
import { sshInvocation } from '../remote/ssh.ts';
import { type Notice, type ShownProposal, say, type Task, type ViewMessage, warning } from './state.ts';
import type { Terminal } from './terminal.ts';

const TO_THE_TRASH = { dupes: false, purge: false };

const finished = (notice: Notice | null): ViewMessage => ({ kind: 'finished', notice });

function actionFor(workspace: Workspace, action: ShownProposal['action'], shown: SessionView[]): Action {
  if (action === 'stop') return killAction(workspace, shown, false);
  return deleteAction(workspace, TO_THE_TRASH, async () =>
    planDeleteOf(workspace, await chooseShown(workspace, shown), TO_THE_TRASH),
  );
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

export async function perform(
  task: Task,
  { workspace, hosts }: { workspace: Workspace; hosts: readonly Host[] },
  terminal: Terminal,
): Promise<ViewMessage> {
  const lookAgain = (row: SessionView): Promise<Found> => findAgain(directReader(workspace), row);
  switch (task.kind) {
    case 'resume': {
      const found = await lookAgain(task.row);
      const opening = await planResume(found);
      if (opening.needsBackup) await backUp(workspace, found);
      return launch(terminal, opening.invocation, [
        ...opening.warnings,
        ...(opening.needsBackup ? [pruningNotice(opening)] : []),
      ]);
    }
    case 'attach':
      return launch(terminal, (await planAttach(await lookAgain(task.row))).invocation);
    case 'copy': {
      const resume = await offeredResume(workspace, await lookAgain(task.row));
      if (!resume) throw new Failure(`${task.row.agent} cannot resume a session`);
      await terminal.copy(shellLine(resume));
      return finished(say(`Copied: ${shellLine(resume)}`));
    }
    case 'hand off': {
      const found = await lookAgain(task.row);
      const document = handoffDocument(found, workspace.config.handoffBudget);
      return launch(terminal, await planHandoff(workspace, found, document, task.successor));
    }
    case 'rename':
      await rename(workspace, await lookAgain(task.row), task.name);
      return finished(say(`${nameOf(task.row)} ${task.name ? 'has a new name' : 'has its own title again'}.`));
    case 'plan': {
      const proposal = await propose(workspace, actionFor(workspace, task.action, [...task.rows]));
      return { kind: 'planned', proposal: { ...proposal, action: task.action } };
    }
    case 'apply': {
      const { action, plan, apply } = task.proposal;
      const outcome = await apply();
      // What the plan said has been seen, so only what is new is reported.
      const [skipped, failed] = [outcome.skipped.slice(plan.skipped.length), outcome.failed.slice(plan.failed.length)];
      return {
        kind: 'applied',
        action,
        outcome: { ...outcome, skipped, failed, problems: outcome.problems.slice(plan.problems.length) },
      };
    }
    case 'remote': {
      const host = hosts.find(({ name }) => name === task.row.remote?.host);
      return finished(host ? await performRemotely(task, host, terminal) : null);
    }
    case 'undo': {
      const { apply } = await propose(
        workspace,
        restoreAction(
          workspace,
          task.trashIds.map((id) => ({ kind: 'id', id, typed: id })),
        ),
      );
      return { kind: 'applied', action: 'restore', outcome: await apply() };
    }
  }
}

/** The view would cover what the host has said. `$0` is the one status after which there is nothing to read. */
const THEN_PAUSE = `"$@"; status=$?; [ $status = "$0" ] || { printf '\\nPress Enter to go back. '; read -r _; }; exit $status`;

async function performRemotely(
  { command, row }: Task & { kind: 'remote' },
  host: Host,
  terminal: Terminal,
): Promise<Notice | null> {
  const selector = row.id === null ? nameOf(row) : `${row.agent}:${row.id}`;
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
