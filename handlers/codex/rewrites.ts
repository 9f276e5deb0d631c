// Describes how a thread is moved to another directory, and how it is made smaller.
// Forks and Codex's own databases hold byte offsets into a paginated rollout, so no byte of one may shift.
import type { Fields, Line, LineFile, MoveOptions, Rewrite, RowChange, Session, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asNumber, asObject, isObject } from '../../src/kit/index.ts';
import { metaOf } from './records.ts';
import { type CodexSource, databasesOf, lineage, rolloutIdOf } from './store.ts';

/** The oldest version that was seen to resume and to fork a packed rollout. */
const FIRST_TO_UNPACK = [0, 177, 0];
const SETTINGS = 'thread_settings_applied';
const PROJECTION = 'thread_history_projection_state';

type Relocate = MoveOptions['relocate'];

const unpacked = (path: string): string => path.replace(/\.zst$/, '');

function finalRecord(file: LineFile): Fields | undefined {
  for (const line of file.tail(Infinity)) return line.record();
  return undefined;
}

function settingsIn(record: Fields): Fields | undefined {
  const { type, thread_settings } = asObject(record.payload);
  return type === SETTINGS && isObject(thread_settings) ? thread_settings : undefined;
}

const contextIn = ({ type, payload }: Fields): Fields | undefined =>
  type === 'turn_context' ? asObject(payload) : undefined;

export function move(session: Session<CodexSource>, { relocate }: MoveOptions, store: Store): Rewrite {
  const threads = kit.family(session).filter(({ cwd }) => cwd && relocate(cwd) !== cwd);
  const files = threads.map((thread) => {
    const { path } = thread.source;
    const meta = kit.withLines(path, metaOf);
    if (!meta?.cwd) throw new kit.Failure('is from an early Codex, which has its directory only in the conversation');
    const isPaginated = meta.history_mode === 'paginated';
    const change = isPaginated ? { append: newContext(thread, relocate, store) } : { edit: relocating(relocate) };
    return { path, to: unpacked(path), ...change };
  });
  const rows = threads.flatMap(({ id, source, cwd }) => [
    ...indexRow(id, relocate(cwd ?? ''), store),
    ...projectionOf(source, store),
  ]);
  return { files, rows };
}

/** The picker goes by this. */
function indexRow(id: string, cwd: string, store: Store): RowChange[] {
  const database = databasesOf(store).get('state');
  if (!database || !kit.columnsOf(database, 'threads').includes('cwd')) return [];
  return [{ database, table: 'threads', where: { id }, set: { cwd } }];
}

/** The last turn's context, which `exec resume --last` goes by, and the settings that a resume restores, once more. */
function newContext({ source, lastUsed }: Session<CodexSource>, relocate: Relocate, store: Store): Fields[] {
  const history = lineage(source, store).toReversed();
  const context = latestInHistory(history, '"turn_context"', contextIn);
  const settings = latestInHistory(history, `"${SETTINGS}"`, settingsIn);
  const ordinal = asNumber(kit.withLines(source.path, finalRecord)?.ordinal);
  if (ordinal === undefined || !context) {
    throw new kit.Failure('cannot be moved without shifting the offsets that Codex keeps: resume it with --in instead');
  }
  // The sandbox's writable roots are among the paths.
  const moved = (fields: Fields): unknown =>
    JSON.parse(JSON.stringify(fields), (_, value) => (typeof value === 'string' ? relocate(value) : value));
  const timestamp = new Date(lastUsed).toISOString();
  const turn = { timestamp, ordinal: ordinal + 1, type: 'turn_context', payload: moved(context) };
  if (!settings) return [turn];
  const payload = { type: SETTINGS, thread_id: source.id, thread_settings: moved(settings) };
  return [turn, { timestamp, ordinal: ordinal + 2, type: 'event_msg', payload }];
}

function latestInHistory(
  history: readonly kit.Transcript[],
  needle: string,
  pick: (record: Fields) => Fields | undefined,
): Fields | undefined {
  for (const { path, end = Infinity } of history) {
    const found = kit.withLines(path, (file) => kit.findRecord(linesBefore(file, end), needle, pick));
    if (found) return found;
  }
  return undefined;
}

function* linesBefore(file: LineFile, end: number): Generator<Line> {
  for (const line of file.tail(Infinity)) if (line.offset < end) yield line;
}

/** Nothing points into an older rollout, whose forks are copies. */
function relocating(relocate: Relocate): kit.RecordEdit {
  const { concerns, apply } = kit.editField('cwd', relocate);
  return {
    concerns,
    apply(record, replace) {
      const isContext = record.type === 'session_meta' || record.type === 'turn_context';
      apply(isContext ? asObject(record.payload) : (settingsIn(record) ?? {}), replace);
    },
  };
}

/** How far Codex has read the rollout, set to what it is: once Codex has read the added records, they have to stay. */
function projectionOf({ path }: CodexSource, store: Store): RowChange[] {
  const database = databasesOf(store).get('thread_history');
  if (!database || !kit.columnsOf(database, PROJECTION).includes('next_rollout_byte_offset')) return [];
  const where = { thread_id: rolloutIdOf(path) ?? '' };
  const sql = `SELECT next_rollout_byte_offset AS position FROM ${PROJECTION} WHERE thread_id = ?`;
  return kit.query(database, sql, where.thread_id).map(({ position }) => ({
    database,
    table: PROJECTION,
    where,
    set: { next_rollout_byte_offset: asNumber(position) ?? null },
  }));
}

export async function compact(session: Session<CodexSource>, { installedVersion }: kit.AgentContext): Promise<Rewrite> {
  const plain = kit
    .family(session)
    .flatMap(({ source }) => source.files)
    .filter((path) => path === unpacked(path));
  if (plain.length > 0 && !kit.isAtLeast(await installedVersion(), FIRST_TO_UNPACK)) {
    throw new kit.Failure(`can only be compressed, which needs codex ${FIRST_TO_UNPACK.join('.')} or later on PATH`);
  }
  return { files: plain.map((path) => ({ path, to: `${path}.zst`, compress: true })) };
}
