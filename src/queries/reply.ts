// Finds a prompt that was sent in its conversation, and waits for the end of its turn.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Workspace } from '../config/workspace.ts';
import { latestSteps } from '../inventory/conversation.ts';
import { lastTurnOf, type Row } from '../inventory/row.ts';
import { squeezed } from '../model/screen.ts';
import type { Step } from '../model/steps.ts';
import { cleanText } from '../model/text.ts';
import { SECOND } from '../model/time.ts';
import type { SessionView } from '../model/view.ts';
import { findRunning } from './reader.ts';

export interface Sent {
  session: SessionView;
  text: string;
  time: number;
}

/** An agent may wrap a prompt or add to it, so only so much of its start is compared. */
const COMPARED = 200;

/** What has followed the prompt, or null while the conversation does not have it. */
export function stepsSince(row: Row, sent: Sent): Step[] | null {
  const start = squeezed(sent.text).slice(0, COMPARED);
  const written = row.session?.source.modified ?? Infinity;
  // Some stores count in whole seconds. A step with no time is no later than the last write.
  const isNew = ({ time = written }: Step): boolean => time >= sent.time - (time % SECOND === 0 ? SECOND : 0);
  const { attached } = row.instance.handler.terminal ?? {};
  const isOurs = (step: Step): boolean =>
    step.type === 'prompt' &&
    isNew(step) &&
    (squeezed(step.text).includes(start) || attached?.test(step.text) === true);
  const steps = latestSteps(row, (read) => read.some((step) => isOurs(step) || !isNew(step)));
  const at = steps.findLastIndex(isOurs);
  return at < 0 ? null : steps.slice(at + 1);
}

/** What the agent said after its last prompt and its last tool. */
export function lastReply(row: Row): string | null {
  const isBefore = ({ type }: Step): boolean => type === 'prompt' || type === 'tool';
  const steps = latestSteps(row, (read) => read.some(isBefore));
  const texts = steps
    .slice(steps.findLastIndex(isBefore) + 1)
    .flatMap((step) => (step.type === 'reply' ? step.text : []));
  return texts.length > 0 ? cleanText(texts.join('\n\n')) : null;
}

export interface Ended {
  /** As it was last seen. */
  session: SessionView;
  reply: string | null;
  /** Why the turn did not end well. Completes "The session …". */
  failure: string | null;
}

const POLL = 250;
const LAPSE = 5 * SECOND;
/** An agent is idle for a moment between taking a prompt and beginning, and writes a turn's end a moment late. */
const IDLE_FOR = 3 * SECOND;

export async function waitForReply(workspace: Workspace, sent: Sent, timeout: number): Promise<Ended> {
  const deadline = performance.now() + timeout;
  let { session } = sent;
  let [isStored, busyAt, foundAt] = [false, performance.now(), performance.now()];
  for (; ; await sleep(POLL)) {
    const found = await findRunning(workspace, session);
    // A pairing can lapse for a moment, as when the session gets its title.
    if (!found && performance.now() - foundAt < LAPSE) continue;
    if (!found) return { session, reply: null, failure: 'has exited, or has turned to another session' };
    foundAt = performance.now();
    session = found.session;
    const end = (failure: string | null): Ended => ({
      session,
      reply: isStored ? lastReply(found.row) : null,
      failure,
    });
    const status = found.row.live?.status;
    const lastTurn = lastTurnOf(found.row);
    isStored ||= stepsSince(found.row, sent) !== null;
    if (status === 'blocked') return end(`asks: ${session.live?.question?.text}`);
    if (status !== 'idle') busyAt = performance.now();
    else if ((isStored && lastTurn !== null) || performance.now() - busyAt > IDLE_FOR) {
      if (!isStored) return end('is idle, and no conversation that can be read has the prompt');
      if (lastTurn === 'failed' || lastTurn === 'interrupted')
        return end(lastTurn === 'failed' ? 'failed' : 'was interrupted');
      return end(lastTurn === null && lastReply(found.row) === null ? 'is idle, and has not replied' : null);
    }
    if (performance.now() > deadline) return { ...end('has not finished in time'), reply: null };
  }
}
