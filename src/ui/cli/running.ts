// What the commands that look at running sessions share.

import type { Workspace } from '../../config/workspace.ts';
import { type Inventory, type Scope, takeInventory } from '../../inventory/inventory.ts';
import { type Problem, UsageError } from '../../model/errors.ts';
import type { Selection } from '../../model/selection.ts';
import { DAY, parseDuration, SECOND } from '../../model/time.ts';
import type { Arguments } from './arguments.ts';
import { reportProblems } from './output.ts';

export function liveOnly({ selectors, filters }: Selection): Selection {
  return { selectors, filters: { ...filters, live: true } };
}

export function problemsIn({ problems }: Inventory, { filters: { agents } }: Selection): Problem[] {
  return problems.filter(({ agent }) => !agents || !agent || agents.includes(agent));
}

/** For looking again and again. A problem is reported when it appears, and not while it lasts. */
export function createPoller(workspace: Workspace, selection: Selection): (scope: Scope) => Promise<Inventory> {
  let known: Problem[] = [];
  return async (scope) => {
    const inventory = await takeInventory(workspace, scope);
    const problems = problemsIn(inventory, selection);
    reportProblems(problems.filter(({ message }) => !known.some((old) => old.message === message)));
    known = problems;
    return inventory;
  };
}

/** In milliseconds. A bare number is seconds, as it is for sleep and timeout. */
export function durationOf(args: Arguments, option: string): number | undefined {
  const text = args.text(option);
  const duration = text === undefined ? undefined : (parseDuration(text) ?? parseDuration(`${text}s`));
  if (duration === null) throw new UsageError(`--${option} takes seconds or a duration such as 10m, not "${text}"`);
  return duration;
}

export function delayOf(args: Arguments): number {
  const delay = durationOf(args, 'delay') ?? SECOND;
  if (delay === 0 || delay > DAY) throw new UsageError('--delay must be more than 0, and a day at most');
  return delay;
}
