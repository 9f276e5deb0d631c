// The reducer: a state and a message give the next state, and the effects to run.

import type { Plan } from '../../model/plan.ts';
import { firstCharacters, printable } from '../../model/text.ts';
import type { Snapshot } from '../../queries/monitor.ts';
import { countTargets } from '../../view/plans.ts';
import { receiveAnswer, settleQuestion } from './answering.ts';
import { edit, open } from './commands.ts';
import { detailLines } from './detail.ts';
import { bodyOf, clamp, splitOf } from './geometry.ts';
import { allRows, focusOf, itemsOf, positionOf } from './items.ts';
import { type Binding, bindingsFor } from './keys.ts';
import { complaintsOf, sheetOf } from './sheets.ts';
import { BLANK_PANE, type Effect, type StateChange, say, type ViewMessage, type ViewState, warning } from './state.ts';
import { isAtEnd, jump, receivePage, settleViewer } from './viewer.ts';

export interface Transition {
  state: ViewState;
  effects: Effect[];
}

const LONGEST_INPUT = 500;
const VERBS = { stop: 'Stopped', delete: 'Deleted', restore: 'Restored' };

function merge(step: Transition, { effects = [], ...fields }: StateChange): Transition {
  return { state: { ...step.state, ...fields }, effects: [...step.effects, ...effects] };
}

function apply(step: Transition, change: StateChange): Transition {
  return SETTLING.reduce((next, settle) => merge(next, settle(next.state)), merge(step, change));
}

export function update(state: ViewState, message: ViewMessage, now = Date.now()): Transition {
  const step = { state: { ...state, now }, effects: [] };
  return message.kind === 'keys' ? press(step, message.keys) : apply(step, receive(state, message));
}

function type(state: ViewState, text: string): StateChange {
  const purpose = state.dialog?.kind === 'prompt' && state.dialog.purpose;
  // A prompt for an agent keeps its lines, and is refused if it is too long, and never cut.
  if (purpose === 'send' || purpose === 'start') return edit(state, (typed) => typed + text.replace(/\r\n?/g, '\n'));
  return edit(state, (typed) => firstCharacters(typed + printable(text.replace(/\s+/g, ' ')), LONGEST_INPUT));
}

function changeBy(bindings: readonly Binding[], state: ViewState, key: string): StateChange {
  let reason = '';
  for (const { run } of bindings) {
    const result = run(state, key);
    if (typeof result !== 'string') return result;
    reason ||= result;
  }
  return { notice: warning(reason) };
}

/**
 * Several keys in one read are fast typing, or a paste that the terminal did not mark. So the rest are dropped at a
 * key that means nothing, and a key that acts counts only as the last one, after nothing but moves.
 */
function press(start: Transition, keys: readonly string[]): Transition {
  let step = merge(start, { notice: null });
  let hasOnlyMoved = true;
  for (const [at, key] of keys.entries()) {
    const { state } = step;
    const bindings = bindingsFor(state).filter((binding) => binding.keys.includes(key));
    const character = key === 'SPACE' ? ' ' : /^.$/u.test(key) && key;
    const isDeliberate = hasOnlyMoved && at === keys.length - 1;
    if (character && state.dialog?.kind === 'prompt') step = apply(step, type(state, character));
    else if (bindings.length === 0 || (bindings.some(({ acts }) => acts) && !isDeliberate)) break;
    else step = apply(step, changeBy(bindings, state, key));
    hasOnlyMoved &&= bindings[0]?.moves === true;
  }
  return step;
}

function receive(state: ViewState, message: Exclude<ViewMessage, { kind: 'keys' }>): StateChange {
  const { pane, search, viewer, size } = state;
  switch (message.kind) {
    case 'paste':
      return state.dialog?.kind === 'prompt' ? type(state, message.text) : { notice: say('Pasted text was ignored.') };
    case 'size':
      return { size: message.size };
    case 'snapshot':
      return receiveSnapshot(state, message.snapshot);
    case 'detail':
      if (pane?.key !== message.key || (message.isPartial && pane.lines)) return {};
      return { pane: { ...pane, lines: message.lines } };
    case 'glimpse':
      return pane?.key === message.key ? { pane: { ...pane, glimpse: message.glimpse } } : {};
    case 'indexing':
      return search?.query === message.query ? { search: { ...search, progress: message.progress } } : {};
    case 'hits':
      if (search?.query !== message.query) return {};
      // With no items to follow, the cursor goes to the best hit.
      return {
        search: { query: search.query, hits: new Map(message.hits), loosened: message.loosened },
        items: [],
        cursor: 0,
      };
    case 'today':
      return { today: message.today };
    case 'page':
      return viewer?.awaited === message.request ? receivePage(viewer, size, message.request, message.page) : {};
    case 'planned': {
      const { proposal } = message;
      return proposal.plan.planned.length > 0
        ? open({ kind: 'plan', proposal })
        : report('Nothing was done.', proposal.plan);
    }
    case 'applied':
      return receiveOutcome(state, message);
    case 'finished':
      return { dialog: null, notice: message.notice };
    case 'answered':
      return receiveAnswer(state, message.notice);
    case 'opened':
      return { dialog: null, notice: message.notice, marks: new Set() };
    case 'unsent':
      return {
        ...open({ kind: 'prompt', purpose: 'send', row: message.row, text: message.text }),
        notice: message.notice,
      };
    case 'left':
      return { effects: [{ kind: 'quit' }] };
    case 'failed':
      // The header then goes without its figures, and `usage` says what is wrong.
      if (message.work === 'today') return { today: null };
      if (message.work === 'detail') return { pane: pane && { ...pane, lines: [printable(message.reason)] } };
      return {
        notice: warning(message.reason),
        ...(message.work === 'search' && { search: null }),
        ...(message.work === 'read' && { viewer: null }),
      };
  }
}

function receiveSnapshot(state: ViewState, snapshot: Snapshot): StateChange {
  const { marks, viewer, size } = state;
  const items = allRows({ ...state, snapshot });
  const change = {
    snapshot,
    marks: marks.size > 0 ? new Set(items.flatMap(({ key }) => (marks.has(key) ? key : []))) : marks,
  };
  if (!viewer || viewer.awaited || !isAtEnd(viewer, size)) return change;
  // At its end, the viewer follows a conversation that grows.
  const viewed = viewer.row.key;
  const row = items.find(({ key }) => key === viewed)?.row;
  const hasGrown = row?.stamp && row.stamp !== viewer.row.stamp;
  return hasGrown ? { ...change, ...jump({ ...viewer, row }, 'end') } : change;
}

function report(title: string, outcome: Plan): StateChange {
  return complaintsOf(outcome).length > 0
    ? open({ kind: 'report', title, outcome })
    : { dialog: null, notice: say(title) };
}

function receiveOutcome(state: ViewState, { action, outcome }: ViewMessage & { kind: 'applied' }): StateChange {
  const { done } = outcome;
  const title = done.length > 0 ? `${VERBS[action]} ${countTargets(done)}.` : 'Nothing was done.';
  const change = report(title, outcome);
  const trashIds = done.flatMap(({ trashId }) => trashId ?? []);
  if (action === 'restore') return { ...change, deleted: outcome.failed.flatMap(({ trashId }) => trashId ?? []) };
  return { ...change, marks: new Set(), deleted: trashIds.length > 0 ? trashIds : state.deleted };
}

/** A busy session's detail is read again no more often than this. */
const DETAIL_LIFE = 10_000;

/** The first line to show, so that the line `at` is in sight. */
const keepInSight = (at: number, top: number, rows: number, length: number): number =>
  clamp(clamp(top, at - rows + 1, at), 0, length - rows);

function table(state: ViewState): StateChange {
  const [items, focus] = [itemsOf(state), focusOf(state)];
  const followed = items === state.items || !focus ? state.cursor : positionOf(focus, items);
  // When its row has gone the cursor stays put, unless a filter took the row.
  const cursor = clamp(followed ?? (state.dialog?.kind === 'prompt' ? 0 : state.cursor), 0, items.length - 1);
  const { rows } = splitOf({ ...state, items, cursor }).table;
  return { items, cursor, top: keepInSight(cursor, state.top, rows, items.length) };
}

function pane(state: ViewState): StateChange {
  if (!state.pane) return {};
  const focus = focusOf(state);
  if (focus?.kind !== 'row') return { pane: { ...BLANK_PANE, lines: [] } };
  const { key, row } = focus;
  const known = key === state.pane.key ? state.pane : { ...BLANK_PANE, key };
  const size = splitOf(state).pane;
  // A new question is shown from its start.
  const isNewQuestion = !state.dialog && row.live?.question && row.live.question.id !== state.shown?.id;
  const top = isNewQuestion ? 0 : clamp(known.top, 0, detailLines(state, known, size).length - size.rows);
  if (row.remote)
    return { pane: { ...known, top, lines: [printable(`This session is on ${row.remote.host}. v reads it there.`)] } };

  const age = Math.floor((row.lastUsed ?? 0) / DETAIL_LIFE);
  const version = [size.columns, row.title, row.live?.status, row.live?.isUnseen, age].join();
  const glimpsed = row.live ? state.snapshot.time : (row.lastUsed ?? 0);
  const effects: Effect[] = [];
  if (version !== known.version) effects.push({ kind: 'start', job: { kind: 'detail', row, width: size.columns } });
  if (glimpsed !== known.glimpsed) effects.push({ kind: 'glimpse', row });
  return { pane: { ...known, version, glimpsed, top }, effects };
}

function sheet(state: ViewState): StateChange {
  const { dialog, dialogTop, size } = state;
  const [length, { rows }] = [sheetOf(state)?.lines.length ?? 0, bodyOf(size)];
  if (dialog?.kind !== 'choice') return { dialogTop: clamp(dialogTop, 0, length - rows) };
  const at = clamp(dialog.at, 0, length - 1);
  return { dialog: { ...dialog, at }, dialogTop: keepInSight(at, dialogTop, rows, length) };
}

const SETTLING: readonly ((state: ViewState) => StateChange)[] = [
  table,
  pane,
  sheet,
  settleQuestion,
  ({ viewer, size }) => (viewer ? settleViewer(viewer, size) : {}),
];
