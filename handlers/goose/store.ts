// Finds Goose's database, the sessions in it, and what each has spent. Older schemas lack many columns.
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Fields, Source, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asNumber, asText, asTime, SECOND } from '../../src/kit/index.ts';

const PLACEHOLDER_NAME = /^(CLI Session|New Chat|New session( \d+)?)$/i;
/** Goose's own list leaves these out. `--no-session` makes a hidden one. */
const UNLISTED: readonly unknown[] = ['hidden', 'sub_agent'];
const ORIGINS = new Map<unknown, kit.Origin>([
  ['scheduled', 'background'],
  ['gateway', 'background'],
  ['terminal', 'terminal'],
]);

export function locate(env: kit.Environment): string {
  const [root, shared] = [env('GOOSE_PATH_ROOT'), env('XDG_DATA_HOME')];
  if (root) return `${root}/data`;
  const usual = `${shared ?? `${env('HOME')}/.local/share`}/goose`;
  const onMac = `${env('HOME')}/Library/Application Support/Block/goose`;
  return !shared && existsSync(`${onMac}/sessions`) && !existsSync(usual) ? onMac : usual;
}

export function pointAt(dir: string): kit.Variables {
  if (basename(dir) === 'data') return { GOOSE_PATH_ROOT: dirname(dir) };
  if (basename(dir) === 'goose') return { XDG_DATA_HOME: dirname(dir), GOOSE_PATH_ROOT: null };
  throw new kit.Failure(`goose cannot be pointed at ${dir}: its store has to be a folder named "goose" or "data"`);
}

export const databaseOf = ({ dir }: Store): string => `${dir}/sessions/sessions.db`;

/** SQLite's own dates are in UTC, and do not say so. */
export const dateOf = (text: unknown): number | undefined =>
  asTime(asText(text)?.replace(/^(\S+) ([\d:.]+)$/, '$1T$2Z'));

/** Goose counts in seconds. A session that was imported can have milliseconds. */
export function timeOf(value: unknown): number | undefined {
  const count = asNumber(value) ?? 0;
  return asTime(count < 1e11 ? count * SECOND : count);
}

/** The latest that something recorded at this second can have happened. */
export const endOf = (time: number | undefined): number => (time ?? 0) + SECOND - 1;

const COLUMNS = kit.wordsOf(`id name description user_set_name session_type working_dir created_at updated_at
  total_tokens accumulated_total_tokens model_config_json archived_at parent_session_id`);
/** Ids only go up, and a compaction gives every message a new one. */
const LAST_MESSAGE = 'SELECT max(id) FROM messages WHERE session_id = sessions.id';

export function sessions({ path }: kit.SessionDatabase): kit.SessionRow[] {
  // It has no table while Goose is making it. With other tables than these, it is not to be taken for empty.
  if (kit.query(path, 'SELECT 1 FROM sqlite_schema LIMIT 1').length === 0) return [];
  const columns = kit.selectList(path, 'sessions', COLUMNS);
  const rows = kit.query(path, `SELECT ${columns}, (${LAST_MESSAGE}) AS last_message FROM sessions`);
  const created = new Map(rows.map((row) => [row.id, dateOf(row.created_at) ?? 0]));
  return rows.map((row) => {
    const { model_name, context_limit } = kit.parseObject(row.model_config_json);
    const name = asText(row.name) ?? asText(row.description);
    // Goose's own delete leaves sub-agents behind, and their parent's id may be a later session's by now.
    const hasParent = (created.get(row.parent_session_id) ?? Infinity) <= (created.get(row.id) ?? 0);
    const parent = hasParent && row.session_type === 'sub_agent' ? asText(row.parent_session_id) : undefined;
    const isArchived = !parent && (row.archived_at || UNLISTED.includes(row.session_type));
    return {
      id: asText(row.id) ?? '',
      birth: String(created.get(row.id)),
      modified: endOf(dateOf(row.updated_at)),
      stamp: [row.created_at, row.updated_at, row.last_message, row.accumulated_total_tokens].join(' '),
      known: {
        cwd: asText(row.working_dir),
        title: row.user_set_name || !PLACEHOLDER_NAME.test(name ?? '') ? name : undefined,
        model: asText(model_name),
        origin: ORIGINS.get(row.session_type),
        contextTokens: asCount(row.total_tokens) || undefined,
        contextWindow: asCount(context_limit) || undefined,
        parent,
        hidden: isArchived ? 'archived' : row.last_message === null ? 'empty' : undefined,
      },
    };
  });
}

export const sessionRow = ({ id, path }: kit.SessionAddress): Fields =>
  kit.query(path, 'SELECT * FROM sessions WHERE id = ?', id)[0] ?? {};

/** Before its database, Goose kept a file for each session. It reads them in once, and leaves them there. */
export const oldFileOf = ({ id, path }: Source): string => `${dirname(path)}/${id}.jsonl`;

export function lookalikes(store: Store): kit.Lookalike[] {
  const path = databaseOf(store);
  const why = 'is from before Goose had a database, and is not in that';
  return kit
    .findPaths(store, dirname(path), '{id}.jsonl', { id: /.+/ })
    .filter(({ id }) => !existsSync(path) || !sessionRow({ id, path }).id)
    .map((file) => ({ path: file.path, why }));
}

const FIGURES = ['input_tokens', 'output_tokens', 'cache_read_tokens', 'cache_write_tokens', 'cost'];

/** Goose's ledger has each request. What its running totals have beyond that is from before it kept one. */
export function* usage(source: Source): Generator<kit.Usage> {
  const { id, birth, path } = source;
  const session = sessionRow(source);
  const hasLedger = kit.columnsOf(path, 'usage_ledger').length > 0;
  const rows = hasLedger ? kit.query(path, 'SELECT * FROM usage_ledger WHERE session_id = ? ORDER BY id', id) : [];
  const usageOf = (row: Fields): kit.Usage => ({
    type: 'usage',
    request: `${id} ${birth} ${row.id}`,
    time: timeOf(row.created_timestamp),
    model: asText(row.model) ?? source.known?.model,
    provider: asText(session.provider_name),
    tokens: kit.tokensFromTotalInput(
      row.input_tokens,
      asCount(row.output_tokens),
      row.cache_read_tokens,
      row.cache_write_tokens,
    ),
    costUsd: asNumber(row.cost) || undefined,
  });
  const restOf = (figure: string): number =>
    Math.max(
      0,
      rows.reduce((rest, row) => rest - (asNumber(row[figure]) ?? 0), asNumber(session[`accumulated_${figure}`]) ?? 0),
    );
  const rest = Object.fromEntries(FIGURES.map((figure) => [figure, restOf(figure)]));
  if (rest.input_tokens || rest.output_tokens) {
    const until = rows[0]?.created_timestamp ?? Number.MAX_SAFE_INTEGER;
    const sql = `SELECT count(*) AS replies, max(created_timestamp) AS last FROM messages
      WHERE session_id = ? AND role = 'assistant' AND created_timestamp < ?`;
    const { replies, last } = kit.query(path, sql, id, until)[0] ?? {};
    yield { ...usageOf({ ...rest, id: 'earlier', created_timestamp: last }), requests: asCount(replies) || 1 };
  }
  yield* rows.map(usageOf);
}
