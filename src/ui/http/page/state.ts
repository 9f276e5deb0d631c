// The one state from which the page is drawn.
import type { Address } from './address.ts';
import type { Card } from './cards.ts';
import type { Draft } from './prompts.ts';
import type { Session } from './session.ts';

/** What the server last said of the running sessions. */
export interface Inbox {
  version: string;
  /** Whether they can be answered and sent prompts. */
  control: boolean;
  home: string;
  /** Changes when the configuration does. */
  config: string;
  /** Those that need the user come first. */
  sessions: Session[];
  problems: string[];
}

export interface State {
  address: Address;
  /** `locked` where the server does not take this browser's token. */
  connection: 'connecting' | 'live' | 'lost' | 'locked';
  /** When the server last answered. */
  heardAt: number;
  inbox: Inbox | null;
  /** Goes up when all that is shown has to be asked for again. */
  round: number;
  cards: readonly Card[];
  /** By session. */
  drafts: Readonly<Record<string, Draft>>;
  /** True while a finger or a mouse button is down. */
  isPressed: boolean;
}

export let state: Readonly<State> = {
  address: { view: 'home', selector: '', params: {} },
  connection: 'connecting',
  heardAt: Date.now(),
  inbox: null,
  round: 0,
  cards: [],
  drafts: {},
  isPressed: false,
};

let draw = (): void => {};
let isDrawingDue = false;

export function onChange(listener: () => void): void {
  draw = listener;
}

/** Changes that come together are drawn once, and before the next event. */
export function update(change: Partial<State> | ((now: State) => Partial<State>)): void {
  state = { ...state, ...(typeof change === 'function' ? change(state) : change) };
  if (isDrawingDue) return;
  isDrawingDue = true;
  queueMicrotask(() => {
    isDrawingDue = false;
    draw();
  });
}

export const askAgain = (): void => update(({ round }) => ({ round: round + 1 }));

export const canAct = (): boolean => state.connection === 'live' && state.inbox?.control === true;

export const runningAs = (selector: string): Session | undefined =>
  state.inbox?.sessions.find((session) => session.selector === selector);

/** A row of any older answer, as the inbox has it now. */
export function asNow(session: Session): Session {
  const now = runningAs(session.selector) ?? { ...session, standing: undefined, question: undefined };
  return state.inbox ? { ...now, snippets: session.snippets } : session;
}
