// Says what each running session wants of the user: it settles statuses by the screens, reads the questions, and
// tells which turns have ended unseen.
import type { Places } from '../config/places.ts';
import { Refusal } from '../model/plan.ts';
import type { Status } from '../model/session.ts';
import { SECOND } from '../model/time.ts';
import { platform } from '../platform/index.ts';
import { isQuietSince, type Pane } from '../platform/tmux.ts';
import { lastSeen, noteSeen } from '../storage/notes.ts';
import type { ProcessScan } from './live.ts';
import { keyOf, type Live, lastTurnOf, type Row } from './row.ts';
import type { Sight } from './screen/sight.ts';
import { seatOf, whyNotInFront } from './seat.ts';

/** A count of the statuses can do without the questions, and so without most screens. */
export async function applyAttention(
  rows: readonly Row[],
  scan: ProcessScan,
  places: Places,
  wantsQuestion: (row: Row) => boolean,
): Promise<void> {
  const running = rows.filter(({ live }) => live);
  // An agent that has stored nothing may be asking whether to trust its directory.
  const isUnsure = ({ live, session }: Row): boolean =>
    live?.status === 'unknown' || live?.isGuess === true || (live?.status === 'idle' && session === null);
  const sights = await sightsOf(
    running.filter((row) => isUnsure(row) || (row.live?.status === 'blocked' && wantsQuestion(row))),
    scan,
  );
  for (const row of running) {
    const { live } = row;
    if (!live) continue;
    const sight = sights.get(row);
    live.sight = sight;
    if (sight && isUnsure(row)) live.status = statusBy(sight) ?? live.status;
    if (live.status !== 'blocked') live.waitingFor = null;
    live.isUnseen = isUnseen(row, live, places);
    if (live.status === 'blocked' && wantsQuestion(row))
      live.question = (await import('./questions.ts')).questionOf(row, live, sight?.dialog ?? null, places);
  }
}

/** An agent says that it is blocked, draws its dialog and writes its record within this time, in any order. */
export const FORMING_TIME = 600;

/** Whether a question is so new that it may still change. Its id would then be out of date at once. */
export function isForming({ live, instance }: Row): boolean {
  if (!live?.question || !live.pane || !instance.handler.terminal) return false;
  const { since, dialog, isStored } = live.question;
  const age = Date.now() - since;
  return age >= 0 && age < FORMING_TIME && (!dialog || !isStored);
}

async function sightsOf(rows: readonly Row[], scan: ProcessScan): Promise<Map<Row, Live['sight']>> {
  const seated = rows.flatMap((row) => {
    const { terminal } = row.instance.handler;
    const seat = terminal && seatOf(row, scan);
    return seat && !(seat instanceof Refusal) && whyNotInFront(seat) === null ? { row, terminal, seat } : [];
  });
  const stale = seated.filter(({ seat }) => !recall(seat.pane));
  const time = Date.now();
  const views = stale.length > 0 ? await platform.viewPanes(stale.map(({ seat }) => seat.pane)) : undefined;
  const sights = new Map<Row, Live['sight']>();
  for (const { row, terminal, seat } of seated) {
    const view = views?.get(seat.pane);
    const sight = view && {
      ...(await import('./screen/sight.ts')).sightOf(view.screen, terminal),
      obstacle: view.obstacle,
    };
    if (sight) lastSights.set(seat.pane.pid, { sight, time });
    sights.set(row, sight ?? recall(seat.pane));
  }
  return sights;
}

/** By the first process of each pane. A view that stays open is spared a call to tmux while nothing is drawn. */
const lastSights = new Map<number, { sight: Live['sight']; time: number }>();

function recall(pane: Pane): Live['sight'] {
  const { sight, time = 0 } = lastSights.get(pane.pid) ?? {};
  return isQuietSince(pane, time) && !sight?.obstacle ? sight : undefined;
}

function statusBy({ input, dialog }: Sight): Status | undefined {
  if (dialog) return 'blocked';
  return input && input.isWorking !== null ? (input.isWorking ? 'working' : 'idle') : undefined;
}

/** An agent may read its terminal's replies as a turn ends. Input that comes later than this is the user's. */
const OWN_INPUT = 2 * SECOND;

function isUnseen(row: Row, { processes, pane, isShown }: Live, places: Places): boolean {
  const { session } = row;
  if (!session || lastTurnOf(row) === null) return false;
  const ended = session.turnEnded;
  // A resumed session begins with the end of an old turn.
  if (processes.length > 0 && processes.every(({ started }) => started > ended)) return false;
  if (lastSeen(places, keyOf(row)) >= ended) return false;
  const wasVisited = processes.some((process) => (process.terminalUse()?.input ?? 0) > ended + OWN_INPUT);
  if (!wasVisited && !(pane?.isVisible && isShown)) return true;
  noteSeen(places, keyOf(row));
  return false;
}
