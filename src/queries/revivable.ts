// Finds the sessions that were running when the machine or their tmux server went down.

import { existsSync } from 'node:fs';
import { instanceIn, isStoreOf, ownEnvironment, storeOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { eventsOf, requireLineage } from '../inventory/conversation.ts';
import { type Inventory, takeInventory } from '../inventory/inventory.ts';
import { isListed, type Row } from '../inventory/row.ts';
import { fateOf, isSightingOf } from '../inventory/running.ts';
import { groupBy } from '../model/collections.ts';
import type { Problem } from '../model/errors.ts';
import { isStep } from '../model/steps.ts';
import { DAY } from '../model/time.ts';
import { debugError } from '../platform/debug.ts';
import { platform } from '../platform/index.ts';
import { ownUid } from '../platform/users.ts';
import { readRunning, type Sighting } from '../storage/running.ts';

export interface Revivable {
  row: Row;
  /** Null where nothing was noted, and it is only inferred. */
  sighting: Sighting | null;
  /** True where it ran on another machine or in another PID namespace, so that it may be running still. */
  isUnseen: boolean;
  /** Whether its last turn did not finish. */
  isCut: boolean;
}

export interface Losses {
  revivable: Revivable[];
  /** The sessions that went down and need no reviving: never stored, deleted since, or resumed by hand. */
  obsolete: Pick<Row, 'instance' | 'id' | 'birth'>[];
  inventory: Inventory;
}

export async function findLosses(workspace: Workspace): Promise<Losses> {
  const earlier = readRunning(workspace.places.state);
  const inventory = await takeInventory(withStoresOf(earlier === 'newer' ? [] : (earlier?.sightings ?? []), workspace));
  const { rows, scan, problems } = inventory;
  // That look has brought the note up to date.
  const note = readRunning(workspace.places.state);
  if (note === 'newer') {
    const message = `${workspace.places.state}/running.json is from a newer agentps: upgrade to use it`;
    problems.push({ agent: null, message, incomplete: true });
    return { revivable: [], obsolete: [], inventory };
  }

  const sightings = note?.sightings ?? [];
  const noted = sightings.flatMap((sighting): Revivable | [] => {
    const fate = fateOf(sighting, scan.table);
    if (fate === 'running' || fate === 'ended') return [];
    const row = rows.find((one) => isSightingOf(sighting, one));
    // An agent that was given no prompt has nothing to come back to.
    if (!row?.session || row.session.hidden === 'empty') return [];
    const { isCut, prompted } = howItStopped(row);
    // With a prompt since the reboot, it has been resumed and closed between two looks.
    if (fate === 'lost' && sighting.boot !== platform.bootId() && prompted > platform.bootTime()) return [];
    return { row, sighting, isUnseen: fate === 'unseen', isCut: isCut && !row.live };
  });
  const obsolete = sightings.flatMap((sighting) => {
    if (fateOf(sighting, scan.table) !== 'lost' || noted.some((one) => one.sighting === sighting)) return [];
    const { session: id, birth } = sighting;
    const instance = scan.instances.find((one) => isSightingOf(sighting, { instance: one, id, birth }));
    // A store that is away or unreadable may still have it.
    const isRead = instance && existsSync(instance.dir) && !problems.some(({ agent }) => agent === instance.name);
    return isRead ? { instance, id, birth } : [];
  });
  if (note && note.boot !== platform.bootId()) return { revivable: noted, obsolete, inventory };

  const known = new Set([...(note?.settled ?? []), ...sightings.map(({ session }) => session)]);
  const unnoted = rows.filter(({ session }) => session && session.lastUsed < (note?.began ?? Infinity));
  const inferred = inferAmong(unnoted, problems).filter(({ row }) => !known.has(row.id ?? ''));
  return { revivable: [...noted, ...inferred], obsolete, inventory };
}

/** An agent may have run on a store that only its own environment named. */
function withStoresOf(sightings: readonly Sighting[], workspace: Workspace): Workspace {
  const instances = [...workspace.instances];
  for (const { handler: name, store } of sightings) {
    const handler = instances.find((instance) => instance.enabled && instance.handler.name === name)?.handler;
    if (handler && !instances.some((instance) => isStoreOf(instance, handler, store)))
      instances.push(instanceIn(handler, ownEnvironment(workspace.places.home), store));
  }
  return { ...workspace, instances };
}

/** Those that a registry still names, and those of the last day of work whose turn did not finish. */
function inferAmong(rows: readonly Row[], problems: Problem[]): Revivable[] {
  const lastUsedOf = ({ session }: Row): number => session?.lastUsed ?? 0;
  const past = rows.filter((row) => !row.live && isListed(row) && !row.cwdMissing && row.uid === ownUid());
  const latest = past.reduce((time, row) => Math.max(time, lastUsedOf(row)), 0);
  return [...groupBy(past, ({ instance }) => instance)].flatMap(([instance, own]) => {
    if (!instance.handler.resume) return [];
    const store = storeOf(instance, problems);
    const registered = new Set<string | null>();
    try {
      for (const id of instance.handler.registered?.(store) ?? []) registered.add(id);
    } catch (error) {
      store.unreadable(store.dir, error);
    }
    return own.flatMap((row): Revivable | [] => {
      if (!registered.has(row.id) && lastUsedOf(row) < latest - DAY) return [];
      const { isCut, isHeadless } = howItStopped(row);
      return (isCut || registered.has(row.id)) && !isHeadless ? { row, sighting: null, isUnseen: false, isCut } : [];
    });
  });
}

function howItStopped(row: Row): { isCut: boolean; isHeadless: boolean; prompted: number } {
  const found = { isCut: false, isHeadless: false, prompted: 0 };
  try {
    for (const event of eventsOf(row, requireLineage(row), false)) {
      if (event.type === 'facts' && event.facts.origin) found.isHeadless = event.facts.origin === 'headless';
      if (event.type === 'prompt') found.prompted = event.time ?? 0;
      if (isStep(event)) found.isCut = ['prompt', 'tool', 'result'].includes(event.type);
    }
  } catch (error) {
    // A session whose conversation cannot be read can still be resumed.
    debugError(error);
  }
  return found;
}
