// Keeps the ledger and the index in step. The ledger gets the requests of the transcripts that are there, and the
// index gets back those of the transcripts that are gone, so that one rule counts each request once.

import type { Instance } from '../config/instances.ts';
import type { Places } from '../config/places.ts';
import type { Workspace } from '../config/workspace.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { type Row, unstoredRow } from '../inventory/row.ts';
import { asNumber, asText, parseObject } from '../kit/json.ts';
import type { Database } from '../kit/sqlite.ts';
import { unique } from '../model/collections.ts';
import { errorMessage, type Problem } from '../model/errors.ts';
import { lastingId } from '../model/session.ts';
import { lookAt } from '../platform/drives.ts';
import { foldersWithIndex, withIndexDatabase, withTemporaryIndex } from '../storage/index/database.ts';
import { BILLED, INDEX_VERSION, REQUEST_COLUMNS } from '../storage/index/schema.ts';
import { type GoneTranscript, IndexWriter } from '../storage/index/writer.ts';
import { type EntryStamp, Ledger, ledgerStamp, type Recording } from '../storage/ledger.ts';
import type { Pricer } from '../storage/prices/price.ts';
import { latestOfEach, noteQuota, type QuotaReading, windowsIn } from '../storage/quotas.ts';
import type { EntryLabel } from '../storage/trash/entry.ts';
import { directoryIn, handlerIn, storeKey, storeKeyIn, storeKeyOf, type Wanted, wantedBy } from './wanted.ts';

const readerOf = ({ instance }: Row): string => `${INDEX_VERSION} ${instance.handler.eventsVersion ?? 0}`;
/** It goes on with the session's bills, which change a transcript's costs without changing the transcript. */
const stampStart = (row: Row, stamp: string): string => `${readerOf(row)} ${stamp} `;

/** No session's id is empty, so these keys are no transcript's. */
const goneKey = ({ store, id }: EntryStamp): string => `${store}\n${id}`;

const READ = `SELECT id, key, stamp, began, (SELECT total(rate) FROM bills WHERE session = owner.session) AS billed,
    EXISTS (SELECT 1 FROM requests WHERE transcript = id) AS hasRequests
  FROM transcripts AS owner WHERE account IS NULL`;
/** A request with no time of its own counts at its session's last use. */
const REQUESTS = `SELECT json_group_array(json_array(${REQUEST_COLUMNS.replace(
  'time',
  'ifnull(time, @lastUsed)',
).replace(
  'recorded',
  `iif(@billed, ifnull(recorded, ${BILLED}), recorded)`,
)})) FROM requests AS ours JOIN transcripts AS owner ON owner.id = transcript WHERE transcript = @id`;

interface Read {
  id: number;
  key: string;
  stamp: string | null;
  began: number | null;
  billed: number;
  hasRequests: number;
}

/** Returns the keys of the transcripts that the index has read. */
function record(database: Database, ledger: Ledger, wanted: Wanted): Set<string> {
  const recorded = new Map(ledger.stamps().map(({ transcript, stamp }) => [transcript, stamp]));
  const read = database.prepare<[], Read>(READ).all();
  const due = read.flatMap((indexed) => {
    const row = wanted.get(indexed.key)?.row;
    if (!row || indexed.stamp === null || !(indexed.hasRequests || recorded.has(indexed.key))) return [];
    const stamp = stampStart(row, indexed.stamp) + indexed.billed;
    return recorded.get(indexed.key) === stamp ? [] : { ...indexed, row, stamp };
  });
  const requestsOf = database.prepare<[object], string>(REQUESTS).pluck();
  const lastOf = database
    .prepare<[number], number | null>('SELECT max(time) FROM requests WHERE transcript = ?')
    .pluck();
  const isCurrent = database.prepare('SELECT 1 FROM transcripts WHERE id = ? AND key = ? AND stamp IS NOT NULL');
  function* recordings(): Generator<Recording> {
    for (const { id, key, began, billed, row, stamp } of due) {
      if (!isCurrent.get(id, key)) continue;
      const { instance, session, cwd, repo } = row;
      yield {
        ...{ store: storeKeyOf(instance), transcript: key, stamp, reader: readerOf(row), began },
        ...{ agent: instance.name, session: lastingId(row.id, row.birth), cwd, repo, branch: session?.branch ?? null },
        isWhole: wanted.get(key)?.transcript.keepsTotals,
        last: lastOf.get(id) ?? session?.lastUsed ?? null,
        requests: requestsOf.get({ id, billed, lastUsed: session?.lastUsed ?? null }) ?? '[]',
      };
    }
  }
  if (due.length > 0) database.transaction(() => ledger.record(recordings(), (key) => wanted.has(key)))();
  return new Set(read.map(({ key }) => key));
}

export function readingsIn(database: Database, wanted: Wanted, isSelected = (_: Row): boolean => true): QuotaReading[] {
  const sql = 'SELECT key, name, reading FROM quotas JOIN transcripts ON id = transcript';
  const all = database.prepare<[], [string, string, string]>(sql).raw().all();
  return latestOfEach(
    all.flatMap(([key, name, json]) => {
      const [row, fields] = [wanted.get(key)?.row, parseObject(json)];
      if (!row || !isSelected(row)) return [];
      const observed = asNumber(fields.time) ?? row.session?.lastUsed ?? 0;
      return { store: storeKeyOf(row.instance), quota: name || null, observed, windows: windowsIn(fields) };
    }),
  );
}

function keepQuotas(database: Database, wanted: Wanted, places: Places): void {
  for (const reading of readingsIn(database, wanted)) noteQuota(places, reading);
}

export interface Books {
  database: Database;
  writer: IndexWriter;
  pricer(): Promise<Pricer>;
}

/**
 * `instances` are those whose stores were read. An index of the time `since` gets the ledger's entries of that time, and
 * records nothing, since that may have to wait. Throws `LedgerFailure`.
 */
export async function keepBooks(
  { database, writer, pricer }: Books,
  { places }: Workspace,
  instances: readonly Instance[],
  wanted: Wanted,
  since?: number,
): Promise<void> {
  const stores = instances.map(storeKeyOf);
  const mark = (): string => [places.data, ledgerStamp(places.data), since, ...stores].join(' ');
  if (writer.markOf('ledger') === mark()) return;
  const ledger = new Ledger(places.data);
  try {
    keepQuotas(database, wanted, places);
    const present = since === undefined ? record(database, ledger, wanted) : wanted;
    const [agreed, handlers] = [mark(), stores.map(handlerIn)];
    const absent = ledger
      .stamps()
      .filter(({ last }) => (last ?? 0) >= (since ?? -Infinity))
      .filter(({ store, transcript }) => handlers.includes(handlerIn(store)) && !present.has(transcript ?? ''));
    // A store that another environment uses has lost nothing.
    const unread = unique(absent.map(({ store }) => store)).filter((store) => !stores.includes(store));
    const states = await lookAt(new Set(unread.map(directoryIn)), places.home);
    const gone = absent.filter(
      ({ store }) => stores.includes(store) || states.get(directoryIn(store))?.state === 'gone',
    );

    const held = new Map(goneInIndex(database).filter(([key]) => handlers.includes(handlerIn(key))));
    const fresh = gone.filter((entry) => held.get(goneKey(entry)) !== entry.revision);
    for (const entry of gone) held.delete(goneKey(entry));
    if (held.size > 0) writer.remove([...held.keys()]);
    if (fresh.length > 0) writer.addGone(goneTranscripts(ledger, fresh), await pricer());
    writer.setMark('ledger', agreed);
  } finally {
    ledger.close();
  }
}

function goneTranscripts(ledger: Ledger, entries: readonly EntryStamp[]): GoneTranscript[] {
  return entries.flatMap((entry) => {
    const found = ledger.accountOf(entry.id);
    if (!found) return [];
    const { began, ...account } = found;
    const requests = () => ledger.requestsOf(entry.id);
    return { key: goneKey(entry), stamp: entry.revision, began, account: JSON.stringify(account), requests };
  });
}

function goneInIndex(database: Database): [key: string, revision: string][] {
  const sql = 'SELECT key, stamp FROM transcripts WHERE account IS NOT NULL';
  return database.prepare<[], [string, string]>(sql).raw().all();
}

/** Whose the requests are that only the ledger has. A session that is there may have lost some, as to a rewrite. */
export function deletedOwners(database: Database, { rows, scan }: Inventory): Map<number, Row> {
  const sql = 'SELECT id, key, account FROM transcripts WHERE account IS NOT NULL AND NOT away';
  const gone = database.prepare<[], [number, string, string]>(sql).raw().all();
  const known = new Map(
    gone.length > 0 ? rows.map((row) => [storeKeyOf(row.instance) + lastingId(row.id, row.birth), row]) : [],
  );
  const owners = new Map<number, Row>();
  for (const [transcript, key, account] of gone) {
    const { agent, session, cwd, repo, branch } = parseObject(account);
    const [store, lasting] = [storeKeyIn(key), asText(session)];
    const [id = null, birth] = lasting?.split('\t') ?? [];
    const sibling = scan.instances.find(({ handler }) => handler.name === handlerIn(key));
    if (!sibling) continue;
    // Its store may be one that is no longer configured.
    const instance = scan.instances.find((it) => storeKeyOf(it) === store) ?? { ...sibling, name: asText(agent) ?? '' };
    const place = { repo: asText(repo) ?? null, branch: asText(branch) ?? null };
    const row = (id && known.get(store + lasting)) || {
      ...unstoredRow({ instance, id }, asText(cwd) ?? null),
      birth,
      ...place,
    };
    known.set(store + lasting, row);
    owners.set(transcript, row);
  }
  return owners;
}

/** Records these sessions before they are deleted, and reads no others. Throws `LedgerFailure`. */
export async function recordSpending({ places }: Workspace, rows: readonly Row[]): Promise<void> {
  // What cannot be read cannot be recorded, and is no reason to keep a session.
  const wanted = wantedBy(rows, unique(rows.map(({ instance }) => instance)), []);
  const ledger = new Ledger(places.data);
  try {
    const recorded = new Map(ledger.stamps().map(({ transcript, stamp }) => [transcript, stamp]));
    const all = [...wanted.values()];
    const changed = all.filter(
      ({ key, row, transcript }) => !recorded.get(key)?.startsWith(stampStart(row, transcript.stamp)),
    );
    if (changed.length === 0) return;
    const sessions = new Set(changed.map(({ row }) => row));
    const { Build } = await import('../storage/index/build.ts');
    await withTemporaryIndex(async (database) => {
      const transcripts = all.filter(({ row }) => sessions.has(row));
      await new Build(new IndexWriter(database), transcripts, [], { keeps: 'figures' }).run();
      keepQuotas(database, wanted, places);
      record(database, ledger, wanted);
    });
  } finally {
    ledger.close();
  }
}

/** After a purge, nothing that agentps keeps of their spending names these sessions. */
export async function forgetSessions(
  places: Places,
  purged: readonly Pick<EntryLabel, 'handler' | 'store' | 'session' | 'birth'>[],
): Promise<Problem[]> {
  const sessions = purged.map(({ handler, store, session, birth }) => ({
    store: storeKey(handler, store),
    session: lastingId(session, birth),
  }));
  const problems: Problem[] = [];
  for (const dataDir of sessions.length > 0 ? [places.data, ...places.otherData] : []) {
    const ledger = new Ledger(dataDir);
    try {
      ledger.forget(sessions);
    } catch (error) {
      problems.push({ agent: null, message: `the ledger still names them: ${errorMessage(error)}`, incomplete: true });
    }
    ledger.close();
  }
  const stores = new Set(sessions.map(({ store }) => store));
  for (const folder of sessions.length > 0 ? foldersWithIndex(places.cache) : []) {
    await withIndexDatabase(folder, {}, async (database) => {
      const keys = goneInIndex(database).map(([key]) => key);
      new IndexWriter(database).remove(keys.filter((key) => stores.has(storeKeyIn(key))));
    });
  }
  return problems;
}
