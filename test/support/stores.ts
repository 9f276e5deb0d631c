// Made-up sessions in each agent's format. Every writer takes the machine and what differs from a plain session,
// and returns `{ id, cwd, path }`. The cwd is created unless `gone` is set. Paths are relative to the home.
import { randomBytes, randomUUID } from 'node:crypto';
import { appendFileSync, utimesSync } from 'node:fs';
import { basename } from 'node:path';
import Sqlite from 'better-sqlite3';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
export const append = (path, records) => appendFileSync(path, jsonLines(records));
const iso = (time) => new Date(time).toISOString();
const hex = (length) => randomBytes(length).toString('hex').slice(0, length);

export function uuid7(time = Date.now()) {
  const stamp = Math.floor(time).toString(16).padStart(12, '0');
  return `${stamp.slice(0, 8)}-${stamp.slice(8)}-7${randomUUID().slice(15)}`;
}

let latest = 0;

/** Later each time, so that sessions made within one millisecond are still listed newest first. */
function anHourAgo() {
  latest = Math.max(latest + 1, Date.now() - HOUR);
  return latest;
}

export function common(
  machine,
  { cwd = 'src/app', gone = false, at = anHourAgo(), prompt = 'Fix the build', ...rest },
) {
  // Beside a folder that exists, a missing one is known to be gone and cannot be an absent drive.
  machine.mkdir(gone ? `${cwd}/../neighbour` : cwd);
  return { reply: 'It builds now.', records: [], ...rest, cwd: machine.path(cwd), at, prompt };
}

export function writeDated(machine, path, records, at) {
  const written = machine.write(path, jsonLines(records));
  utimesSync(written, new Date(at), new Date(at));
  return written;
}

/** Claude's records for one session. Each builder takes fields to add or replace. */
export function claudeRecords({ id, cwd, at = Date.now(), branch = 'main' }) {
  const line = (type, fields) => {
    const about = { uuid: randomUUID(), timestamp: iso(at), cwd, sessionId: id, version: '2.1.358', gitBranch: branch };
    return { parentUuid: null, isSidechain: false, type, entrypoint: 'cli', ...about, ...fields };
  };
  const usage = { input_tokens: 10, output_tokens: 20, cache_read_input_tokens: 300, cache_creation_input_tokens: 40 };
  const assistant = (content, { model = 'claude-sonnet-4-5', message, ...fields } = {}) =>
    line('assistant', {
      message: { id: `msg_${hex(24)}`, role: 'assistant', model, content, usage, ...message },
      ...fields,
    });
  const user = (content, fields) => line('user', { message: { role: 'user', content }, ...fields });
  return {
    line,
    user,
    assistant,
    reply: (text, fields) => assistant([{ type: 'text', text }], fields),
    tool: (name, input, fields) => assistant([{ type: 'tool_use', id: `toolu_${hex(12)}`, name, input }], fields),
    result: (content, block) => user([{ tool_use_id: 'toolu_1', type: 'tool_result', content, ...block }]),
  };
}

/** `records` follow the first turn. They may be a function of the builders above. */
export function claudeSession(machine, options = {}) {
  const {
    id = randomUUID(),
    store = '.claude',
    cwd,
    at,
    prompt,
    reply,
    records,
    title,
    mode,
    model,
    branch,
  } = common(machine, options);
  const make = claudeRecords({ id, cwd, at, branch });
  const lines = [
    make.user(prompt, { promptSource: 'typed', permissionMode: mode }),
    make.reply(reply, { model }),
    ...(title ? [{ type: 'ai-title', aiTitle: title, sessionId: id }] : []),
    ...(typeof records === 'function' ? records(make) : records),
  ];
  return {
    id,
    cwd,
    path: writeDated(machine, `${store}/projects/${cwd.replace(/[^a-zA-Z0-9]/g, '-')}/${id}.jsonl`, lines, at),
  };
}

export function codexRecords({ at = Date.now() } = {}) {
  const line = (type, payload) => ({ timestamp: iso(at), type, payload });
  const event = (type, fields) => line('event_msg', { type, ...fields });
  const item = (type, fields) => event('item_completed', { item: { type, id: hex(12), ...fields } });
  const usage = { input_tokens: 1100, cached_input_tokens: 1000, output_tokens: 50, reasoning_output_tokens: 5 };
  return {
    line,
    event,
    item,
    user: (text) => item('UserMessage', { content: [{ type: 'text', text }] }),
    reply: (text) => item('AgentMessage', { content: [{ type: 'Text', text }] }),
    usage: (fields) => line('token_usage_record', { response_id: `resp_${hex(24)}`, usage, ...fields }),
  };
}

/** `meta` and `context` add to `session_meta` and `turn_context`. `rollout` names a rewind's further file. */
export function codexSession(machine, options = {}) {
  const {
    store = '.codex',
    cwd,
    at,
    prompt,
    reply,
    records,
    meta,
    context,
    archived,
    rollout,
    id = uuid7(at),
  } = common(machine, options);
  const make = codexRecords({ at });
  const permissions = { approval_policy: 'on-request', sandbox_policy: { type: 'workspace-write' } };
  const lines = [
    make.line('session_meta', {
      id,
      cwd,
      cli_version: '0.177.3',
      source: 'cli',
      history_mode: 'paginated',
      git: { branch: 'main' },
      ...meta,
    }),
    make.event('task_started', { turn_id: 'turn-1' }),
    make.line('turn_context', { cwd, model: 'gpt-5', ...permissions, ...context }),
    make.user(prompt),
    make.reply(reply),
    make.usage(),
    make.event('task_complete', { turn_id: 'turn-1' }),
    ...(typeof records === 'function' ? records(make) : records),
  ];
  const folder = archived ? 'archived_sessions' : `sessions/${iso(at).slice(0, 10).replaceAll('-', '/')}`;
  const name = `rollout-${iso(at).slice(0, 19).replaceAll(':', '-')}-${id}${rollout ? `_${rollout}` : ''}.jsonl`;
  return { id, cwd, path: writeDated(machine, `${store}/${folder}/${name}`, lines, at) };
}

export function geminiRecords({ at = Date.now() } = {}) {
  const message = (type, content, fields) => ({ id: randomUUID(), timestamp: iso(at), type, content, ...fields });
  const tokens = { input: 500, output: 30, cached: 400, thoughts: 7, tool: 0 };
  return {
    user: (text, fields) => message('user', [{ text }], fields),
    reply: (text, fields) => message('gemini', text, { model: 'gemini-2.5-pro', tokens, ...fields }),
  };
}

/** With `prompt: null`, the file that Gemini makes as it starts. */
export function geminiSession(machine, options = {}) {
  const { id = randomUUID(), store = '.gemini', cwd, at, prompt, reply, records } = common(machine, options);
  const make = geminiRecords({ at });
  const project = `${store}/tmp/${basename(cwd)
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '-')}`;
  machine.write(`${project}/.project_root`, cwd);
  const lines = [
    { sessionId: id, startTime: iso(at), lastUpdated: iso(at), kind: 'main' },
    make.user('<session_context>Made-up boilerplate</session_context>'),
    ...(prompt === null ? [] : [make.user(prompt), make.reply(reply)]),
    ...(typeof records === 'function' ? records(make) : records),
  ];
  const name = `session-${iso(at).slice(0, 16).replace(':', '-')}-${id.slice(0, 8)}.jsonl`;
  return { id, cwd, path: writeDated(machine, `${project}/chats/${name}`, lines, at) };
}

const sessionTable = (name, more) => `CREATE TABLE IF NOT EXISTS ${name} (
  id TEXT PRIMARY KEY, project_id TEXT NOT NULL REFERENCES project (id) ON DELETE CASCADE, parent_id TEXT,
  directory TEXT NOT NULL, title TEXT, version TEXT, share_url TEXT, agent TEXT, model TEXT,
  tokens_input INTEGER DEFAULT 0, tokens_output INTEGER DEFAULT 0, tokens_reasoning INTEGER DEFAULT 0,
  tokens_cache_read INTEGER DEFAULT 0, tokens_cache_write INTEGER DEFAULT 0,
  time_created INTEGER, time_updated INTEGER, time_archived INTEGER ${more});`;
const ROW = 'time_created INTEGER, time_updated INTEGER, data TEXT NOT NULL';
const OPENCODE_1 = `
  PRAGMA journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS project (id TEXT PRIMARY KEY, worktree TEXT);
  CREATE TABLE IF NOT EXISTS credential (id TEXT PRIMARY KEY, value TEXT);
  ${sessionTable('session', '')}
  CREATE TABLE IF NOT EXISTS message (id TEXT PRIMARY KEY, session_id TEXT REFERENCES session (id) ON DELETE CASCADE, ${ROW});
  CREATE TABLE IF NOT EXISTS part (
    id TEXT PRIMARY KEY, message_id TEXT REFERENCES message (id) ON DELETE CASCADE, session_id TEXT, ${ROW});
  CREATE TABLE IF NOT EXISTS event_sequence (aggregate_id TEXT PRIMARY KEY, seq INTEGER);
  CREATE TABLE IF NOT EXISTS event (
    id TEXT PRIMARY KEY, aggregate_id TEXT REFERENCES event_sequence (aggregate_id) ON DELETE CASCADE, data TEXT);
  INSERT OR IGNORE INTO project VALUES ('global', '/');
  INSERT OR IGNORE INTO credential VALUES ('provider', 'made-up-credential');`;
const OPENCODE_2 = `${OPENCODE_1}
  ${sessionTable('session_v2', ', fork_session_id TEXT, time_suspended INTEGER, time_idle INTEGER')}
  CREATE TABLE IF NOT EXISTS session_message (
    id TEXT PRIMARY KEY, session_id TEXT REFERENCES session_v2 (id) ON DELETE CASCADE, type TEXT, seq INTEGER, ${ROW});
  CREATE TABLE IF NOT EXISTS kv (key TEXT PRIMARY KEY, value TEXT);
  INSERT OR IGNORE INTO kv VALUES ('migration.v1-v2', '{"phase":"completed"}');`;

export function withSqlite(path, work) {
  const database = new Sqlite(path);
  try {
    database.pragma('synchronous = OFF');
    return work(database);
  } finally {
    database.close();
  }
}

export function insert(database, table, row) {
  const columns = Object.keys(row);
  const sql = `INSERT INTO ${table} (${columns}) VALUES (${columns.map((column) => `@${column}`)})`;
  database.prepare(sql).run(row);
}

/** `row` adds to the session's row, `assistant` to its reply, and `parts` follow the reply's text. */
export function opencodeSession(machine, options = {}) {
  const { id = `ses_${hex(26)}`, store = '.local/share/opencode', generation = 1, ...rest } = common(machine, options);
  const { cwd, at, prompt, reply, row, assistant, parts = [], title = `New session - ${iso(at)}` } = rest;
  const path = `${machine.mkdir(store)}/opencode.db`;
  const times = { time_created: at, time_updated: at };
  const tokens = { input: 100, output: 20, reasoning: 3, cache: { read: 1000, write: 0 } };
  const answer = { time: { created: at, completed: at }, finish: 'stop', tokens, ...assistant };
  const content = [{ type: 'text', text: reply }, ...parts];

  withSqlite(path, (database) => {
    database.exec(generation === 1 ? OPENCODE_1 : OPENCODE_2);
    const add = (table, fields, data) =>
      insert(database, table, { session_id: id, ...times, ...fields, data: JSON.stringify(data) });
    const version = generation === 1 ? '1.19.5' : '2.2.5';
    const session = { id, project_id: 'global', directory: cwd, title, version, ...times, ...row };
    insert(database, generation === 1 ? 'session' : 'session_v2', session);
    insert(database, 'event_sequence', { aggregate_id: id, seq: 1 });
    if (generation === 2) {
      add('session_message', { id: `msg_1${id}`, type: 'user', seq: 1 }, { time: { created: at }, text: prompt });
      add(
        'session_message',
        { id: `msg_2${id}`, type: 'assistant', seq: 2 },
        { model: { id: 'gpt-5' }, content, ...answer },
      );
      return;
    }
    insert(database, 'event', { id: `evt_${id}`, aggregate_id: id, data: JSON.stringify({ prompt }) });
    add('message', { id: `msg_1${id}` }, { role: 'user', time: { created: at } });
    add('part', { id: `prt_${id}`, message_id: `msg_1${id}` }, { type: 'text', text: prompt });
    add('message', { id: `msg_2${id}` }, { role: 'assistant', modelID: 'gpt-5', ...answer });
    for (const [n, part] of content.entries()) add('part', { id: `prt_${n}${id}`, message_id: `msg_2${id}` }, part);
  });
  return { id, cwd, path };
}
