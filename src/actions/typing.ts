// What `answer` and `send` share: the checks that keys will reach the right agent, and the lock on its pane.
// Every doubt is a refusal. A check and the key after it are two calls to tmux, and that moment cannot be closed.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Workspace } from '../config/workspace.ts';
import { type Sight, sightOf } from '../inventory/screen/sight.ts';
import { type Seat, seatOf, whyNotInFront } from '../inventory/seat.ts';
import type { Terminal } from '../kit/terminal.ts';
import { errorMessage, UsageError } from '../model/errors.ts';
import { emptyPlan, notFoundTarget, type Outcome, outcomeOf, Refusal, setAside, type Target } from '../model/plan.ts';
import { NotFound, type Selector } from '../model/selection.ts';
import { SECOND } from '../model/time.ts';
import type { SessionView } from '../model/view.ts';
import { platform } from '../platform/index.ts';
import type { PaneView, Typing } from '../platform/panes.ts';
import { directReader, type Found, findOne, findRunning } from '../queries/reader.ts';
import { paneFolder } from '../storage/notes.ts';
import { targetOfView } from './targets.ts';

/** The pane of a session that can be typed into. */
export class Keyboard {
  readonly seat: Seat;
  readonly terminal: Terminal;

  /** Throws a `Refusal` where it cannot. */
  constructor({ row, inventory }: Found) {
    const seat = seatOf(row, inventory.scan);
    if (seat instanceof Refusal) throw seat;
    this.seat = seat;
    this.requireInFront();
    const { name, handler } = row.instance;
    if (!handler.terminal) throw new Refusal('unsupported', `cannot be typed into: the screen of ${name} is not known`);
    this.terminal = handler.terminal;
  }

  private requireInFront(): void {
    const reason = whyNotInFront(this.seat);
    if (reason) throw new Refusal('not_foreground', reason);
  }

  /** The screen as it is now. Throws unless the agent has the keyboard, which is checked last. */
  async glance(): Promise<Sight> {
    const view = (await platform.viewPanes([this.seat.pane])).get(this.seat.pane);
    if (!view) throw new Refusal('no_terminal', 'has a pane that tmux no longer shows');
    refuseObstacle(view);
    const sight = sightOf(view.screen, this.terminal);
    this.requireInFront();
    return sight;
  }

  /** Glances until the screen is as wanted, or the time is up. Gives the last sight. */
  async watch(isWanted: (sight: Sight) => boolean | Promise<boolean>, patience: number): Promise<Sight> {
    for (const deadline = performance.now() + patience; ; await sleep(POLL)) {
      const sight = await this.glance();
      if ((await isWanted(sight)) || performance.now() > deadline) return sight;
    }
  }

  /** A glance can catch the agent in the middle of drawing. */
  look(): Promise<Sight> {
    return this.watch(({ input, dialog }) => input !== null || dialog !== null, DRAWING_TIME);
  }

  type(typing: Typing): Promise<void> {
    return platform.typeInto(this.seat.pane, typing);
  }
}

export function refuseObstacle({ obstacle }: Pick<PaneView, 'obstacle'>): void {
  if (obstacle) throw new Refusal('not_foreground', `cannot be typed into: its pane ${obstacle}`);
}

const POLL = 40;
const DRAWING_TIME = 250;
/** How long an agent may take to show that a key has had its effect. */
export const EFFECT_TIME = 10 * SECOND;
const LOCK_PATIENCE = 60 * SECOND;

export interface Typist {
  /** Throws a `Refusal`, or gives the keys that it adds to the entry in JSON. It runs again under the lock. */
  check(found: Found, keyboard: Keyboard): Promise<Target['extra']>;
  type(found: Found, keyboard: Keyboard): Promise<void>;
}

/** `session` is a selector, or a session that was shown a while ago. */
export async function typeSafely(
  workspace: Workspace,
  session: Selector | SessionView,
  typist: Typist,
  dryRun: boolean,
): Promise<Outcome> {
  const outcome = outcomeOf(emptyPlan([]));
  let found: Found | null;
  try {
    found =
      'key' in session
        ? await findRunning(workspace, session)
        : await findOne(directReader(workspace), session, { listing: true });
  } catch (error) {
    if (!(error instanceof NotFound)) throw error;
    return { ...outcome, failed: [notFoundTarget(error.message)] };
  }
  const target = targetOfView(found?.session ?? (session as SessionView), true);
  try {
    const first = await onceDrawn(workspace, found);
    const keyboard = new Keyboard(first);
    target.extra = await typist.check(first, keyboard);
    outcome.planned.push(target);
    if (dryRun) return outcome;
    const work = async (): Promise<void> => {
      const now = await onceDrawn(workspace, await findRunning(workspace, first.session));
      if (first.session.id !== null && now.session.id !== first.session.id)
        throw new Refusal('no_terminal', 'is no longer the session that its pane shows');
      const again = new Keyboard(now);
      if (again.seat.pane.pid !== keyboard.seat.pane.pid) throw new Refusal('changed', 'has moved to another pane');
      await typist.check(now, again);
      await typist.type(now, again);
    };
    await platform.lock(paneFolder(workspace.places, keyboard.seat.pane), work, LOCK_PATIENCE);
    outcome.done.push(target);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    setAside(outcome, target, error);
  }
  return outcome;
}

const FURTHER_LOOKS = 3;

/** A question is read from one glance, which can catch an agent that keeps redrawing its dialog. */
async function onceDrawn(workspace: Workspace, found: Found | null, looksLeft = FURTHER_LOOKS): Promise<Found> {
  if (!found) throw new Refusal('not_running', 'is no longer running');
  const { question, sight } = found.row.live ?? {};
  if (!question || !sight || sight.dialog || sight.input || looksLeft === 0) return found;
  await sleep(POLL);
  return onceDrawn(workspace, await findRunning(workspace, found.session), looksLeft - 1);
}

/** Once a key has been typed, nothing is a refusal any more: the caller must not try again. */
export async function afterTyping<T>(what: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new Refusal('not_confirmed', `${what}, but ${errorMessage(error)}`);
  }
}
