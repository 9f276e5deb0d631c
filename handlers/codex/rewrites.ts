// Forks and Codex's own databases hold byte offsets into a paginated rollout, so no byte of one may shift.
import {
  type AgentContext,
  asNumber,
  asObject,
  asText,
  columnsOf,
  editField,
  Failure,
  type Fields,
  type FileChange,
  findRecord,
  isAtLeast,
  isObject,
  type LineFile,
  type MoveOptions,
  query,
  type RecordEdit,
  type Rewrite,
  type RowChange,
  type Session,
  type Store,
  type Summary,
  withLines,
} from '../../src/kit/index.ts';
import { lineage } from './lineage.ts';
import { metaOf } from './records.ts';
import { type CodexSource, databaseOf, rolloutIdOf } from './store.ts';

/** The oldest version that was seen to resume and to fork a packed rollout. */
const FIRST_TO_UNPACK = [0, 177, 0];
const SETTINGS = 'thread_settings_applied';
const PROJECTION = 'thread_history_projection_state';

const unpacked = (path: string): string => path.replace(/\.zst$/, '');

function lastRecord(file: LineFile): Fields | undefined {
  for (const line of file.tail(Infinity)) return line.record();
  return undefined;
}

function settingsIn(record: Fields | undefined): Fields | undefined {
  const { type, thread_settings } = asObject(record?.payload);
  return type === SETTINGS && isObject(thread_settings) ? thread_settings : undefined;
}

/** The directory that a thread has been given since its last turn, if any. */
export function directorySince({ path }: CodexSource): Summary {
  const cwd = asText(settingsIn(withLines(path, lastRecord))?.cwd);
  return cwd ? { cwd } : {};
}

export function move(session: Session<CodexSource>, options: MoveOptions, store: Store): Rewrite {
  const state = databaseOf(store, 'state');
  const threads = [session, ...session.subagents].filter(({ cwd }) => cwd && options.relocate(cwd) !== cwd);
  const moves = threads.map(({ id, source, cwd: old }) => {
    const cwd = options.relocate(old ?? '');
    const rows: RowChange[] =
      state && columnsOf(state, 'threads').includes('cwd')
        ? [{ database: state, table: 'threads', where: { id }, set: { cwd } }]
        : [];
    const isPaginated = withLines(source.path, metaOf)?.history_mode === 'paginated';
    const change = isPaginated ? { append: [newSettings(source, cwd, options, store)] } : { edit: relocating(options) };
    const file: FileChange = { path: source.path, to: unpacked(source.path), ...change };
    return { file, rows: [...rows, ...projectionOf(source, store)] };
  });
  return { files: moves.map(({ file }) => file), rows: moves.flatMap(({ rows }) => rows) };
}

/** The record that Codex itself adds when it resumes a thread in another directory. */
function newSettings(source: CodexSource, cwd: string, { relocate }: MoveOptions, store: Store): Fields {
  const { timestamp, ordinal } = withLines(source.path, lastRecord) ?? {};
  const last = asNumber(ordinal);
  if (last === undefined) throw new Failure('ends in a broken line: resume it in the new directory instead');
  for (const { path, end = Infinity } of lineage(source, store).toReversed()) {
    const settings = withLines(path, (file) => findRecord(linesBefore(file, end), `"${SETTINGS}"`, settingsIn));
    if (!settings) continue;
    // The sandbox's writable roots are among them.
    const moved = JSON.parse(JSON.stringify(settings), (_, value) =>
      typeof value === 'string' ? relocate(value) : value,
    );
    const payload = { type: SETTINGS, thread_id: source.id, thread_settings: { ...moved, cwd } };
    return { timestamp, ordinal: last + 1, type: 'event_msg', payload };
  }
  throw new Failure(
    'cannot be moved without shifting the offsets that Codex keeps: resume it in the new directory instead',
  );
}

function* linesBefore(file: LineFile, end: number): ReturnType<LineFile['tail']> {
  for (const line of file.tail(Infinity)) if (line.offset < end) yield line;
}

/** Nothing points into an older rollout, whose forks are copies. */
function relocating({ relocate }: MoveOptions): RecordEdit {
  const { concerns, apply } = editField('cwd', relocate);
  return {
    concerns,
    apply(record, replace) {
      const isContext = record.type === 'session_meta' || record.type === 'turn_context';
      apply(isContext ? asObject(record.payload) : (settingsIn(record) ?? {}), replace);
    },
  };
}

/** How far Codex has read the rollout, set to what it is: once Codex has read the added record, that has to stay. */
function projectionOf({ path }: CodexSource, store: Store): RowChange[] {
  const database = databaseOf(store, 'thread_history');
  if (!database || !columnsOf(database, PROJECTION).includes('next_rollout_byte_offset')) return [];
  const where = { thread_id: rolloutIdOf(path) ?? '' };
  const sql = `SELECT next_rollout_byte_offset AS position FROM ${PROJECTION} WHERE thread_id = ?`;
  return query(database, sql, where.thread_id).map(({ position }) => ({
    database,
    table: PROJECTION,
    where,
    set: { next_rollout_byte_offset: asNumber(position) ?? null },
  }));
}

export async function compact(session: Session<CodexSource>, { installedVersion }: AgentContext): Promise<Rewrite> {
  const plain = [session, ...session.subagents]
    .flatMap(({ source }) => source.files)
    .filter((path) => path === unpacked(path));
  if (plain.length > 0 && !isAtLeast(await installedVersion(), FIRST_TO_UNPACK)) {
    throw new Failure(`can only be compressed, which needs codex ${FIRST_TO_UNPACK.join('.')} or later on PATH`);
  }
  return { files: plain.map((path) => ({ path, to: `${path}.zst`, compress: true })) };
}
