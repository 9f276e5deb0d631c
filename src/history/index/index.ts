import { existsSync } from 'node:fs';
import type { Instance } from '../../inventory/instances.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Row } from '../../inventory/row.ts';
import { storeOf } from '../../inventory/store.ts';
import { transcriptsOf } from '../../inventory/transcripts.ts';
import type { Workspace } from '../../inventory/workspace.ts';
import type { Database } from '../../kit/sqlite.ts';
import type { Problem } from '../../model/errors.ts';
import type { Progress, Wanted } from './build.ts';
import { indexPath, type OpenOptions, withDatabase } from './database.ts';
import { Writer } from './writer.ts';

/** The index, up to date with an inventory. */
export interface Index {
  database: Database;
  /** The row that each transcript belongs to. One that is missing here is not part of any answer. */
  owners: ReadonlyMap<number, Row>;
  /** How many transcripts had to be read. */
  read: number;
}

export interface IndexOptions extends OpenOptions {
  progress?: Progress;
  /** Only these instances need to be up to date. */
  needs?(instance: Instance): boolean;
}

/** Two builds at once overtake each other for a while, and then one is done. */
const MOST_ATTEMPTS = 20;

const storeKey = ({ handler, dir }: Instance): string => `${handler.name}\n${dir}\n`;

/** Needs an inventory of everything, and adds to its problems. */
export function withIndex<T>(
  workspace: Workspace,
  inventory: Inventory,
  options: IndexOptions,
  use: (index: Index) => T,
): Promise<T> {
  const wanted = wantedBy(inventory);
  return withDatabase(workspace.places.cache, options, async (database) => {
    const index = await update(database, wanted, inventory, options);
    return database.transaction(() => use(index))();
  });
}

function wantedBy({ rows, problems, activity }: Inventory): Map<string, Wanted> {
  const stores = new Map(
    activity.instances.map((instance) => [
      instance,
      { store: storeOf(instance, problems), prefix: storeKey(instance) },
    ]),
  );
  const wanted = new Map<string, Wanted>();
  for (const row of rows) {
    const [{ session, instance }, place] = [row, stores.get(row.instance)];
    if (!session || !place) continue;
    try {
      for (const transcript of transcriptsOf(instance, session, place.store)) {
        const key = `${place.prefix}${session.id}\n${transcript.key}`;
        wanted.set(key, { key, row, transcript });
      }
    } catch (error) {
      place.store.unreadable(session.source.path, error);
    }
  }
  return wanted;
}

async function update(
  database: Database,
  wanted: ReadonlyMap<string, Wanted>,
  inventory: Inventory,
  options: IndexOptions,
): Promise<Index> {
  const { problems, activity } = inventory;
  const hasFailed = ({ name }: Instance): boolean =>
    problems.some(({ agent, incomplete }) => incomplete && agent === name);
  // What is missing from a store that could not be read is not known to be gone.
  const doubtful = activity.instances.filter(hasFailed).map(storeKey);
  const writer = new Writer(database);
  let state = compare(database, wanted);
  // A handler that did not load has no instance to say which transcripts are its own.
  if (problems.some(({ agent, incomplete }) => incomplete && agent === null)) doubtful.push('');
  const gone = state.unwanted.filter((key) => !doubtful.some((prefix) => key.startsWith(prefix)));
  if (gone.length > 0) writer.remove(gone);

  const staleNow = (): Wanted[] => state.stale.filter(({ row }) => options.needs?.(row.instance) ?? true);
  const read = staleNow().length;
  for (let attempt = 1, isSettled = read === 0; !isSettled; attempt++) {
    const { Build } = await import('./build.ts');
    isSettled = await new Build(writer, staleNow(), problems, options.progress).run();
    state = compare(database, wanted);
    if (isSettled || attempt < MOST_ATTEMPTS) continue;
    problems.push(STILL_BUILDING);
    break;
  }
  if (database.prepare('SELECT 1 FROM transcripts WHERE stale').get()) writer.settle();
  return { database, owners: state.owners, read };
}

const STILL_BUILDING: Problem = {
  agent: null,
  message: 'the index is incomplete: another agentps is still building it',
  incomplete: true,
};

function compare(
  database: Database,
  wanted: ReadonlyMap<string, Wanted>,
): { owners: Map<number, Row>; stale: Wanted[]; unwanted: string[] } {
  const owners = new Map<number, Row>();
  const current = new Set<Wanted>();
  const unwanted: string[] = [];
  for (const [id, key, stamp] of database
    .prepare<[], [number, string, string | null]>('SELECT id, key, stamp FROM transcripts')
    .raw()
    .all()) {
    const found = wanted.get(key);
    if (!found) unwanted.push(key);
    else owners.set(id, found.row);
    if (found?.transcript.stamp === stamp) current.add(found);
  }
  return {
    owners,
    unwanted,
    stale: current.size === wanted.size ? [] : [...wanted.values()].filter((item) => !current.has(item)),
  };
}

/** Takes deleted sessions out of the index at once, if there is one. Otherwise the next update would. */
export async function forget({ places }: Workspace, rows: readonly Row[]): Promise<void> {
  if (rows.length === 0 || !existsSync(indexPath(places.cache))) return;
  await withDatabase(places.cache, {}, async (database) => {
    const keysOf = database
      .prepare<[string, string], string>('SELECT key FROM transcripts WHERE key >= ? AND key < ?')
      .pluck();
    const prefixes = rows.map(({ instance, id }) => `${storeKey(instance)}${id}`);
    new Writer(database).remove(prefixes.flatMap((prefix) => keysOf.all(`${prefix}\n`, `${prefix}\v`)));
  });
}
