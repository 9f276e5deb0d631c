// The keys that answer. One approves only a question that is on the screen whole, and has been there for a moment.

import { GLANCE_TIME, type Reply } from '../../model/question.ts';
import { nameOf, type SessionView } from '../../model/view.ts';
import { whyUnanswerable } from '../../view/questions.ts';
import { begin, type KeyAction, open } from './commands.ts';
import { askedLines, askerOf } from './detail.ts';
import { bodyOf, splitOf } from './geometry.ts';
import { membersOf } from './items.ts';
import { type Item, type Notice, type StateChange, say, type ViewState } from './state.ts';

/** The row whose question the user has before them. */
function shownAsker(state: ViewState): SessionView | undefined {
  const { dialog, viewer } = state;
  if (dialog?.kind === 'question') return dialog.row;
  return dialog || viewer ? undefined : askerOf(state);
}

function isReadToEnd(state: ViewState, row: SessionView): boolean {
  const { dialog, pane, size, settings } = state;
  if (dialog?.kind === 'question') return dialog.linesRead >= askedLines(row, size.columns, settings).length - 1;
  const { columns, rows } = splitOf(state).pane;
  return !pane?.top && askedLines(row, columns, settings).length <= rows;
}

/** Notes when a question comes into sight, and how far a long one has been read without a jump. */
export function settleQuestion(state: ViewState): StateChange {
  const { dialog, dialogTop, size, shown, now } = state;
  const id = shownAsker(state)?.live?.question?.id;
  const change = { shown: id === undefined ? null : shown?.id === id ? shown : { id, since: now } };
  if (dialog?.kind !== 'question' || dialogTop > dialog.linesRead) return change;
  const linesRead = Math.max(dialog.linesRead, dialogTop + bodyOf(size).rows);
  return linesRead === dialog.linesRead ? change : { ...change, dialog: { ...dialog, linesRead } };
}

export function answerKey(reply: Reply): KeyAction {
  return (state) => {
    const row = shownAsker(state);
    const question = row?.live?.question;
    if (!question) return 'this session is not asking anything';
    const option = question.options.find(({ key, means }) => key === reply || means === reply);
    if (question.options.length === 0) return `${nameOf(row)} ${whyUnanswerable(row)}`;
    if (!option) return `this question has no option for "${reply}": press the number of one`;
    if (state.now - (state.shown?.since ?? state.now) < GLANCE_TIME)
      return { notice: say('That question has only just appeared: read it, and press again.') };
    if (option.means === 'no' || isReadToEnd(state, row)) return begin('Answering', { kind: 'answer', row, reply });
    const notice = say('Read it to its end first: Space turns the page.');
    return state.dialog ? { notice } : { ...open({ kind: 'question', row, linesRead: 0 }), notice };
  };
}

const asks = (item: Item): boolean => item.kind === 'row' && Boolean(item.row.live?.question?.options.length);

/** Puts the cursor on the first question that can be answered, and opens its group if that is closed. */
export function toNextQuestion({ items, expanded }: ViewState): StateChange | undefined {
  const cursor = items.findIndex(asks);
  if (cursor >= 0) return { cursor };
  const group = items.find((item) => membersOf(item).some(asks));
  const member = group && membersOf(group).find(asks);
  // The table follows the focused item into the new lines.
  return member && { expanded: new Set([...expanded, group.key]), items: [member], cursor: 0 };
}

export function receiveAnswer(state: ViewState, notice: Notice): StateChange {
  return { dialog: null, notice, ...(!notice.isWarning && toNextQuestion(state)) };
}
