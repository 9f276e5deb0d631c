// Opens again what went down with the machine or a tmux server, or dismisses it.

import { requireLaunch } from '../config/commands.ts';
import type { Workspace } from '../config/workspace.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { keyOf, pidsOf, viewOf } from '../inventory/row.ts';
import { replaceSighting } from '../inventory/running.ts';
import { select } from '../inventory/select.ts';
import { lazy } from '../model/collections.ts';
import { emptyPlan, notFoundTarget, type Plan, Refusal, setAside, type Target } from '../model/plan.ts';
import { notFound, type Selection } from '../model/selection.ts';
import { requireTmux } from '../platform/windows.ts';
import type { Found } from '../queries/reader.ts';
import { planResume } from '../queries/resume.ts';
import { findLosses, type Losses, type Revivable } from '../queries/revivable.ts';
import { prepareResume } from './open.ts';
import { type Action, applyInTurn } from './runner.ts';
import { targetOf } from './targets.ts';
import { openInWindows, type WindowStarting } from './windows.ts';

export interface Revival extends Target, Revivable {
  found: Found;
}

/** Throws where the session should not be opened. A sweep leaves alone one that may be open. */
async function check({ row, isUnseen, named, found }: Revival): Promise<void> {
  if (pidsOf(row).length > 0 || (row.live && !row.live.attach))
    throw new Refusal('live', `is running as PID ${pidsOf(row)[0] ?? row.live?.daemonPid}`);
  if (isUnseen && !named)
    throw new Refusal(
      'other_namespace',
      'ran on another machine or in another PID namespace, and may still: name its id to go ahead',
    );
  if (found.inventory.scan.unsure.includes(row.instance))
    throw new Refusal('may_be_open', 'may be open: what its agent is running could not be read');
  const { invocation, doubt } = await planResume(found);
  if (doubt && !named) throw new Refusal('may_be_open', `${doubt.replace(/^\S+ /, '')}: name its id to go ahead`);
  requireLaunch(invocation);
}

function revivalOf(revivable: Revivable, named: boolean, inventory: Inventory): Revival {
  const { row, sighting, isCut } = revivable;
  const extra = {
    inferred: sighting === null,
    cut_turn: isCut,
    tmux_session: sighting?.tmux?.session ?? null,
    tmux_window: sighting?.tmux?.window ?? null,
    where: null,
  };
  return {
    ...revivable,
    ...targetOf(row, named),
    extra,
    found: { session: viewOf(row), row, inventory, problems: [] },
  };
}

async function planRevival(
  { revivable, inventory }: Losses,
  selection: Selection,
  forgets: boolean,
): Promise<Plan<Revival>> {
  const byRow = new Map(revivable.map((one) => [one.row, one]));
  const { rows, named, unmatched } = select([...new Set([...byRow.keys(), ...inventory.rows])], selection, {
    unlisted: true,
  });
  const { agents } = selection.filters;
  const plan = emptyPlan<Revival>(
    inventory.problems.filter(({ agent }) => !agents || !agent || agents.includes(agent)),
  );
  plan.failed.push(...unmatched.map(notFound).map(notFoundTarget));
  for (const row of rows) {
    const found = byRow.get(row);
    if (!found && named.has(row)) {
      const refusal = row.live
        ? new Refusal('live', 'is running')
        : new Refusal('not_found', 'did not go down with a server or the machine: use "agentps resume"');
      setAside(plan, targetOf(row, true), refusal);
    }
    if (!found) continue;
    const revival = revivalOf(found, named.has(row), inventory);
    try {
      if (!forgets) await check(revival);
      plan.planned.push(revival);
    } catch (error) {
      setAside(plan, revival, error);
    }
  }
  return plan;
}

export function reviveAction(workspace: Workspace, selection: Selection): Action<Revival> {
  const losses = lazy(() => findLosses(workspace));
  return {
    isHarmless: true,
    async plan() {
      const plan = await planRevival(await losses(), selection, false);
      if (plan.planned.length > 0) requireTmux();
      return plan;
    },
    async before() {
      for (const row of (await losses()).obsolete) await replaceSighting(workspace.places, row, 'dismissed');
      return [];
    },
    async planAgain(confirmed) {
      const keys = new Set(confirmed.map(({ row }) => keyOf(row)));
      const { planned, skipped, failed } = await planRevival(await findLosses(workspace), selection, false);
      const wasConfirmed = (target: Target): boolean =>
        confirmed.some(({ agent, session }) => agent === target.agent && session === target.session);
      return {
        planned: planned.filter(({ row }) => keys.has(keyOf(row))),
        skipped: skipped.filter(wasConfirmed),
        failed: failed.filter(wasConfirmed),
        problems: [],
      };
    },
    async apply(steps, outcome) {
      const startings: WindowStarting[] = [];
      const ready = await applyInTurn(steps, outcome, async ({ found, sighting, agent }) => {
        const starting = await prepareResume(workspace, found, { restrictions: sighting?.restrictions });
        for (const message of starting.warnings ?? []) outcome.problems.push({ agent, message, incomplete: false });
        startings.push({ ...starting, place: sighting?.tmux ?? undefined });
      });
      const results = await openInWindows(workspace, startings);
      for (const [at, step] of ready.entries()) {
        const result = results[at];
        if (!result || result instanceof Error) setAside(outcome, step, result);
        else
          outcome.done.push({
            ...step,
            pids: result.session?.live?.pids ?? [],
            extra: { ...step.extra, where: result.where },
          });
      }
    },
  };
}

export function forgetAction(workspace: Workspace, selection: Selection): Action<Revival> {
  return {
    isHarmless: true,
    plan: async () => planRevival(await findLosses(workspace), selection, true),
    async apply(steps, outcome) {
      outcome.done = await applyInTurn(steps, outcome, ({ row }) =>
        replaceSighting(workspace.places, row, 'dismissed'),
      );
    },
  };
}
