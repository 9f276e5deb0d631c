// Brings the index up to date with an inventory, for the questions that need it.

import type { Config } from '../config/config.ts';
import type { Instance } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Row } from '../inventory/row.ts';
import type { Database } from '../kit/sqlite.ts';
import { groupBy, lazy } from '../model/collections.ts';
import type { Problem } from '../model/errors.ts';
import type { Progress } from '../model/plan.ts';
import { lastingId } from '../model/session.ts';
import { lookAt } from '../platform/drives.ts';
import { foldersWithIndex, latestFolder, type OpenOptions, withIndexDatabase } from '../storage/index/database.ts';
import { IndexWriter } from '../storage/index/writer.ts';
import { LedgerFailure } from '../storage/ledger.ts';
import { loadPriceList, priceEdition } from '../storage/prices/list.ts';
import { Pricer } from '../storage/prices/price.ts';
import { deletedOwners, keepBooks } from './bookkeeping.ts';
import { directoryIn, handlerIn, type RowTranscript, storeKeyIn, storeKeyOf, type Wanted, wantedBy } from './wanted.ts';

/** The index, up to date with an inventory. */
export interface Index {
  database: Database;
  /** The row that each transcript belongs to. One that is missing here is not part of any answer. */
  owners: ReadonlyMap<number, Row>;
  /** Whether another agentps has written to it since those were found. */
  hasChanged(): boolean;
  /** Where each of those is. */
  wanted: Wanted;
  /** The same for the transcripts that only the ledger has. A session that is gone has a row that no store has. */
  deleted(): ReadonlyMap<number, Row>;
  /** The user's own. */
  prices: Config['prices'];
  /** Why the spending of deleted sessions is not known, if it is not. */
  ledgerFailure: string | null;
  /** How many transcripts had to be read. */
  read: number;
  /** How many are still to be, where patience ran out. */
  unread: number;
  /** What went wrong in reading them. The inventory has these too. */
  problems: Problem[];
}

export interface IndexOptions extends OpenOptions {
  progress?: Progress;
  /** For how many milliseconds it may read. What is left then is `unread`. */
  patience?: number;
  /** For an inventory of the sessions that were written since then. They go into the small index, without their text. */
  since?: number;
}

/** Two builds at once overtake each other for a while, and then one is done. */
const MOST_ATTEMPTS = 20;

/** Needs an inventory of whole stores, and adds to its problems. */
export function withIndex<T>(
  workspace: Workspace,
  inventory: Inventory,
  options: IndexOptions,
  use: (index: Index) => T,
): Promise<T> {
  return keepingIndex(workspace, inventory, options, async (index) => readIndex(index, use));
}

/** Asks one question in a transaction. A transcript that another agentps has read anew has another id by then. */
export function readIndex<T>(index: Index, use: (index: Index) => T): T {
  const { database, wanted, hasChanged } = index;
  const current = (): Index => (hasChanged() ? { ...index, owners: compare(database, wanted).owners } : index);
  return database.transaction(() => use(current()))();
}

/** The same, for several questions. It stays open until `use` is done, and each question goes through `readIndex`. */
export function keepingIndex<T>(
  workspace: Workspace,
  inventory: Inventory,
  options: IndexOptions,
  use: (index: Index) => Promise<T>,
): Promise<T> {
  const wanted = wantedBy(inventory.rows, inventory.scan.instances, inventory.problems);
  const { cache } = workspace.places;
  return withIndexDatabase(options.since === undefined ? cache : latestFolder(cache), options, async (database) =>
    use(await update(database, wanted, workspace, inventory, options)),
  );
}

async function update(
  database: Database,
  wanted: Wanted,
  workspace: Workspace,
  inventory: Inventory,
  options: IndexOptions,
): Promise<Index> {
  const { problems } = inventory;
  const known = problems.length;
  const writer = new IndexWriter(database);
  const pricer = lazy(async () => new Pricer(await loadPriceList(workspace.places)));
  const edition = priceEdition(workspace.places);
  if (writer.markOf('prices') !== edition) writer.reprice(await pricer(), edition);
  let state = compare(database, wanted);
  const { gone, away } = await sortOut(state.unwanted, workspace, inventory);
  if (gone.length > 0) writer.remove(gone);
  if (away.length + state.returned.length > 0) writer.setAway(away, state.returned);

  const read = state.stale.length;
  const { progress, since } = options;
  const keeps = since === undefined ? 'all' : 'deeds';
  const deadline = Date.now() + (options.patience ?? Infinity);
  for (let attempt = 1, isSettled = read === 0; !isSettled; attempt++) {
    const { Build } = await import('../storage/index/build.ts');
    isSettled = await new Build(writer, state.stale, problems, {
      keeps,
      progress,
      deadline,
      pricer: await pricer(),
    }).run();
    state = compare(database, wanted);
    if (Date.now() >= deadline) break;
    if (isSettled || attempt < MOST_ATTEMPTS) continue;
    problems.push(STILL_BUILDING);
    break;
  }
  const instances = inventory.scan.instances.filter((instance) => workspace.instances.includes(instance));
  const unread = Date.now() >= deadline ? state.stale.length : 0;
  // What has not been read yet would pass for deleted.
  const kept =
    unread > 0 ? Promise.resolve() : keepBooks({ database, writer, pricer }, workspace, instances, wanted, since);
  const ledgerFailure = await kept.then(
    () => null,
    (error: unknown) => (error instanceof LedgerFailure ? error.message : Promise.reject(error)),
  );
  writer.settle();
  const deleted = lazy(() => deletedOwners(database, inventory));
  const { prices } = workspace.config;
  return {
    database,
    owners: state.owners,
    hasChanged: () => editionOf(database) !== state.edition,
    deleted,
    prices,
    wanted,
    ledgerFailure,
    read,
    unread,
    problems: problems.slice(known),
  };
}

interface Unwanted {
  id: number;
  key: string;
  isAway: boolean;
}

/**
 * A transcript is gone only if its store was read whole, or is no longer there. That of a store which failed, or which
 * another environment uses, is kept for the run that wants it again.
 */
async function sortOut(
  unwanted: readonly Unwanted[],
  workspace: Workspace,
  { scan, problems }: Inventory,
): Promise<{ gone: string[]; away: number[] }> {
  const hasFailed = ({ name }: Instance): boolean =>
    problems.some(({ agent, incomplete }) => incomplete && agent === name);
  const whole = scan.instances.filter((instance) => workspace.instances.includes(instance) && !hasFailed(instance));
  const [read, handlers] = [new Set(whole.map(storeKeyOf)), new Set(scan.instances.map(({ handler }) => handler.name))];
  const byStore = groupBy(unwanted, ({ key }) => storeKeyIn(key));
  const unread = [...byStore.keys()].filter((store) => !read.has(store));
  const states = await lookAt(new Set(unread.map(directoryIn)), workspace.places.home);
  const result = { gone: [] as string[], away: [] as number[] };
  for (const [store, transcripts] of byStore) {
    const isGone = read.has(store) || states.get(directoryIn(store))?.state === 'gone';
    // Requests are shared only within a handler, so one that was not asked for can stay as it is.
    const isRival = handlers.has(handlerIn(store));
    for (const { id, key, isAway } of transcripts) {
      if (isGone) result.gone.push(key);
      else if (isRival && !isAway) result.away.push(id);
    }
  }
  return result;
}

const STILL_BUILDING: Problem = {
  agent: null,
  message: 'the index is incomplete: another agentps is still building it',
  incomplete: true,
};

const editionOf = (database: Database): unknown => database.pragma('data_version', { simple: true });

function compare(
  database: Database,
  wanted: Wanted,
): { edition: unknown; owners: Map<number, Row>; stale: RowTranscript[]; unwanted: Unwanted[]; returned: number[] } {
  const edition = editionOf(database);
  const owners = new Map<number, Row>();
  const current = new Set<RowTranscript>();
  const unwanted: Unwanted[] = [];
  const returned: number[] = [];
  const stored = database.prepare<[], [number, string, string | null, number]>(
    'SELECT id, key, stamp, away FROM transcripts WHERE account IS NULL',
  );
  for (const { 0: id, 1: key, 2: stamp, 3: away } of stored.raw().all()) {
    const found = wanted.get(key);
    if (!found) unwanted.push({ id, key, isAway: away === 1 });
    else owners.set(id, found.row);
    if (found && away) returned.push(id);
    if (found?.transcript.stamp === stamp) current.add(found);
  }
  return {
    edition,
    owners,
    unwanted,
    returned,
    stale: current.size === wanted.size ? [] : [...wanted.values()].filter((item) => !current.has(item)),
  };
}

/** Takes deleted sessions out of the index at once, if there is one. Otherwise the next update would. */
export async function removeFromIndex({ places }: Workspace, rows: readonly Row[]): Promise<void> {
  const prefixes = rows.map(({ instance, id, birth }) => storeKeyOf(instance) + lastingId(id, birth));
  for (const folder of rows.length > 0 ? foldersWithIndex(places.cache) : []) {
    await withIndexDatabase(folder, {}, async (database) => {
      const keysOf = database
        .prepare<[string, string], string>('SELECT key FROM transcripts WHERE key >= ? AND key < ?')
        .pluck();
      new IndexWriter(database).remove(prefixes.flatMap((prefix) => keysOf.all(`${prefix}\n`, `${prefix}\v`)));
    });
  }
}
