// Starts agents in tmux windows, and waits until each is seen to run or to have failed.

import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Workspace } from '../config/workspace.ts';
import { LIVE_ONLY, takeInventory } from '../inventory/inventory.ts';
import { labelOf, type Row, viewOf } from '../inventory/row.ts';
import { fateOf, holdersOf, lastSighting, replaceSighting, vantageOf } from '../inventory/running.ts';
import { isLaunchedBy } from '../inventory/starts.ts';
import { unique } from '../model/collections.ts';
import { errorMessage } from '../model/errors.ts';
import { Refusal } from '../model/plan.ts';
import { identityOf } from '../model/process.ts';
import { abridge, cleanText, oneLine } from '../model/text.ts';
import { SECOND } from '../model/time.ts';
import type { SessionView } from '../model/view.ts';
import { platform } from '../platform/index.ts';
import { openWindow, type Place, type TmuxWindow } from '../platform/windows.ts';
import type { Starting } from '../queries/start.ts';
import type { Sighting } from '../storage/running.ts';
import { expectSession, launchOf, withoutOwnSession } from './start.ts';

export interface WindowStarting extends Starting {
  /** By default it opens in the tmux around us, or else in the session "agentps". */
  place?: Place;
}

export interface Opened {
  /** `tmux:work:1.0` */
  where: string;
  /** Null where the agent runs and is not recognised. */
  session: SessionView | null;
}

/** A window whose agent is awaited. */
interface Attempt {
  starting: WindowStarting;
  window: TmuxWindow;
  /** What the note said of its session before. */
  before: Sighting | null;
  row?: Row;
  /** The round in which it first had a row and something on its screen. */
  shownAt?: number;
}

const PAUSE = SECOND / 5;
/** In rounds of that pause, from an agent's first output. One that prints an error has ended by then. */
const STEADY = 3;
const SESSION_WAIT = 20;
const LONGEST_WAIT = 60;
const LONGEST_COMPLAINT = 600;

/** Gives each its result, in order. One that fails does not stop the others. */
export async function openInWindows(
  workspace: Workspace,
  startings: readonly WindowStarting[],
): Promise<(Opened | Error)[]> {
  const attempts: (Attempt | Error)[] = [];
  // Between the check that a session is not running and the note that it is, no other command may open it.
  await platform.lock(`${workspace.places.state}/windows`, async () => {
    for (const starting of startings)
      attempts.push(
        await open(workspace, starting).catch((error: unknown) =>
          error instanceof Error ? error : new Error(errorMessage(error)),
        ),
      );
  });
  const opened = attempts.filter((attempt): attempt is Attempt => !(attempt instanceof Error));
  try {
    await awaitAgents(workspace, opened);
    const results: (Opened | Error)[] = [];
    for (const attempt of attempts)
      results.push(attempt instanceof Error ? attempt : await resultOf(workspace, attempt));
    return results;
  } finally {
    for (const { window } of opened) window.release();
  }
}

async function open(workspace: Workspace, starting: WindowStarting): Promise<Attempt> {
  const { places } = workspace;
  const { instance, invocation, resumes, name } = starting;
  const before = resumes ? lastSighting(places, resumes.row) : null;
  const earlier = platform.processes();
  if (before && fateOf(before, earlier) === 'running')
    throw new Refusal('live', `is already open in PID ${holdersOf(before, earlier)[0]?.pid}`);

  const launch = launchOf(workspace, starting);
  const launchedBy = await expectSession(workspace, starting);
  const window = await openWindow({
    launch,
    place: starting.place ?? {
      window: oneLine(name ?? resumes?.row.name ?? `${instance.name}-${basename(invocation.cwd ?? '')}`),
    },
    label: resumes?.row.id ?? instance.name,
    serverEnv: withoutOwnSession(workspace),
    folder: `${places.state}/windows`,
  });
  launchedBy(window.pid);

  const table = platform.processes();
  const [script, server] = [table.get(window.pid), table.get(window.serverPid)];
  if (resumes?.row.id && script && server) {
    await replaceSighting(places, resumes.row, {
      handler: instance.handler.name,
      store: instance.dir,
      session: resumes.row.id,
      birth: resumes.row.birth,
      ...vantageOf(table),
      processes: [identityOf(script)],
      isScript: true,
      restrictions: resumes.restrictions,
      tmux: { ...window.place, server: identityOf(server) },
    });
  }
  return { starting, window, before };
}

async function awaitAgents(workspace: Workspace, attempts: readonly Attempt[]): Promise<void> {
  const isSettled = ({ window, starting, row, shownAt }: Attempt, round: number): boolean =>
    window.ending() !== null ||
    round - (shownAt ?? Infinity) >= (starting.isEmpty || row?.session ? STEADY : SESSION_WAIT);
  const instances = unique([...workspace.instances, ...attempts.map(({ starting }) => starting.instance)]);
  const agents = attempts.map(({ starting }) => starting.instance.name);
  for (let round = 0; round < LONGEST_WAIT && !attempts.every((attempt) => isSettled(attempt, round)); round++) {
    await sleep(PAUSE);
    const { rows, scan } = await takeInventory({ ...workspace, instances }, { past: LIVE_ONLY, agents, listing: true });
    for (const attempt of attempts) {
      const { window, starting } = attempt;
      const own = rows.filter((row) => isLaunchedBy(row, window.pid, scan));
      attempt.row = own.find(({ id }) => id === starting.resumes?.row.id) ?? own[0];
      const hasAppeared = attempt.row || !starting.instance.handler.recognise;
      if (attempt.shownAt === undefined && hasAppeared && (await window.screen()).trim()) attempt.shownAt = round;
    }
  }
}

async function resultOf({ places }: Workspace, { starting, window, before, row }: Attempt): Promise<Opened | Error> {
  const status = window.ending();
  if (status === null && !platform.processes().get(window.pid))
    return new Error(`its window was closed as ${starting.invocation.program} started`);
  if (status === null) return { where: `tmux:${window.target}`, session: row ? viewOf(row) : null };
  const printed = oneLine(cleanText(await window.screen()));
  await window.close();
  if (starting.resumes) await replaceSighting(places, starting.resumes.row, before);
  const cause = printed ? `: ${abridge(printed, LONGEST_COMPLAINT)}` : ', and printed nothing';
  return new Error(`${starting.invocation.program} ended at once with status ${status}${cause}`);
}

export function whyNotOpened({ resumes }: Starting, error: unknown): string {
  const label = resumes ? `${labelOf(resumes.row)}${error instanceof Refusal ? ' ' : ': '}` : '';
  return label + errorMessage(error);
}
