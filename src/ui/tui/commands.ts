// What the keys do. Each function gives a change, or the reason why there can be none.

import { memo } from '../../model/collections.ts';
import { nameOf, type SessionView } from '../../model/view.ts';
import { bodyOf, splitOf } from './geometry.ts';
import { focusOf, membersOf, targetsOf } from './items.ts';
import type { Dialog, RemoteCommand, ShownProposal, StateChange, Task, Viewer, ViewState } from './state.ts';
import { findNext, jump } from './viewer.ts';

export type KeyAction = (state: ViewState, key?: string) => StateChange | string;

const NO_ROW = 'there is no session here';
/** Further than any list is long. */
const ALL_THE_WAY = 2 ** 30;

export const open = (dialog: Dialog): StateChange => ({ dialog, dialogTop: 0 });

export function begin(text: string, task: Task): StateChange {
  return { dialog: { kind: 'busy', text }, effects: [{ kind: 'task', task }] };
}

/** For a row of another machine, the work is that machine's. Undefined for a row of this one. */
export function onItsHost(command: RemoteCommand | 'copy', row: SessionView): StateChange | undefined {
  return row.remote && begin(`Asking ${row.remote.host}`, { kind: 'remote', command, row });
}

/** Why a command that has no --host cannot act on this row, if that is so. */
export function isElsewhere(command: string, row: SessionView): string | undefined {
  return row.remote && `${nameOf(row)} is on ${row.remote.host}: run "agentps ${command}" there`;
}

export function onRow(command: (row: SessionView, state: ViewState) => StateChange | string): KeyAction {
  return (state) => {
    const focus = focusOf(state);
    if (!focus) return NO_ROW;
    return focus.kind === 'row' ? command(focus.row, state) : 'that is a group: open it with Enter, and pick a session';
  };
}

export function onSession(command: (row: SessionView, state: ViewState) => StateChange | string): KeyAction {
  return onRow((row, state) =>
    row.lastUsed !== null ? command(row, state) : `${nameOf(row)} has recorded no conversation yet`,
  );
}

function onViewer(command: (viewer: Viewer, state: ViewState) => StateChange | string): KeyAction {
  return (state) => (state.viewer ? command(state.viewer, state) : {});
}

/** Moves in whatever is in front. */
export function move(sign: 1 | -1, unit: 'line' | 'half' | 'page' | 'end'): KeyAction {
  return (state) => {
    const { dialog, viewer } = state;
    const page = dialog || viewer ? bodyOf(state.size).rows : splitOf(state).table.rows;
    const by = sign * { line: 1, half: Math.ceil(page / 2), page, end: ALL_THE_WAY }[unit];
    if (dialog?.kind === 'choice') return { dialog: { ...dialog, at: dialog.at + by } };
    if (dialog && dialog.kind !== 'prompt') return { dialogTop: state.dialogTop + by };
    if (!viewer)
      return { cursor: state.cursor + by, top: unit === 'page' || unit === 'half' ? state.top + by : state.top };
    return unit === 'end' ? jump(viewer, sign > 0 ? 'end' : 'start') : { viewer: { ...viewer, top: viewer.top + by } };
  };
}

export function scrollPane(sign: 1 | -1): KeyAction {
  return (state) => {
    const by = sign * Math.ceil(splitOf(state).pane.rows / 2);
    return state.pane ? { pane: { ...state.pane, top: state.pane.top + by } } : 'the detail pane is closed: press Tab';
  };
}

/** Adds the keys, or removes them if all are there. */
function toggled(set: ReadonlySet<string>, keys: readonly string[]): Set<string> {
  const result = new Set([...set, ...keys]);
  if (result.size === set.size) for (const key of keys) result.delete(key);
  return result;
}

export const attach = onRow((row) =>
  row.live
    ? (onItsHost('attach', row) ?? begin('Attaching', { kind: 'attach', row }))
    : `${nameOf(row)} is not running: press Enter to resume it`,
);

/** The marked rows that fit, where each can have a window of its own. */
function markedForWindows(state: ViewState, fits: (row: SessionView) => boolean): SessionView[] {
  const marked = state.settings.hasWindows && state.marks.size > 0 ? targetsOf(state) : [];
  return marked.filter((row) => !row.remote && fits(row));
}

export const markedPast = (state: ViewState): SessionView[] => markedForWindows(state, ({ live }) => !live);

export const enter: KeyAction = (state) => {
  const focus = focusOf(state);
  if (!focus) return NO_ROW;
  if (focus.kind === 'group') return { expanded: toggled(state.expanded, [focus.key]) };
  const [{ row }, marked] = [focus, markedPast(state)];
  if (marked.length > 0) return begin('Resuming', { kind: 'resume', rows: marked });
  return row.live ? attach(state) : (onItsHost('resume', row) ?? begin('Resuming', { kind: 'resume', rows: [row] }));
};

export const prompt = onRow((row) => {
  if (!row.live) return `${nameOf(row)} is not running: press Enter to resume it`;
  if (row.live.status === 'blocked') return `${nameOf(row)} is asking something: answer that first`;
  if (!row.live.pane) return `${nameOf(row)} has no tmux pane to type into`;
  return open({ kind: 'prompt', purpose: 'send', text: '', row });
});

/** It starts in the directory of the focused row or group. */
export const chooseNewAgent: KeyAction = (state) => {
  const { installed, cwd } = state.settings;
  const focus = focusOf(state);
  const row = focus && membersOf(focus)[0]?.row;
  const startIn = (row && !row.remote && !row.cwdMissing && row.cwd) || cwd;
  const at = Math.max(
    0,
    installed.findIndex(({ name }) => name === row?.agent),
  );
  return installed.length > 0
    ? open({ kind: 'choice', agents: installed, at, use: { startIn } })
    : 'no agent is on PATH';
};

export const chooseSuccessor: KeyAction = (state) => {
  const { successors } = state.settings;
  const offer = (handOff: readonly SessionView[]): StateChange | string =>
    successors.length > 0
      ? open({ kind: 'choice', agents: successors, at: 0, use: { handOff } })
      : 'no agent that can take it is on PATH';
  const marked = markedForWindows(state, ({ lastUsed }) => lastUsed !== null);
  return marked.length > 0 ? offer(marked) : onSession((row) => isElsewhere('handoff', row) ?? offer([row]))(state);
};

export const takeChoice: KeyAction = ({ dialog }) => {
  const instance = dialog?.kind === 'choice' && dialog.agents[dialog.at];
  if (!instance) return 'there is no agent to choose';
  if ('handOff' in dialog.use)
    return begin('Handing off', { kind: 'hand off', rows: dialog.use.handOff, successor: instance });
  const start = { instance, cwd: dialog.use.startIn };
  return instance.handler.begin
    ? open({ kind: 'prompt', purpose: 'start', text: '', ...start })
    : begin('Starting', { kind: 'start', prompt: '', ...start });
};

export const mark: KeyAction = (state) => {
  const focus = focusOf(state);
  const keys = focus && membersOf(focus).map(({ key }) => key);
  return keys ? { marks: toggled(state.marks, keys) } : NO_ROW;
};

export function planKey(action: ShownProposal['action']): KeyAction {
  const command = action === 'stop' ? 'kill' : 'delete';
  return (state) => {
    const rows = targetsOf(state);
    const [first] = rows;
    if (!first) return NO_ROW;
    const [isOne, label] = [rows.length === 1, nameOf(first)];
    if (action === 'stop' && !rows.some(({ live }) => live))
      return isOne ? `${label} is not running` : 'none of these sessions is running';
    if (action === 'delete' && rows.every(({ live }) => live))
      return isOne
        ? `${label} is running: stop it first, with K`
        : 'these sessions are running: stop them first, with K';
    if (!rows.some(({ remote }) => remote)) return begin('Planning', { kind: 'plan', action, rows });
    if (!isOne) return `sessions on other machines go one at a time: or use "agentps ${command} --host" with a filter`;
    // After a delete over there, u must not bring back an earlier one here.
    return { ...onItsHost(command, first), ...(action === 'delete' && { deleted: [] }) };
  };
}

export const confirm: KeyAction = ({ dialog }) => {
  if (dialog?.kind !== 'plan') return {};
  const { proposal } = dialog;
  return begin(proposal.action === 'stop' ? 'Stopping' : 'Deleting', { kind: 'apply', proposal });
};

export const undo: KeyAction = ({ deleted }) =>
  deleted.length > 0
    ? begin('Restoring', { kind: 'undo', trashIds: deleted })
    : 'this view has no delete to undo: "agentps restore" brings back older ones';

export function repeatFind(direction: 'earlier' | 'later'): KeyAction {
  return onViewer((viewer, { size }) =>
    viewer.sought ? findNext(viewer, size, direction) : 'there is nothing to find yet: press /',
  );
}

const hasRemote = (rows: readonly SessionView[]): boolean => rows.some(({ remote }) => remote);
/** The footer asks at every frame. */
const pastHasRemote = memo(hasRemote);

export const startSearch: KeyAction = ({ search, snapshot }) =>
  hasRemote(snapshot.live) || pastHasRemote(snapshot.past)
    ? 'this would search one machine alone: use "agentps search --host", or / to filter'
    : open({ kind: 'prompt', purpose: 'search', text: search?.query ?? '' });

const NO_SEARCH: StateChange = { search: null, effects: [{ kind: 'cancel', job: 'search' }] };

export const clear: KeyAction = ({ filter, search, marks }) => {
  if (filter) return { filter: '' };
  if (search) return NO_SEARCH;
  return marks.size > 0 ? { marks: new Set() } : 'there is nothing to clear';
};

export function edit({ dialog }: ViewState, change: (text: string) => string): StateChange {
  if (dialog?.kind !== 'prompt') return {};
  const text = change(dialog.text);
  return {
    dialog: { ...dialog, text },
    ...((dialog.purpose === 'filter' || dialog.purpose === 'pick') && { filter: text }),
  };
}

export const accept: KeyAction = (state) => {
  const { dialog, viewer, size } = state;
  if (dialog?.kind !== 'prompt') return {};
  const text = dialog.text.trim();
  switch (dialog.purpose) {
    case 'filter':
      return { dialog: null, filter: text };
    case 'pick':
      return onRow((row) => ({ effects: [{ kind: 'picked', row }] }))(state);
    case 'send':
      return text ? begin('Sending', { kind: 'send', row: dialog.row, text }) : { dialog: null };
    case 'start':
      return begin('Starting', { kind: 'start', instance: dialog.instance, cwd: dialog.cwd, prompt: text });
    case 'rename':
      return begin('Renaming', { kind: 'rename', row: dialog.row, name: text });
    case 'find':
      return { dialog: null, ...(viewer && text && findNext({ ...viewer, sought: text, match: null }, size, 'later')) };
    case 'search':
      if (!text) return { dialog: null, ...NO_SEARCH };
      return {
        dialog: null,
        search: { query: text, hits: null },
        effects: [{ kind: 'start', job: { kind: 'search', query: text } }],
      };
  }
};

export const dismiss: KeyAction = ({ dialog }) => {
  const purpose = dialog?.kind === 'prompt' && dialog.purpose;
  if (purpose === 'pick') return { effects: [{ kind: 'quit' }] };
  return { dialog: null, ...(purpose === 'filter' && { filter: '' }), ...(purpose === 'search' && NO_SEARCH) };
};
