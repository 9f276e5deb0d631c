// The one table of keys, for dispatch, the footer and help.
import { nameOf } from '../../model/view.ts';
import { answerKey, toNextQuestion } from './answering.ts';
import {
  accept,
  attach,
  begin,
  chooseNewAgent,
  chooseSuccessor,
  clear,
  confirm,
  dismiss,
  edit,
  enter,
  isElsewhere,
  type KeyAction,
  mark,
  markedPast,
  move,
  onItsHost,
  onRow,
  onSession,
  open,
  planKey,
  prompt,
  repeatFind,
  scrollPane,
  startSearch,
  takeChoice,
  undo,
} from './commands.ts';
import { askerOf } from './detail.ts';
import { focusOf } from './items.ts';
import { BLANK_PANE, type Dialog, type Effect, type StateChange, say, type ViewState } from './state.ts';
import { openViewer } from './viewer.ts';

export type Context = 'table' | 'viewer' | Dialog['kind'];

export interface Binding {
  /** Characters, and terminal-kit's names for other keys. Where two bindings have one, the first that can act does. */
  keys: readonly string[];
  contexts: readonly Context[];
  run: KeyAction;
  help?: string;
  /** Its word in the footer, where it shows while it can act. The footer is filled in the order of this table. */
  hint?: string | ((state: ViewState) => string | undefined);
  /** True when it has effects outside the view, so that pasted text must not set it off. */
  acts?: true;
  moves?: true;
}

function bind(context: Context | Context[], keys: string, run: KeyAction, about: Partial<Binding> = {}): Binding {
  return { keys: keys.split(' '), contexts: [context].flat(), run, ...about };
}

const cause =
  (kind: (Effect & { kind: 'quit' | 'interrupt' | 'suspend' | 'redraw' })['kind']): KeyAction =>
  () => ({ effects: [{ kind }] });
const SCROLLING: Context[] = ['table', 'viewer', 'choice', 'plan', 'report', 'help', 'question'];
const EVERYWHERE: Context[] = [...SCROLLING, 'prompt', 'busy'];
const [acts, moves] = [true, true] as const;

const togglePane = ({ pane }: ViewState): StateChange =>
  pane ? { pane: null, effects: [{ kind: 'cancel', job: 'detail' }] } : { pane: BLANK_PANE };

const rename = onRow((row) =>
  row.id === null
    ? `${nameOf(row)} has no session to name yet`
    : (isElsewhere('rename', row) ?? open({ kind: 'prompt', purpose: 'rename', text: '', row })),
);

const view = onSession((row, { search }) => onItsHost('show', row) ?? openViewer(row, search?.hits?.get(row.key)?.[0]));

const showProblems: KeyAction = ({ snapshot: { problems } }) =>
  problems.length > 0
    ? open({
        kind: 'report',
        title: 'What could not be read',
        outcome: { planned: [], skipped: [], failed: [], problems: [...problems] },
      })
    : 'every store was read';

function enterHint(state: ViewState): string {
  const [focus, { length }] = [focusOf(state), markedPast(state)];
  if (focus?.kind === 'group') return 'open/close';
  return length > 0 ? `resume ${length}` : focus?.row.live ? 'attach' : 'resume';
}

const ASKING: Context[] = ['table', 'question'];
const isAsked = (state: ViewState): boolean => state.dialog !== null || askerOf(state) !== undefined;
const canAnswer = (state: ViewState): boolean =>
  state.dialog !== null || Boolean(askerOf(state)?.live?.question?.options.length);
const DIGITS = [...'123456789'];

export const KEYS: readonly Binding[] = [
  bind(SCROLLING, 'j DOWN', move(1, 'line'), { moves, help: 'Move down' }),
  bind(SCROLLING, 'k UP', move(-1, 'line'), { moves, help: 'Move up' }),
  bind(SCROLLING, 'PAGE_DOWN', move(1, 'page'), { moves, help: 'Move down a page' }),
  bind(SCROLLING, 'PAGE_UP', move(-1, 'page'), { moves, help: 'Move up a page' }),
  bind(SCROLLING, 'CTRL_D', move(1, 'half'), { moves, help: 'Move down half a page' }),
  bind(SCROLLING, 'CTRL_U', move(-1, 'half'), { moves, help: 'Move up half a page' }),
  bind(SCROLLING, 'HOME', move(-1, 'end'), { moves, help: 'Go to the start' }),
  bind(SCROLLING, 'END G', move(1, 'end'), { moves, help: 'Go to the end' }),

  bind('table', 'ESCAPE', clear, { hint: 'clear', help: 'Clear the filter, else the search, else the marks' }),
  bind(ASKING, 'y', (state) => (!canAnswer(state) && toNextQuestion(state)) || answerKey('yes')(state), {
    acts,
    hint: (state) => (canAnswer(state) ? 'yes' : 'to the question'),
    help: 'Allow what it asks, this once. On another row, go to a question',
  }),
  bind(ASKING, 'n', (state) => (isAsked(state) ? answerKey('no') : rename)(state), {
    acts,
    hint: (state) => (isAsked(state) ? 'no' : undefined),
    help: 'Refuse what it asks. On another row, rename',
  }),
  bind(ASKING, DIGITS.join(' '), (state, key = '1') => answerKey(key)(state), {
    acts,
    hint: 'pick',
    help: 'Pick that option',
  }),
  bind('table', 'ENTER o', enter, {
    acts,
    hint: enterHint,
    help: 'Attach if it runs, else resume. Open or close a group',
  }),
  bind('table', 'a', attach, { acts, help: "Go to a running session's terminal" }),
  bind('table', 'p', prompt, { acts, hint: 'prompt', help: 'Send it a prompt' }),
  bind('table', '+', chooseNewAgent, { acts, hint: 'new', help: "Start an agent in this row's directory" }),
  bind('table', 'u', undo, { acts, hint: 'undo', help: "Undo this view's last delete" }),
  bind('table', 'K', planKey('stop'), { acts, hint: 'stop', help: 'Stop the marked rows, else this one' }),
  bind('table', 'd', planKey('delete'), {
    acts,
    hint: 'delete',
    help: 'Move the marked rows, else this one, to the trash',
  }),
  bind('table', '/', ({ filter }) => open({ kind: 'prompt', purpose: 'filter', text: filter }), {
    hint: 'filter',
    help: 'Filter the rows as you type',
  }),
  bind('table', 'TAB', togglePane, { hint: 'detail', help: 'Show or hide the detail pane' }),
  bind('table', ']', scrollPane(1), { hint: 'more', help: 'Scroll the detail pane down' }),
  bind('table', '[', scrollPane(-1), { help: 'Scroll the detail pane up' }),
  bind('table', 'v', view, { hint: 'view', help: 'Read the conversation' }),
  bind('table', 'f', startSearch, {
    hint: 'search',
    help: 'Search the conversations',
  }),
  bind('table', 'SPACE', mark, { moves, hint: 'mark', help: 'Mark or unmark the row or the group' }),
  bind('table', 'g', ({ isGrouped }) => ({ isGrouped: !isGrouped }), { hint: 'group', help: 'Group by repository' }),
  bind('table', 's', ({ order }) => ({ order: order === 'date' ? 'path' : 'date' }), {
    hint: 'sort',
    help: 'Sort by date or by path',
  }),
  bind('table', 'l', ({ isLiveOnly }) => ({ isLiveOnly: !isLiveOnly }), { hint: 'live', help: 'Show live rows only' }),
  bind(
    'table',
    'c',
    onSession((row) => onItsHost('copy', row) ?? begin('Copying', { kind: 'copy', row })),
    { acts, hint: 'copy', help: 'Copy the resume command' },
  ),
  bind('table', 'R', rename, { acts, hint: 'rename', help: 'Rename the session' }),
  bind('table', 'H', chooseSuccessor, { acts, hint: 'hand off', help: 'Hand the session off to an agent' }),
  bind('table', 'r', () => ({ notice: say('Refreshed.'), effects: [{ kind: 'rescan' }] }), {
    help: 'Refresh everything now',
  }),
  bind('table', '!', showProblems, { help: 'List what could not be read' }),

  bind('viewer', '/', () => open({ kind: 'prompt', purpose: 'find', text: '' }), { hint: 'find', help: 'Find text' }),
  bind('viewer', 'n', repeatFind('later'), { hint: 'next', help: 'Go to the next match' }),
  bind('viewer', 'N', repeatFind('earlier'), { hint: 'previous', help: 'Go to the previous match' }),
  bind('viewer', 'SPACE', move(1, 'page'), { moves, help: 'Move down a page' }),
  bind(['table', 'viewer'], '? h', () => open({ kind: 'help' }), { hint: 'help', help: 'Show this help' }),
  bind('viewer', 'q ESCAPE v', () => ({ viewer: null }), { hint: 'back', help: 'Go back to the table' }),
  bind('table', 'q ESCAPE', cause('quit'), { acts, hint: 'quit', help: 'Quit' }),

  bind('plan', 'y', confirm, { acts, hint: 'yes' }),
  bind('plan', 'n N q ESCAPE ENTER', () => ({ dialog: null, notice: say('Nothing was done.') }), { hint: 'no' }),
  bind('choice', 'ENTER', takeChoice, { acts, hint: 'choose' }),
  bind('question', 'SPACE', move(1, 'page'), { moves, hint: 'next page' }),
  bind('question', 'q ESCAPE', dismiss, { hint: 'back' }),
  bind(['choice', 'report', 'help'], 'q ESCAPE ENTER ? h', dismiss, { hint: 'back' }),
  bind('prompt', 'ENTER', accept, { hint: 'accept' }),
  bind('prompt', 'ESCAPE', dismiss, { hint: 'cancel' }),
  bind('prompt', 'BACKSPACE', (state) => edit(state, (text) => text.replace(/.$/u, ''))),
  bind('prompt', 'CTRL_W', (state) => edit(state, (text) => text.replace(/\S*\s*$/, ''))),
  bind('prompt', 'CTRL_U', (state) => edit(state, () => '')),
  bind('prompt', 'DOWN', move(1, 'line')),
  bind('prompt', 'UP', move(-1, 'line')),

  bind(EVERYWHERE, 'CTRL_L', cause('redraw'), { help: 'Draw the screen again' }),
  bind(EVERYWHERE, 'CTRL_Z', cause('suspend'), { help: 'Suspend' }),
  bind(EVERYWHERE, 'CTRL_C', cause('interrupt'), { help: 'Quit from anywhere' }),
];

export function bindingsFor({ dialog, viewer }: ViewState): Binding[] {
  const context = dialog?.kind ?? (viewer ? 'viewer' : 'table');
  return KEYS.filter(({ contexts }) => contexts.includes(context));
}

const SHORT_NAMES: Readonly<Record<string, string>> = { ESCAPE: 'Esc', PAGE_UP: 'PgUp', PAGE_DOWN: 'PgDn' };

export const keyNames = (keys: readonly string[]): string[] => (keys[0] === DIGITS[0] ? ['1-9'] : keys.map(keyName));

/** `Enter`, `Ctrl-C` */
function keyName(key: string): string {
  return SHORT_NAMES[key] ?? key.replace(/(?<=[A-Z])[A-Z]+/g, (rest) => rest.toLowerCase()).replace('_', '-');
}
