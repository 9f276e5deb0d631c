// One entry of the trash on disk, and the keys by which entries refer to sessions. docs/trash.md describes the format.
import * as z from 'zod/mini';
import { readText } from '../../kit/files.ts';
import type { RowGroup } from '../../kit/handler.ts';
import { asNumber, asObject, asObjects, asText, asTexts, parseObject } from '../../kit/json.ts';
import { groupBy, lazy } from '../../model/collections.ts';
import { writeAtomically } from '../../platform/writing.ts';
import type { OwnedFile } from './files.ts';
import type { Revision } from './revision.ts';
import type { SavedRows } from './rows.ts';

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
  /** As in its `Source`. */
  birth?: string;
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

/** What a restore cannot do without is required. Any other field that is absent or damaged gets a default. */
const manifestSchema = lazy(() => {
  const text = z.string().check(z.minLength(1));
  const number = z.number();
  const lenient = <T>(read: (value: unknown) => T) => z.pipe(z.optional(z.unknown()), z.transform(read));
  const [texts, fields] = [lenient(asTexts), lenient(asObject)];
  const [maybeText, maybeNumber] = [lenient(asText), lenient(asNumber)];
  const size = lenient((value) => asNumber(value) ?? 0);
  const label = lenient((value) => asText(value) ?? null);

  const kind = z.enum(['file', 'symlink', 'directory']);
  const update = z.object({
    database: text,
    table: text,
    where: fields,
    before: fields,
    after: fields,
    added: z.optional(z.object({ table: text, row: fields })),
  });
  const revision = z.object({
    made: z.array(z.object({ path: text, kind: z.enum(MADE_KINDS), mode: number, hash: maybeText, target: maybeText })),
    updates: z.array(update),
    staleMarks: texts,
    lastUsed: number,
  });
  return z.object({
    batch: text,
    reason: z.enum(REASONS),
    created: number,
    order: maybeNumber,
    notBefore: maybeNumber,
    days: maybeNumber,
    agent: text,
    handler: text,
    store: text,
    session: text,
    birth: maybeText,
    title: label,
    cwd: label,
    bytes: size,
    needs: texts,
    files: z.array(z.object({ path: text, kind, mode: number, size, target: maybeText, modified: z.optional(number) })),
    rows: z.array(
      z.object({ database: text, tables: texts, borrowed: texts, expendable: lenient((value) => value === true) }),
    ),
    lines: z.pipe(lenient(asObjects), z.array(z.object({ path: text, lines: texts }))),
    revision: z.optional(revision),
  });
});

export function readManifest(entryDir: string): Manifest {
  const fields = parseObject(readText(manifestPath(entryDir)));
  const format = asNumber(fields.format);
  if (format === undefined) throw new Error('its manifest is damaged');
  if (format > FORMAT) throw new Error(`it has format ${format}, from a newer agentps: upgrade to use it`);
  const { data, error } = manifestSchema().safeParse(fields);
  if (!data) throw new Error(`its manifest is damaged at ${error.issues[0]?.path.join('.')}`);
  return { ...data, order: data.order ?? data.created };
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
