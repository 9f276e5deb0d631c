// Pins and unpins sessions.

import type { Workspace } from '../config/workspace.ts';
import { takeInventory } from '../inventory/inventory.ts';
import { isStored } from '../inventory/row.ts';
import { idFinder, notFound, select } from '../inventory/select.ts';
import { groupBy, unique } from '../model/collections.ts';
import {
  emptyPlan,
  notFoundTarget,
  type Outcome,
  outcomeOf,
  type Plan,
  type Progress,
  Refusal,
  setAside,
  type Target,
} from '../model/plan.ts';
import { NO_FILTERS, type Selector } from '../model/selection.ts';
import { platform } from '../platform/index.ts';
import { isPinOf, type Pin, readPins, writePins } from '../storage/lists.ts';
import type { Entry } from '../storage/trash/entry.ts';
import { keysOfBases, sessionKey } from '../storage/trash/entry.ts';
import { compareEntry, pinnedCopies, Trash } from '../storage/trash/trash.ts';
import { targetOf } from './batch.ts';
import { refreshCopies } from './pin-copies.ts';

export interface PinStep extends Target {
  pin: Pin;
}

type IdSelector = Selector & { kind: 'id' };

/** A pin goes with the conversation, whichever store holds it. */
const conversationOf = ({ handler, session }: Pin): string => `${handler} ${session}`;

function without(pins: readonly Pin[], others: readonly Pin[]): Pin[] {
  const going = new Set(others.map(conversationOf));
  return pins.filter((pin) => !going.has(conversationOf(pin)));
}

export async function planPin(workspace: Workspace, selectors: Selector[]): Promise<Plan<PinStep>> {
  const inventory = await takeInventory(workspace);
  const { rows, unmatched } = select(inventory.rows, { selectors, filters: NO_FILTERS }, { hidden: true });
  const plan = emptyPlan<PinStep>(unmatched.length > 0 ? inventory.problems : []);
  plan.failed = unmatched.map(notFound).map(notFoundTarget);
  for (const row of rows) {
    const [target, { handler, dir }] = [targetOf(row, true), row.instance];
    if (!isStored(row)) setAside(plan, target, new Refusal('unsupported', 'has stored nothing to pin yet'));
    else if (!handler.owns)
      setAside(
        plan,
        target,
        new Refusal('unsupported', 'is of an agent whose sessions agentps neither copies nor removes'),
      );
    else plan.planned.push({ ...target, pin: { handler: handler.name, session: row.session.id, store: dir } });
  }
  return plan;
}

/** A pin holds even where its copy could not be made. */
export async function applyPin(workspace: Workspace, plan: Plan<PinStep>, progress?: Progress): Promise<Outcome> {
  const { data } = workspace.places;
  const added = plan.planned.map(({ pin }) => pin);
  if (added.length === 0) return outcomeOf(plan);
  await platform.lock(data, () => writePins(data, [...without(readPins(data), added), ...added]));
  const inventory = await takeInventory(workspace);
  const problems = await refreshCopies(workspace, inventory, progress);
  // A session that could not be read this time has got no copy.
  const seen = new Set(inventory.rows.map(({ instance, id }) => `${instance.name} ${id}`));
  const missed = new Set(
    plan.planned.flatMap(({ agent, session }) => (seen.has(`${agent} ${session}`) ? [] : [agent])),
  );
  problems.push(...inventory.problems.filter(({ agent }) => missed.has(agent)));
  return { ...outcomeOf(plan), done: plan.planned, problems: [...plan.problems, ...problems] };
}

/** It looks among the pins, since the session itself may be gone. */
export async function planUnpin(workspace: Workspace, selectors: IdSelector[]): Promise<Plan<PinStep>> {
  const pins = readPins(workspace.places.data);
  const { rows } = await takeInventory(workspace);
  const byId = groupBy(rows, ({ id }) => id);
  const steps = pins.map((pin): PinStep => {
    const row = byId.get(pin.session)?.find((row) => isPinOf(pin, row) && row.instance.dir === pin.store);
    const agent = workspace.instances.findLast(({ dir }) => dir === pin.store)?.name ?? pin.handler;
    const lost = { agent, session: pin.session, pids: [], title: null, cwd: null, bytes: null, trashId: null };
    return { ...(row ? targetOf(row, true) : lost), named: true, pin };
  });
  const plan = emptyPlan<PinStep>([]);
  const find = idFinder(steps, ({ agent, pin, title }) => ({ agent: agent ?? '', id: pin.session, title }));
  for (const selector of selectors) {
    const [step] = find(selector);
    if (!step)
      plan.failed.push(notFoundTarget(`no pinned session matches "${selector.typed}": "agentps list" marks them`));
    else plan.planned.push(step);
  }
  return { ...plan, planned: unique(plan.planned) };
}

export async function applyUnpin(
  { places, config }: Workspace,
  plan: Plan<PinStep>,
  progress?: Progress,
): Promise<Outcome> {
  const outcome = outcomeOf(plan);
  if (plan.planned.length === 0) return outcome;
  const [copies, trash] = [pinnedCopies(places.data), new Trash(places)];
  await trash.locked(() => {
    const going = plan.planned.map(({ pin }) => pin);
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
        trashIds.set(conversationOf(entry), entry.id);
      }
    }
    writePins(places.data, staying);
    outcome.done = plan.planned.map((step) => ({ ...step, trashId: trashIds.get(conversationOf(step.pin)) ?? null }));
  });
  return outcome;
}

/** With those of the sessions that they continue. */
function copiesFor(pins: readonly Pin[], entries: readonly Entry[]): Set<Entry> {
  const [pinned, byKey] = [new Set(pins.map(conversationOf)), groupBy(entries, sessionKey)];
  const found = new Set(entries.filter((entry) => pinned.has(conversationOf(entry))));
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
