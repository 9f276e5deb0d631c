// Carrying out what the keys ask for, through the same plans as the commands.

import { answer, refusalUnderAgent } from '../../actions/answer.ts';
import { deleteAction } from '../../actions/delete.ts';
import { planDeleteOf } from '../../actions/delete-plan.ts';
import { killAction } from '../../actions/kill.ts';
import { rename } from '../../actions/rename.ts';
import { restoreAction } from '../../actions/restore.ts';
import { type Action, propose } from '../../actions/runner.ts';
import { cleanPrompt, send } from '../../actions/send.ts';
import { chooseShown } from '../../actions/targets.ts';
import { requireLaunch } from '../../config/commands.ts';
import type { Host } from '../../config/config.ts';
import type { Workspace } from '../../config/workspace.ts';
import { errorMessage, Failure } from '../../model/errors.ts';
import { optionText } from '../../model/question.ts';
import { MINUTE } from '../../model/time.ts';
import { nameOf, type SessionView } from '../../model/view.ts';
import { directReader, type Found, findAgain } from '../../queries/reader.ts';
import { offeredResume } from '../../queries/resume.ts';
import { shellLine } from '../../view/shell.ts';
import { ask } from '../remote/ask.ts';
import { sshInvocation } from '../remote/ssh.ts';
import { howItEnded, performOpening } from './opening.ts';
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

/** Answers or sends on the session's own machine. Gives what went wrong, and whether anything was typed. */
async function typeInto(
  task: Task & { kind: 'answer' | 'send' },
  workspace: Workspace,
  host: Host | undefined,
): Promise<{ reason: string; wasTyped: boolean } | undefined> {
  const { row } = task;
  const expect = row.live?.question?.id ?? '';
  const own = host && task.kind === 'answer' ? await refusalUnderAgent(workspace) : null;
  if (host && !own) {
    const words =
      task.kind === 'answer'
        ? ['answer', `--expect=${expect}`, '--', selectorOf(row), task.reply]
        : ['send', '--', selectorOf(row), cleanPrompt(task.text)];
    const { status, notes } = await ask({ ...host, timeout: MINUTE }, { words, read: () => true });
    return status === 0 ? undefined : { reason: `${host.name}: ${notes.join('; ')}`, wasTyped: true };
  }
  const { skipped, failed } =
    own ??
    (task.kind === 'answer'
      ? await answer(workspace, row, { reply: task.reply, expect })
      : (await send(workspace, row, { text: task.text })).outcome);
  const [refusal] = [...failed, ...skipped];
  return refusal && { reason: `${nameOf(row)} ${refusal.reason}`, wasTyped: failed.length > 0 };
}

const selectorOf = (row: SessionView): string => (row.id === null ? nameOf(row) : `${row.agent}:${row.id}`);

export async function perform(
  task: Task,
  { workspace, hosts }: { workspace: Workspace; hosts: readonly Host[] },
  terminal: Terminal,
): Promise<ViewMessage> {
  const lookAgain = (row: SessionView): Promise<Found> => findAgain(directReader(workspace), row);
  const hostOf = (row: SessionView): Host | undefined => hosts.find(({ name }) => name === row.remote?.host);
  switch (task.kind) {
    case 'attach':
    case 'resume':
    case 'hand off':
    case 'start':
      return performOpening(task, workspace, terminal);
    case 'answer': {
      const failure = await typeInto(task, workspace, hostOf(task.row));
      const option = task.row.live?.question?.options.find(({ key, means }) => [key, means].includes(task.reply));
      const notice = failure
        ? warning(failure.reason)
        : say(`Answered ${nameOf(task.row)}: ${option && optionText(option)}`);
      return { kind: 'answered', notice };
    }
    case 'send': {
      const { row, text } = task;
      const failure = await typeInto(task, workspace, hostOf(row)).catch((error) => ({
        reason: errorMessage(error),
        wasTyped: false,
      }));
      if (failure && !failure.wasTyped) return { kind: 'unsent', row, text, notice: warning(failure.reason) };
      return finished(failure ? warning(failure.reason) : say(`Sent to ${nameOf(row)}.`));
    }
    case 'copy': {
      const resume = await offeredResume(workspace, await lookAgain(task.row));
      if (!resume) throw new Failure(`${task.row.agent} cannot resume a session`);
      await terminal.copy(shellLine(resume));
      return finished(say(`Copied: ${shellLine(resume)}`));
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
      const host = hostOf(task.row);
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
  const options = command === 'show' ? ['--transcript'] : [];
  const ssh = sshInvocation(
    host,
    [command === 'copy' ? 'resume' : command, ...options, '--', selectorOf(row)],
    'terminal',
  );
  if (command === 'copy') {
    await terminal.copy(shellLine(ssh));
    return say(`Copied: ${shellLine(ssh)}`);
  }

  const quietStatus = command === 'resume' || command === 'attach' ? '0' : 'none';
  const args = ['-c', THEN_PAUSE, quietStatus, requireLaunch(ssh).path, ...ssh.args];
  const ending = await terminal.lend({ path: '/bin/sh', args }, [`On ${host.name}:`]);
  const how = howItEnded(ending);
  if (how) return warning(`${command} on ${host.name} ended with ${how}`);
  return command === 'delete' ? say(`"agentps restore --last --host ${host.name}" undoes this.`) : null;
}
