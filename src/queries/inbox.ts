// The running sessions, in the order in which they need the user, each with its last reply.

import { latestSteps } from '../inventory/conversation.ts';
import { type Row, viewOf } from '../inventory/row.ts';
import { EVERYTHING, liveOnly } from '../model/selection.ts';
import type { Step } from '../model/steps.ts';
import { abridge, cleanText } from '../model/text.ts';
import { inOrderOfNeed, type SessionView, sortSessions } from '../model/view.ts';
import { type Answer, answerOf, type Reader } from './reader.ts';

export type InboxEntry = SessionView & { lastReply: string | null };

const LONGEST_REPLY = 600;

const isReply = (step: Step): step is Step & { type: 'reply' } => step.type === 'reply';

function lastReplyOf(row: Row): string | null {
  try {
    const reply = latestSteps(row, (steps) => steps.some(isReply)).findLast(isReply);
    return reply ? abridge(cleanText(reply.text).trim(), LONGEST_REPLY) : null;
  } catch {
    // Its question still has to be shown. Opening the session says what is wrong with its transcript.
    return null;
  }
}

/** For asking again and again. A conversation is read only when it has changed. */
export function createInbox(reader: Reader): () => Promise<Answer<InboxEntry[]>> {
  let known = new Map<string, InboxEntry>();
  return async () => {
    const choice = await reader.choose(liveOnly(EVERYTHING), { least: true, listing: true, copies: true });
    const entries = choice.rows.map((row) => {
      const session = viewOf(row);
      const before = known.get(session.key);
      return { ...session, lastReply: before?.stamp === session.stamp ? before.lastReply : lastReplyOf(row) };
    });
    known = new Map(entries.map((entry) => [entry.key, entry]));
    return answerOf(choice, [...new Set([...inOrderOfNeed(entries), ...sortSessions(entries, 'date')])]);
  };
}
