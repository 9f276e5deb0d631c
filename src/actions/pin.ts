// Pins and unpins sessions.

import type { Workspace } from '../config/workspace.ts';
import { choose } from '../inventory/choose.ts';
import { takeInventory } from '../inventory/inventory.ts';
import { isStored } from '../inventory/row.ts';
import { idFinder } from '../inventory/select.ts';
import { groupBy, unique } from '../model/collections.ts';
import {
  emptyPlan,
  notFoundTarget,
  type Outcome,
  type Plan,
  type Progress,
  Refusal,
  setAside,
  type Target,
} from '../model/plan.ts';
import { NO_FILTERS, type Selector } from '../model/selection.ts';
import { platform } from '../platform/index.ts';
import { conversationKey, isAbout, type Pin, readPins, writePins } from '../storage/lists.ts';
import { type Entry, keysOfBases, sessionKey } from '../storage/trash/entry.ts';
import { compareEntry, pinnedCopies, Trash } from '../storage/trash/trash.ts';
import { refreshCopies } from './pin-copies.ts';
import type { Action } from './runner.ts';
import { chosenOf, planFor, targetOf } from './targets.ts';

export interface PinStep extends Target {
  pin: Pin;
}

type IdSelector = Selector & { kind: 'id' };

function without(pins: readonly Pin[], others: readonly Pin[]): Pin[] {
  const going = new Set(others.map(conversationKey));
  return pins.filter((pin) => !going.has(conversationKey(pin)));
}

export function pinAction(workspace: Workspace, selectors: IdSelector[]): Action<PinStep> {
  return {
    isHarmless: true,
    plan: () => planPin(workspace, selectors),
    apply: (...args) => applyPin(workspace, ...args),
  };
}

export function unpinAction(workspace: Workspace, selectors: IdSelector[]): Action<PinStep> {
  const trash = new Trash(workspace.places);
  return {
    trash,
    isHarmless: true,
    plan: () => planUnpin(workspace, selectors),
    apply: async (...args) => applyUnpin(workspace, trash, ...args),
  };
}

async function planPin(workspace: Workspace, selectors: Selector[]): Promise<Plan<PinStep>> {
  const chosen = chosenOf(await choose(workspace, { selectors, filters: NO_FILTERS }, { hidden: true, least: true }));
  const plan = planFor<PinStep>(chosen);
  // A session that was found can be pinned, whatever else in its store cannot be read.
  if (plan.failed.length === 0) plan.problems = [];
  for (const row of chosen.rows) {
    const [target, { handler, dir }] = [targetOf(row, true), row.instance];
    if (!isStored(row)) setAside(plan, target, new Refusal('unsupported', 'has stored nothing to pin yet'));
    else if (!handler.owns)
      setAside(
        plan,
        target,
        new Refusal('unsupported', 'is of an agent whose sessions agentps neither copies nor removes'),
      );
    else
      plan.planned.push({
        ...target,
        pin: { handler: handler.name, session: row.session.id, birth: row.birth, store: dir },
      });
  }
  return plan;
}

/** A pin holds even where its copy could not be made. */
async function applyPin(
  workspace: Workspace,
  steps: readonly PinStep[],
  outcome: Outcome,
  progress?: Progress,
): Promise<void> {
  const { data } = workspace.places;
  const added = steps.map(({ pin }) => pin);
  await platform.lock(data, () => writePins(data, [...without(readPins(data), added), ...added]));
  const inventory = await takeInventory(workspace);
  const problems = await refreshCopies(workspace, inventory, progress);
  // A session that could not be read this time has got no copy.
  const seen = new Set(inventory.rows.map(({ instance, id }) => `${instance.name} ${id}`));
  const missed = new Set(steps.flatMap(({ agent, session }) => (seen.has(`${agent} ${session}`) ? [] : [agent])));
  problems.push(...inventory.problems.filter(({ agent }) => missed.has(agent)));
  outcome.done = [...steps];
  outcome.problems.push(...problems);
}

/** It looks among the pins, since the session itself may be gone. */
async function planUnpin(workspace: Workspace, selectors: IdSelector[]): Promise<Plan<PinStep>> {
  const pins = readPins(workspace.places.data);
  const { rows } = await takeInventory(workspace);
  const byId = groupBy(rows, ({ id }) => id);
  const steps = pins.map((pin): PinStep => {
    const row = byId.get(pin.session)?.find((row) => isAbout(pin, row) && row.instance.dir === pin.store);
    const agent = workspace.instances.findLast(({ dir }) => dir === pin.store)?.name ?? pin.handler;
    const lost = { agent, session: pin.session, pids: [], title: null, cwd: null, bytes: null, trashId: null };
    return { ...(row ? targetOf(row, true) : lost), named: true, pin };
  });
  const plan = emptyPlan<PinStep>([]);
  const find = idFinder(steps, ({ agent, pin, title }) => ({ agent: agent ?? '', id: pin.session, title }), true);
  for (const selector of selectors) {
    const found = find(selector);
    // Of two conversations that have had one id, the one that has it now is meant.
    const step = found.find(({ pin }) => byId.get(pin.session)?.some((row) => isAbout(pin, row))) ?? found[0];
    if (!step)
      plan.failed.push(notFoundTarget(`no pinned session matches "${selector.typed}": "agentps list" marks them`));
    else plan.planned.push(step);
  }
  return { ...plan, planned: unique(plan.planned) };
}

function applyUnpin(
  { places, config }: Workspace,
  trash: Trash,
  steps: readonly PinStep[],
  outcome: Outcome,
  progress?: Progress,
): void {
  const copies = pinnedCopies(places.data);
  const going = steps.map(({ pin }) => pin);
  const staying = without(readPins(places.data), going);
  const entries = copies.entries();
  const stillWanted = copiesFor(staying, entries);
  const unwanted = [...copiesFor(going, entries)].filter((entry) => !stillWanted.has(entry));
  const trashIds = new Map<string, string>();
  // The fullest goes last, and so is the one that `restore` picks.
  for (const [at, entry] of unwanted.sort((a, b) => a.bytes - b.bytes).entries()) {
    progress?.(at, unwanted.length);
    if (isRedundant(entry)) copies.destroy(entry);
    else {
      trash.adopt(entry, config.trashDays);
      trashIds.set(conversationKey(entry), entry.id);
    }
  }
  writePins(places.data, staying);
  outcome.done = steps.map((step) => ({ ...step, trashId: trashIds.get(conversationKey(step.pin)) ?? null }));
}

/** With those of the sessions that they continue. */
function copiesFor(pins: readonly Pin[], entries: readonly Entry[]): Set<Entry> {
  const [pinned, byKey] = [new Set(pins.map(conversationKey)), groupBy(entries, sessionKey)];
  const found = new Set(entries.filter((entry) => pinned.has(conversationKey(entry))));
  for (const entry of found)
    for (const base of keysOfBases(entry).flatMap((key) => byKey.get(key) ?? [])) found.add(base);
  return found;
}

function isRedundant(entry: Entry): boolean {
  try {
    return compareEntry(entry) === 'same';
  } catch {
    // What cannot be compared may be the only copy.
    return false;
  }
}
