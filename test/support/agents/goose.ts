import { common, insert, withSqlite } from '../stores.ts';

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS sessions (
    id TEXT PRIMARY KEY, name TEXT, session_type TEXT, working_dir TEXT, created_at TIMESTAMP, updated_at TIMESTAMP,
    total_tokens INTEGER, accumulated_total_tokens INTEGER, accumulated_input_tokens INTEGER,
    accumulated_output_tokens INTEGER, provider_name TEXT, model_config_json TEXT, goose_mode TEXT DEFAULT 'auto',
    archived_at TIMESTAMP, parent_session_id TEXT);
  CREATE TABLE IF NOT EXISTS messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL REFERENCES sessions (id), role TEXT,
    content_json TEXT, created_timestamp INTEGER, metadata_json TEXT);
  CREATE TABLE IF NOT EXISTS usage_ledger (
    id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT REFERENCES sessions (id) ON DELETE CASCADE,
    created_timestamp INTEGER, model TEXT, input_tokens INTEGER, output_tokens INTEGER, cache_read_tokens INTEGER);`;

export const text = (words) => ({ type: 'text', text: words });

/** Each message is a role, one part, and its metadata if it has any. */
export function addMessages({ id, path }, messages, at = Date.now()) {
  withSqlite(path, (database) => {
    for (const [role, part, metadata] of messages) {
      const json = { content_json: JSON.stringify([part]), metadata_json: JSON.stringify(metadata ?? {}) };
      insert(database, 'messages', { session_id: id, role, ...json, created_timestamp: Math.floor(at / 1000) });
    }
  });
}

/** `row` adds to the session's row. With `isEmpty`, it has had no prompt. */
export function session(machine, options = {}) {
  const { cwd, at, prompt, reply, row, isEmpty } = common(machine, options);
  let { id } = options;
  const path = `${machine.mkdir('.local/share/goose/sessions')}/sessions.db`;
  const date = new Date(at).toISOString().slice(0, 19).replace('T', ' ');
  const tool = (name, input) => [
    ['assistant', { type: 'toolRequest', id: name, toolCall: { value: { name, arguments: input } } }],
    ['user', { type: 'toolResponse', id: name, toolResult: { value: { content: [text('done')] } } }],
  ];
  withSqlite(path, (database) => {
    database.exec(SCHEMA);
    id ??= `20260302_${database.prepare('SELECT count(*) + 1 FROM sessions').pluck().get()}`;
    const about = { name: 'CLI Session', session_type: 'user', model_config_json: '{"model_name":"gpt-5"}' };
    insert(database, 'sessions', { id, working_dir: cwd, created_at: date, updated_at: date, ...about, ...row });
    const spent = { model: 'gpt-5', input_tokens: 700, output_tokens: 30, cache_read_tokens: 200 };
    if (!isEmpty)
      insert(database, 'usage_ledger', { session_id: id, created_timestamp: Math.floor(at / 1000), ...spent });
  });
  const messages = [
    ['user', text(prompt)],
    ['user', text('<turn-context>Monday</turn-context>'), { userVisible: false }],
    ...tool('shell', { command: 'make check' }),
    ...tool('write', { path: 'notes.md', content: 'Notes' }),
    ['assistant', text(reply)],
  ];
  if (!isEmpty) addMessages({ id, path }, messages, at);
  return { id, cwd, path };
}
