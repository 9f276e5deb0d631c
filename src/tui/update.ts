// The reducer: a state and a message give the next state, and the effects to run.
import type { Plan } from '../actions/plan.ts';
import { keyOf } from '../inventory/row.ts';
import { firstCharacters, printable } from '../model/text.ts';
import { countTargets } from '../view/plans.ts';
import { edit, open } from './commands.ts';
import { allRows } from './items.ts';
import { type Binding, bindingsFor } from './keys.ts';
import { SETTLING } from './settle.ts';
import { complaintsOf } from './sheets.ts';
import type { Snapshot } from './source.ts';
import { type Change, type Effect, type Message, type State, say, warning } from './state.ts';
import { isAtEnd, jump, receivePage } from './viewer.ts';

export interface Step {
  state: State;
  effects: Effect[];
}

const LONGEST_INPUT = 500;
const VERBS = { stop: 'Stopped', delete: 'Deleted', restore: 'Restored' };

function merge(step: Step, { effects = [], ...fields }: Change): Step {
  return { state: { ...step.state, ...fields }, effects: [...step.effects, ...effects] };
}

function apply(step: Step, change: Change): Step {
  return SETTLING.reduce((next, settle) => merge(next, settle(next.state)), merge(step, change));
}

export function update(state: State, message: Message): Step {
  const step = { state, effects: [] };
  return message.kind === 'keys' ? press(step, message.keys) : apply(step, receive(state, message));
}

function type(state: State, text: string): Change {
  return edit(state, (typed) => firstCharacters(typed + printable(text.replace(/\s+/g, ' ')), LONGEST_INPUT));
}

function changeBy(bindings: readonly Binding[], state: State): Change {
  let reason = '';
  for (const { run } of bindings) {
    const result = run(state);
    if (typeof result !== 'string') return result;
    reason ||= result;
  }
  return { notice: warning(reason) };
}

/**
 * Several keys in one read are fast typing, or a paste that the terminal did not mark. So the rest are dropped at a
 * key that means nothing, and a key that acts counts only as the last one, after nothing but moves.
 */
function press(start: Step, keys: readonly string[]): Step {
  let step = merge(start, { notice: null });
  let hasOnlyMoved = true;
  for (const [at, key] of keys.entries()) {
    const { state } = step;
    const bindings = bindingsFor(state).filter((binding) => binding.keys.includes(key));
    const character = key === 'SPACE' ? ' ' : /^.$/u.test(key) && key;
    const isDeliberate = hasOnlyMoved && at === keys.length - 1;
    if (character && state.dialog?.kind === 'prompt') step = apply(step, type(state, character));
    else if (bindings.length === 0 || (bindings.some(({ acts }) => acts) && !isDeliberate)) break;
    else step = apply(step, changeBy(bindings, state));
    hasOnlyMoved &&= bindings[0]?.moves === true;
  }
  return step;
}

function receive(state: State, message: Exclude<Message, { kind: 'keys' }>): Change {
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
    case 'indexing':
      return search?.query === message.query ? { search: { ...search, progress: message.progress } } : {};
    case 'hits':
      if (search?.query !== message.query) return {};
      // With no items to follow, the cursor goes to the best hit.
      return { search: { query: search.query, hits: new Map(message.hits) }, items: [], cursor: 0 };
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
    case 'failed':
      if (message.work === 'detail') return { pane: pane && { ...pane, lines: [printable(message.reason)] } };
      return {
        notice: warning(message.reason),
        ...(message.work === 'search' && { search: null }),
        ...(message.work === 'read' && { viewer: null }),
      };
  }
}

function receiveSnapshot(state: State, snapshot: Snapshot): Change {
  const { marks, viewer, size } = state;
  const items = allRows({ ...state, snapshot });
  const change = {
    snapshot,
    marks: marks.size > 0 ? new Set(items.flatMap(({ key }) => (marks.has(key) ? key : []))) : marks,
  };
  if (!viewer || viewer.awaited || !isAtEnd(viewer, size)) return change;
  // At its end, the viewer follows a conversation that grows.
  const viewed = keyOf(viewer.row);
  const row = items.find(({ key }) => key === viewed)?.row;
  const hasGrown = row?.session && row.session.source.stamp !== viewer.row.session?.source.stamp;
  return hasGrown ? { ...change, ...jump({ ...viewer, row }, 'end') } : change;
}

function report(title: string, outcome: Plan): Change {
  return complaintsOf(outcome).length > 0
    ? open({ kind: 'report', title, outcome })
    : { dialog: null, notice: say(title) };
}

function receiveOutcome(state: State, { action, outcome }: Message & { kind: 'applied' }): Change {
  const { done } = outcome;
  const title = done.length > 0 ? `${VERBS[action]} ${countTargets(done)}.` : 'Nothing was done.';
  const change = report(title, outcome);
  const trashIds = done.flatMap(({ trashId }) => trashId ?? []);
  if (action === 'restore') return { ...change, deleted: outcome.failed.flatMap(({ trashId }) => trashId ?? []) };
  return { ...change, marks: new Set(), deleted: trashIds.length > 0 ? trashIds : state.deleted };
}
