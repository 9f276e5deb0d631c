// One entry of the trash on disk, and the keys by which entries refer to sessions. docs/trash.md describes the format.
import { readText } from '../../kit/files.ts';
import type { RowGroup } from '../../kit/handler.ts';
import { asNumber, asObject, asObjects, asText, asTexts, type Fields, parseObject } from '../../kit/json.ts';
import { groupBy } from '../../model/collections.ts';
import { writeAtomically } from '../../platform/writing.ts';
import type { OwnedFile } from './files.ts';
import type { Revision } from './revision.ts';
import type { SavedRows } from './rows.ts';
import type { SharedRow } from './updates.ts';

const FORMAT = 1;
export const MADE_KINDS = ['file', 'symlink', 'directory', 'marker'] as const;
const REASONS = ['delete', 'backup', 'move', 'compact'] as const;

/** What a session has on disk, as found at one moment. */
export interface OwnedData {
  files: OwnedFile[];
  rows: RowGroup[];
  lines: { path: string; lines: string[] }[];
  bytes: number;
  /** True when a part of it was left out, for lying outside the store. */
  reachesOutside: boolean;
  /** True when this is all that the agent's own delete removes. */
  complete: boolean;
  caveat?: string;
}

export interface EntryLabel {
  /** Shared by the entries of one command. */
  batch: string;
  /** A backup is a copy of a session that was left in place. */
  reason: (typeof REASONS)[number];
  agent: string;
  handler: string;
  store: string;
  session: string;
  title: string | null;
  cwd: string | null;
  /** Sessions without which this one cannot be resumed. */
  needs: string[];
  /** For how many days the entry was promised to be kept. */
  days?: number;
}

export interface Manifest extends EntryLabel, Pick<OwnedData, 'files' | 'lines' | 'bytes'> {
  /** Epoch milliseconds. */
  created: number;
  /** Higher than that of every earlier entry in its folder, whatever the clock said. */
  order: number;
  /** A later time that was known to have passed, where the clock was behind. */
  notBefore?: number;
  rows: SavedRows[];
  /** For a move or a compaction. */
  revision?: Revision;
}

export interface Entry extends Manifest {
  id: string;
  dir: string;
}

export const manifestPath = (entryDir: string): string => `${entryDir}/manifest.json`;
export const rowsPath = (entryDir: string, index: number): string => `${entryDir}/rows-${index}.sqlite`;
/** Exists from before an entry is complete until the originals are all gone. */
export const unfinishedMark = (entryDir: string): string => `${entryDir}/unfinished`;

export const manifestText = (manifest: Manifest): string => JSON.stringify({ format: FORMAT, ...manifest }, null, 1);

export function writeManifest(entryDir: string, manifest: Manifest): void {
  writeAtomically(manifestPath(entryDir), manifestText(manifest), { durable: true });
}

function required<T>(value: T | undefined): T {
  if (value === undefined) throw new Error('its manifest is damaged');
  return value;
}

const requiredObjects = (value: unknown): Fields[] => asObjects(required(Array.isArray(value) ? value : undefined));

export function readManifest(entryDir: string): Manifest {
  const fields = parseObject(readText(manifestPath(entryDir)));
  const format = required(asNumber(fields.format));
  if (format > FORMAT) throw new Error(`it has format ${format}, from a newer agentps: upgrade to use it`);
  const created = required(asNumber(fields.created));
  return {
    batch: required(asText(fields.batch)),
    reason: required(REASONS.find((reason) => reason === fields.reason)),
    created,
    order: asNumber(fields.order) ?? created,
    notBefore: asNumber(fields.notBefore),
    days: asNumber(fields.days),
    agent: required(asText(fields.agent)),
    handler: required(asText(fields.handler)),
    store: required(asText(fields.store)),
    session: required(asText(fields.session)),
    title: asText(fields.title) ?? null,
    cwd: asText(fields.cwd) ?? null,
    bytes: asNumber(fields.bytes) ?? 0,
    needs: asTexts(fields.needs),
    files: requiredObjects(fields.files).map((file) => ({
      path: required(asText(file.path)),
      kind: required((['file', 'symlink', 'directory'] as const).find((kind) => kind === file.kind)),
      mode: required(asNumber(file.mode)),
      size: asNumber(file.size) ?? 0,
      target: asText(file.target),
    })),
    rows: requiredObjects(fields.rows).map((rows) => ({
      database: required(asText(rows.database)),
      tables: asTexts(rows.tables),
      borrowed: asTexts(rows.borrowed),
      expendable: rows.expendable === true,
    })),
    lines: asObjects(fields.lines).map(({ path, lines }) => ({ path: required(asText(path)), lines: asTexts(lines) })),
    revision: fields.revision === undefined ? undefined : readRevision(asObject(fields.revision)),
  };
}

const readAdded = ({ table, row }: Fields): SharedRow => ({ table: required(asText(table)), row: asObject(row) });

function readRevision({ made, updates, staleMarks, lastUsed }: Fields): Revision {
  return {
    made: requiredObjects(made).map((file) => ({
      path: required(asText(file.path)),
      kind: required(MADE_KINDS.find((kind) => kind === file.kind)),
      mode: required(asNumber(file.mode)),
      hash: asText(file.hash),
      target: asText(file.target),
    })),
    updates: requiredObjects(updates).map(({ database, table, where, before, after, added }) => ({
      database: required(asText(database)),
      table: required(asText(table)),
      where: asObject(where),
      before: asObject(before),
      after: asObject(after),
      added: added === undefined ? undefined : readAdded(asObject(added)),
    })),
    staleMarks: asTexts(staleMarks),
    lastUsed: required(asNumber(lastUsed)),
  };
}

export const sessionKey = ({ store, session }: Pick<EntryLabel, 'store' | 'session'>): string => `${store}\0${session}`;

export const keysOfBases = ({ store, needs }: Entry): string[] =>
  needs.map((session) => sessionKey({ store, session }));

/** The first entry of each session, by `sessionKey`. */
export function firstOfEach(entries: readonly Entry[]): Map<string, Entry> {
  return new Map(Array.from(groupBy(entries, sessionKey), ([key, [first]]) => [key, first]));
}

/** The same, among those that hold a whole session. The entry of a move or a compaction holds only what changed. */
export function newestWholes(newestFirst: readonly Entry[]): Map<string, Entry> {
  return firstOfEach(newestFirst.filter(({ revision }) => !revision));
}
