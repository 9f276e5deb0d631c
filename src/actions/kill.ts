// Stops running sessions: by the agent's own means where it has any, and then by signals.

import { setTimeout as sleep } from 'node:timers/promises';
import { invocationOf, requireLaunch } from '../config/commands.ts';
import type { Workspace } from '../config/workspace.ts';
import { chooseFrom } from '../inventory/choose.ts';
import { type Inventory, LIVE_ONLY, takeInventory } from '../inventory/inventory.ts';
import { isOwnSession, keyOf, type Live, labelOf, ownSessionIn, pidsOf, type Row } from '../inventory/row.ts';
import { lastSighting, replaceSighting } from '../inventory/running.ts';
import { scopeOf } from '../inventory/select.ts';
import type { Stop, StopSignal } from '../kit/running.ts';
import { errorCode, errorMessage } from '../model/errors.ts';
import { changedSincePlan, emptyPlan, type Plan, Refusal, setAside, type Target } from '../model/plan.ts';
import { identityOf, type Process } from '../model/process.ts';
import { liveOnly, type Selection } from '../model/selection.ts';
import { SECOND } from '../model/time.ts';
import type { SessionView } from '../model/view.ts';
import { debugError } from '../platform/debug.ts';
import { platform } from '../platform/index.ts';
import { isTmuxServer } from '../platform/whereabouts.ts';
import { type Action, applyAtOnce } from './runner.ts';
import { type Chosen, chooseShown, chosenOf, planFor, targetOf } from './targets.ts';

export interface KillStep extends Target {
  row: Row;
  live: Live;
}

const STOP_PATIENCE = 15 * SECOND;
const FORCED_STOP_PATIENCE = 3 * SECOND;
/** On a busy machine, Qwen can take over five seconds to clean up. */
const EXIT_PATIENCE = 8 * SECOND;
const SIGNAL_PATIENCE = 3 * SECOND;
const POLL = 40;

export function killAction(workspace: Workspace, targets: Selection | SessionView[], force: boolean): Action<KillStep> {
  return {
    plan: async () =>
      planKill(await (Array.isArray(targets) ? chooseShown(workspace, targets) : chooseRunning(workspace, targets))),
    planAgain: async (confirmed) => planKill(await chooseAgain(workspace, confirmed)),
    apply: (steps, outcome) => applyAtOnce(steps, outcome, (step) => stopSession(workspace, step, force)),
  };
}

async function chooseRunning(workspace: Workspace, selection: Selection): Promise<Chosen> {
  let scope = scopeOf(liveOnly(selection));
  let inventory = await takeInventory(workspace, scope);
  if (mayRunUnderSubagent(inventory)) {
    // Only the whole store says whose sub-agent that is.
    scope = {};
    inventory = await takeInventory(workspace, scope);
  }
  let selected = chooseFrom(inventory, selection);
  if (selected.unmatched.some(({ kind }) => kind === 'pid')) {
    inventory = await takeInventory(workspace, { ...scope, loose: true });
    selected = chooseFrom(inventory, selection);
  }
  const rows = selected.rows.filter((row) => selected.named.has(row) || (row.live && row.live.match !== 'loose'));
  // Another agent's session may share a process with these, so the whole inventory is kept.
  return chosenOf({ ...selected, rows, inventory });
}

function mayRunUnderSubagent({ rows }: Inventory): boolean {
  return rows.map(ownSessionIn).some((own) => own && !rows.some(({ id }) => id === own));
}

export function planKill(chosen: Chosen): Plan<KillStep> {
  const { rows, named, inventory } = chosen;
  const plan = planFor<KillStep>(chosen);
  const going = new Set(rows);
  // Sparing one session spares its processes, and with them any other session that they hold.
  for (let before = -1; before !== going.size; ) {
    before = going.size;
    for (const row of going) {
      const refusal = refusalOf(row, going, inventory);
      if (refusal && going.delete(row)) setAside(plan, targetOf(row, named.has(row)), refusal);
    }
  }
  plan.planned = [...going].flatMap((row) =>
    row.live ? { ...targetOf(row, named.has(row)), row, live: row.live } : [],
  );
  return plan;
}

function refusalOf(row: Row, going: ReadonlySet<Row>, { rows, scan }: Inventory): Refusal | null {
  const { live } = row;
  if (!live) return new Refusal('not_running', 'is not running');
  if (isOwnSession(row, scan.table)) return new Refusal('own_session', 'is the session that agentps runs under');
  const bystander = rows.find(
    (other) =>
      other.live &&
      !going.has(other) &&
      live.processes.some(({ pid }) => pid === other.live?.daemonPid || pidsOf(other).includes(pid)),
  );
  if (bystander)
    return new Refusal('shared_process', `shares its process with ${labelOf(bystander)}: select both to stop them`);
  if (live.processes.some((own) => isTmuxServer(own, scan.table)))
    return new Refusal('shared_process', 'is claimed by a tmux server');
  if (live.processes.length === 0 && (live.stops.length === 0 || live.status === 'idle')) {
    return new Refusal('no_process', `has no process of its own, and the service with PID ${live.daemonPid} is shared`);
  }
  return null;
}

/** Time has passed since the plan: a PID may be another's, and a process may have moved to another session. */
async function chooseAgain(workspace: Workspace, steps: readonly KillStep[]): Promise<Chosen> {
  const loose = steps.some(({ live }) => live.match === 'loose');
  const inventory = await takeInventory(workspace, { past: LIVE_ONLY, loose });
  const current = new Map(inventory.rows.map((row) => [keyOf(row), row]));
  const [named, start] = [new Set<Row>(), emptyPlan<never>([])];
  const rows = steps.flatMap((step) => {
    const row = current.get(keyOf(step.row));
    const confirmed = step.live.processes.map(identityOf);
    if (row?.live?.processes.every((process) => confirmed.includes(identityOf(process)))) {
      if (step.named) named.add(row);
      return [row];
    }
    const hasEnded = !row && step.live.processes.every(platform.hasBegunToEnd);
    setAside(start, step, hasEnded ? endedMeanwhile() : changedSincePlan());
    return [];
  });
  return { rows, named, inventory, start };
}

export const endedMeanwhile = (): Refusal => new Refusal('not_running', 'has ended meanwhile');

export async function stopSession(
  workspace: Workspace,
  { row, live }: Pick<KillStep, 'row' | 'live'>,
  force: boolean,
): Promise<void> {
  for (const stop of live.stops) {
    try {
      await runStop(row, stop, force ? FORCED_STOP_PATIENCE : STOP_PATIENCE);
    } catch (error) {
      // A signal would not do instead: the turn would run on unseen, or the worker come back.
      if (!force)
        throw new Refusal('stop_failed', `was not stopped by its agent (${errorMessage(error)}): try --force`);
    }
  }
  const doomed = force || live.leavesTools ? live.tree : live.processes;
  const endedByAgent = live.stops.filter(({ endsProcesses }) => endsProcesses).length;
  await (force || doomed.length > endedByAgent
    ? stopProcesses(doomed, force, row.instance.handler.stopSignals)
    : awaitExit(doomed, force));

  if (live.daemonPid !== null && !(await eventually(() => isAtRest(workspace, row)))) {
    throw new Refusal('survived', `is still working in the service with PID ${live.daemonPid}`);
  }
  // Its tmux server may end with it, and `revive` would take that for a crash.
  if (lastSighting(workspace.places, row)) await replaceSighting(workspace.places, row, 'dismissed').catch(debugError);
}

export async function stopProcesses(
  doomed: readonly Process[],
  force: boolean,
  signals: readonly StopSignal[] = [],
): Promise<void> {
  const [first = 'SIGTERM', ...further] = force ? (['SIGKILL'] as const) : signals;
  signalAll(doomed, first);
  for (const signal of further) {
    if (!(await eventually(() => !doomed.some(platform.reread), SIGNAL_PATIENCE))) signalAll(doomed, signal);
  }
  await awaitExit(doomed, force);
}

async function awaitExit(doomed: readonly Process[], force: boolean): Promise<void> {
  if (!(await eventually(() => !doomed.some(platform.reread)))) {
    const pids = doomed.filter(platform.reread).map(({ pid }) => pid);
    throw new Refusal('survived', `is still running as PID ${pids.join(', ')}${force ? '' : ': try --force'}`);
  }
}

async function runStop({ instance }: Row, stop: Stop, patience: number): Promise<void> {
  if ('request' in stop) return stop.request(AbortSignal.timeout(patience));
  const { ok, complaint } = await platform.run(requireLaunch(invocationOf(instance, stop.command)), {
    timeout: patience,
  });
  if (!ok) throw new Error(complaint);
}

/** One that is out of reach, such as a tool under sudo, does not spare the others. */
function signalAll(targets: readonly Process[], signal: StopSignal | 'SIGKILL'): void {
  const forbidden: number[] = [];
  for (const target of targets) {
    const current = platform.reread(target);
    try {
      if (current) platform.signal(current.pid, signal);
      // A suspended process acts on it only once it runs again.
      if (current?.state === 'T') platform.signal(current.pid, 'SIGCONT');
    } catch (error) {
      if (errorCode(error) === 'EPERM') forbidden.push(target.pid);
      else if (errorCode(error) !== 'ESRCH') throw error;
    }
  }
  if (forbidden.length > 0) throw new Refusal('survived', `runs as another user, in PID ${forbidden.join(', ')}`);
}

async function isAtRest(workspace: Workspace, row: Row): Promise<boolean> {
  const { rows } = await takeInventory(workspace, { past: LIVE_ONLY });
  const status = rows.find((other) => keyOf(other) === keyOf(row))?.live?.status;
  return status === undefined || status === 'idle';
}

async function eventually(holds: () => boolean | Promise<boolean>, patience = EXIT_PATIENCE): Promise<boolean> {
  for (const deadline = Date.now() + patience; !(await holds()); await sleep(POLL)) {
    if (Date.now() > deadline) return false;
  }
  return true;
}
