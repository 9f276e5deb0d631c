// Brings the index up to date with an inventory, for the questions that need it.

import { existsSync } from 'node:fs';
import { type Instance, storeOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import { transcriptsOf } from '../inventory/conversation.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Row } from '../inventory/row.ts';
import type { Database } from '../kit/sqlite.ts';
import { groupBy } from '../model/collections.ts';
import type { Problem } from '../model/errors.ts';
import type { Progress } from '../model/plan.ts';
import { lookAt } from '../platform/drives.ts';
import type { WantedTranscript } from '../storage/index/build.ts';
import { indexPath, type OpenOptions, withIndexDatabase } from '../storage/index/database.ts';
import { IndexWriter } from '../storage/index/writer.ts';

/** The index, up to date with an inventory. */
export interface Index {
  database: Database;
  /** The row that each transcript belongs to. One that is missing here is not part of any answer. */
  owners: ReadonlyMap<number, Row>;
  /** How many transcripts had to be read. */
  read: number;
  /** What went wrong in reading them. The inventory has these too. */
  problems: Problem[];
}

export interface IndexOptions extends OpenOptions {
  progress?: Progress;
}

type RowTranscript = WantedTranscript & { row: Row };

/** Two builds at once overtake each other for a while, and then one is done. */
const MOST_ATTEMPTS = 20;

const storeKey = ({ handler, dir }: Instance): string => `${handler.name}\n${dir}\n`;

/** Needs an inventory of whole stores, and adds to its problems. */
export function withIndex<T>(
  workspace: Workspace,
  inventory: Inventory,
  options: IndexOptions,
  use: (index: Index) => T,
): Promise<T> {
  const wanted = wantedBy(inventory);
  return withIndexDatabase(workspace.places.cache, options, async (database) => {
    const index = await update(database, wanted, workspace, inventory, options);
    return database.transaction(() => use(index))();
  });
}

function wantedBy({ rows, problems, scan }: Inventory): Map<string, RowTranscript> {
  const stores = new Map(
    scan.instances.map((instance) => [instance, { store: storeOf(instance, problems), prefix: storeKey(instance) }]),
  );
  const wanted = new Map<string, RowTranscript>();
  for (const row of rows) {
    const { session, instance } = row;
    const place = stores.get(instance);
    if (!session || !place) continue;
    try {
      for (const transcript of transcriptsOf(instance, session, place.store)) {
        const key = `${place.prefix}${session.id}\n${transcript.key}`;
        const { eventsVersion } = instance.handler;
        const stamp = eventsVersion ? `${transcript.stamp} v${eventsVersion}` : transcript.stamp;
        wanted.set(key, { key, row, transcript: eventsVersion ? { ...transcript, stamp } : transcript });
      }
    } catch (error) {
      place.store.unreadable(session.source.path, error);
    }
  }
  return wanted;
}

async function update(
  database: Database,
  wanted: ReadonlyMap<string, RowTranscript>,
  workspace: Workspace,
  inventory: Inventory,
  options: IndexOptions,
): Promise<Index> {
  const { problems } = inventory;
  const known = problems.length;
  const writer = new IndexWriter(database);
  let state = compare(database, wanted);
  const { gone, away } = await sortOut(state.unwanted, workspace, inventory);
  if (gone.length > 0) writer.remove(gone);
  if (away.length + state.returned.length > 0) writer.setAway(away, state.returned);

  const read = state.stale.length;
  for (let attempt = 1, isSettled = read === 0; !isSettled; attempt++) {
    const { Build } = await import('../storage/index/build.ts');
    isSettled = await new Build(writer, state.stale, problems, options.progress).run();
    state = compare(database, wanted);
    if (isSettled || attempt < MOST_ATTEMPTS) continue;
    problems.push(STILL_BUILDING);
    break;
  }
  if (database.prepare('SELECT 1 FROM transcripts WHERE stale').get()) writer.settle();
  return { database, owners: state.owners, read, problems: problems.slice(known) };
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
  const [read, handlers] = [new Set(whole.map(storeKey)), new Set(scan.instances.map(({ handler }) => handler.name))];
  const byStore = groupBy(unwanted, ({ key }) => `${key.split('\n', 2).join('\n')}\n`);
  const directoryOf = (store: string): string => store.split('\n')[1] ?? '';
  const unread = [...byStore.keys()].filter((store) => !read.has(store));
  const states = await lookAt(new Set(unread.map(directoryOf)), workspace.places.home);
  const result = { gone: [] as string[], away: [] as number[] };
  for (const [store, transcripts] of byStore) {
    const isGone = read.has(store) || states.get(directoryOf(store))?.state === 'gone';
    // Requests are shared only within a handler, so one that was not asked for can stay as it is.
    const isRival = handlers.has(store.slice(0, store.indexOf('\n')));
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

function compare(
  database: Database,
  wanted: ReadonlyMap<string, RowTranscript>,
): { owners: Map<number, Row>; stale: RowTranscript[]; unwanted: Unwanted[]; returned: number[] } {
  const owners = new Map<number, Row>();
  const current = new Set<RowTranscript>();
  const unwanted: Unwanted[] = [];
  const returned: number[] = [];
  const stored = database.prepare<[], [number, string, string | null, number]>(
    'SELECT id, key, stamp, away FROM transcripts',
  );
  for (const { 0: id, 1: key, 2: stamp, 3: away } of stored.raw().all()) {
    const found = wanted.get(key);
    if (!found) unwanted.push({ id, key, isAway: away === 1 });
    else owners.set(id, found.row);
    if (found && away) returned.push(id);
    if (found?.transcript.stamp === stamp) current.add(found);
  }
  return {
    owners,
    unwanted,
    returned,
    stale: current.size === wanted.size ? [] : [...wanted.values()].filter((item) => !current.has(item)),
  };
}

/** Takes deleted sessions out of the index at once, if there is one. Otherwise the next update would. */
export async function removeFromIndex({ places }: Workspace, rows: readonly Row[]): Promise<void> {
  if (rows.length === 0 || !existsSync(indexPath(places.cache))) return;
  await withIndexDatabase(places.cache, {}, async (database) => {
    const keysOf = database
      .prepare<[string, string], string>('SELECT key FROM transcripts WHERE key >= ? AND key < ?')
      .pluck();
    const prefixes = rows.map(({ instance, id }) => `${storeKey(instance)}${id}`);
    new IndexWriter(database).remove(prefixes.flatMap((prefix) => keysOf.all(`${prefix}\n`, `${prefix}\v`)));
  });
}
