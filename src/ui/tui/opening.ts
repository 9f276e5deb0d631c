// The tasks that give an agent a terminal: this one, or inside tmux a window of its own.

import { planHandoff, prepareResume } from '../../actions/open.ts';
import { markSeen } from '../../actions/seen.ts';
import { cleanPrompt } from '../../actions/send.ts';
import { startHere } from '../../actions/start.ts';
import { openInWindows, whyNotOpened } from '../../actions/windows.ts';
import { requireLaunch } from '../../config/commands.ts';
import type { Instance } from '../../config/instances.ts';
import type { Workspace } from '../../config/workspace.ts';
import { errorMessage } from '../../model/errors.ts';
import { plural, printable } from '../../model/text.ts';
import type { SessionView } from '../../model/view.ts';
import type { Ending } from '../../platform/hand-over.ts';
import { isInPopup } from '../../platform/whereabouts.ts';
import { handoffDocument } from '../../queries/handoff.ts';
import { directReader, type Found, findAgain } from '../../queries/reader.ts';
import { planAttach } from '../../queries/resume.ts';
import { planNew, type Starting } from '../../queries/start.ts';
import { type Notice, say, type Task, type ViewMessage, warning } from './state.ts';
import type { Terminal } from './terminal.ts';

type OpeningTask = Task & { kind: 'attach' | 'resume' | 'hand off' | 'start' };

export const howItEnded = (ending: Ending): string | false =>
  'code' in ending ? ending.code !== 0 && `status ${ending.code}` : ending.signal;

function noticeAfter(program: string, ending: Ending, warnings: readonly string[] = []): Notice | null {
  const how = howItEnded(ending);
  const notes = how ? [`${program} ended with ${how}`, ...warnings] : warnings;
  return notes.length > 0 ? warning(notes.join('; ')) : null;
}

async function handOff(workspace: Workspace, found: Found, instance: Instance): Promise<Starting> {
  const document = handoffDocument(found, workspace.config.handoffBudget);
  return { instance, invocation: await planHandoff(workspace, found, document, instance) };
}

async function inWindows(
  workspace: Workspace,
  startings: readonly Starting[],
  failures: readonly string[],
): Promise<Notice> {
  const results = await openInWindows(workspace, startings);
  const places = results.flatMap((result) => (result instanceof Error ? [] : result.where));
  const notes = startings.flatMap((starting, at) =>
    results[at] instanceof Error ? whyNotOpened(starting, results[at]) : (starting.warnings ?? []),
  );
  const opened = places.length > 0 ? [`Opened ${plural(places.length, 'window')}: ${places.join(', ')}`] : [];
  const complaints = [...failures, ...notes];
  return (complaints.length > 0 ? warning : say)([...opened, ...complaints].join('; '));
}

export async function performOpening(
  task: OpeningTask,
  workspace: Workspace,
  terminal: Terminal,
): Promise<ViewMessage> {
  const lookAgain = (row: SessionView): Promise<Found> => findAgain(directReader(workspace), row);
  if (task.kind === 'attach') {
    const found = await lookAgain(task.row);
    const { invocation } = await planAttach(found);
    markSeen(workspace, found.session);
    const notice = noticeAfter(invocation.program, await terminal.lend(requireLaunch(invocation), []));
    // A popup would go on covering the pane.
    return notice === null && (await isInPopup()) ? { kind: 'left' } : { kind: 'finished', notice };
  }

  const [startings, failures]: [Starting[], string[]] = [[], []];
  if (task.kind === 'start') {
    const { instance, cwd, prompt } = task;
    startings.push(planNew({ instance, cwd, prompt: prompt ? cleanPrompt(prompt) : undefined }));
  }
  for (const row of task.kind === 'start' ? [] : task.rows) {
    try {
      const found = await lookAgain(row);
      startings.push(
        await (task.kind === 'hand off' ? handOff(workspace, found, task.successor) : prepareResume(workspace, found)),
      );
    } catch (error) {
      failures.push(errorMessage(error));
    }
  }
  const [first] = startings;
  if (!first) return { kind: 'finished', notice: warning(failures.join('; ')) };
  if (process.env.TMUX) return { kind: 'opened', notice: await inWindows(workspace, startings, failures) };
  const { invocation, warnings = [] } = first;
  const lines = warnings.map((text) => `agentps: ${printable(text)}`);
  const ending = await startHere(workspace, first, (launch) => terminal.lend(launch, lines));
  return { kind: 'finished', notice: noticeAfter(invocation.program, ending, warnings) };
}
