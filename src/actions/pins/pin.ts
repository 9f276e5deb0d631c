import { takeInventory } from '../../inventory/inventory.ts';
import { isPinOf, type Pin, readPins, writePins } from '../../inventory/pins.ts';
import { idFinder, notFound, select } from '../../inventory/select.ts';
import type { Workspace } from '../../inventory/workspace.ts';
import { unique } from '../../model/collections.ts';
import { NO_FILTERS, type Selector } from '../../model/selection.ts';
import { withLock } from '../../system/lock.ts';
import { isStored } from '../batch.ts';
import {
  emptyPlan,
  missing,
  type Outcome,
  outcomeOf,
  type Plan,
  Refusal,
  setAside,
  type Target,
  targetOf,
} from '../plan.ts';
import type { Entry } from '../trash/entry.ts';
import { compareEntry, Trash } from '../trash/trash.ts';
import { pinnedCopies, refreshCopies } from './copies.ts';

export interface PinStep extends Target {
  pin: Pin;
}

type IdSelector = Selector & { kind: 'id' };

const isSame = (a: Pin, b: Pin): boolean => a.handler === b.handler && a.session === b.session;

export async function planPin(workspace: Workspace, selectors: Selector[]): Promise<Plan<PinStep>> {
  const inventory = await takeInventory(workspace);
  const { rows, unmatched } = select(inventory.rows, { selectors, filters: NO_FILTERS }, { hidden: true });
  const plan = emptyPlan<PinStep>(unmatched.length > 0 ? inventory.problems : []);
  plan.failed = unmatched.map(notFound).map(missing);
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
export async function applyPin(workspace: Workspace, plan: Plan<PinStep>): Promise<Outcome> {
  const { data } = workspace.places;
  const added = plan.planned.map(({ pin }) => pin);
  if (added.length === 0) return outcomeOf(plan);
  await withLock(data, () =>
    writePins(data, [...readPins(data).filter((pin) => !added.some((other) => isSame(pin, other))), ...added]),
  );
  const problems = await refreshCopies(workspace, await takeInventory(workspace));
  return { ...outcomeOf(plan), done: plan.planned, problems: [...plan.problems, ...problems] };
}

/** It looks among the pins, since the session itself may be gone. */
export async function planUnpin(workspace: Workspace, selectors: IdSelector[]): Promise<Plan<PinStep>> {
  const pins = readPins(workspace.places.data);
  const { rows } = await takeInventory(workspace);
  const steps = pins.map((pin): PinStep => {
    const row = rows.find((row) => isPinOf(pin, row) && row.instance.dir === pin.store);
    const agent = workspace.instances.findLast(({ dir }) => dir === pin.store)?.name ?? pin.handler;
    const lost = { agent, session: pin.session, pids: [], title: null, cwd: null, bytes: null, trashId: null };
    return { ...(row ? targetOf(row, true) : lost), named: true, pin };
  });
  const plan = emptyPlan<PinStep>([]);
  const find = idFinder(steps, ({ agent, pin, title }) => ({ agent: agent ?? '', id: pin.session, title }));
  for (const selector of selectors) {
    const [step] = find(selector);
    if (!step) plan.failed.push(missing(`no pinned session matches "${selector.typed}": "agentps list" marks them`));
    else plan.planned.push(step);
  }
  return { ...plan, planned: unique(plan.planned) };
}

export async function applyUnpin({ places }: Workspace, plan: Plan<PinStep>): Promise<Outcome> {
  const outcome = outcomeOf(plan);
  if (plan.planned.length === 0) return outcome;
  const [copies, trash] = [pinnedCopies(places.data), new Trash(places.data)];
  await trash.locked(() => {
    let pins = readPins(places.data);
    for (const step of plan.planned) {
      pins = pins.filter((pin) => !isSame(pin, step.pin));
      const entries = copies.entries();
      const stillWanted = copiesFor(pins, entries);
      let trashId: string | null = null;
      // The fullest goes last, and so is the one that `restore` picks.
      for (const entry of [...copiesFor([step.pin], entries)].sort((a, b) => a.bytes - b.bytes)) {
        if (stillWanted.has(entry)) continue;
        if (isRedundant(entry)) copies.destroy(entry);
        else {
          trash.adopt(entry);
          if (entry.session === step.session) trashId = entry.id;
        }
      }
      writePins(places.data, pins);
      outcome.done.push({ ...step, trashId });
    }
  });
  return outcome;
}

/** With those of the sessions that they continue. */
function copiesFor(pins: readonly Pin[], entries: readonly Entry[]): Set<Entry> {
  const found = new Set(entries.filter((entry) => pins.some((pin) => isSame(pin, entry))));
  for (const { needs, store } of found) {
    for (const base of entries) if (base.store === store && needs.includes(base.session)) found.add(base);
  }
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
