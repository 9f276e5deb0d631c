import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { common, insert, withSqlite } from '../stores.ts';

const REGISTRY = '.local/share/crush/projects.json';

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS sessions (
    id TEXT PRIMARY KEY, parent_session_id TEXT, title TEXT NOT NULL, message_count INTEGER NOT NULL DEFAULT 0,
    prompt_tokens INTEGER, completion_tokens INTEGER, cost REAL, updated_at INTEGER, created_at INTEGER);
  CREATE TABLE IF NOT EXISTS messages (
    id TEXT PRIMARY KEY, session_id TEXT REFERENCES sessions (id) ON DELETE CASCADE, role TEXT, parts TEXT,
    model TEXT, created_at INTEGER, updated_at INTEGER, is_summary_message INTEGER DEFAULT 0);
  CREATE TRIGGER IF NOT EXISTS count_message AFTER INSERT ON messages BEGIN
    UPDATE sessions SET message_count = message_count + 1, updated_at = unixepoch() WHERE id = new.session_id;
  END;`;

/** Enters a project in the registry, and returns the path of its database. */
export function register(machine, project, dataDir = `${project}/.crush`) {
  const { projects } = existsSync(machine.path(REGISTRY)) ? JSON.parse(machine.read(REGISTRY)) : { projects: [] };
  const entry = { path: machine.path(project), data_dir: machine.path(dataDir) };
  machine.write(REGISTRY, JSON.stringify({ projects: [entry, ...projects.filter(({ path }) => path !== entry.path)] }));
  return `${entry.data_dir}/crush.db`;
}

/** `row` adds to the session's row. Crush records a cost, and no tokens. */
export function session(machine, options = {}) {
  const { id = randomUUID(), cwd, at, prompt, reply, row, dataDir = `${cwd}/.crush` } = common(machine, options);
  const path = register(machine, cwd, machine.mkdir(dataDir));
  const times = { created_at: Math.floor(at / 1000), updated_at: Math.floor(at / 1000) };
  const part = (type, data) => ({ type, data });
  const tool = (name, input) => [
    ['assistant', part('tool_call', { id: name, name, input: JSON.stringify(input), finished: true })],
    ['tool', part('tool_result', { tool_call_id: name, name, content: 'done', is_error: false })],
  ];
  const messages = [
    ['user', part('text', { text: prompt })],
    ...tool('bash', { command: 'make check' }),
    ...tool('write', { file_path: 'notes.md', content: 'Notes' }),
    ['assistant', part('text', { text: reply }), part('finish', { reason: 'end_turn' })],
  ];

  withSqlite(path, (database) => {
    database.exec(SCHEMA);
    const gauges = { prompt_tokens: 700, completion_tokens: 30, cost: 0.25 };
    insert(database, 'sessions', { id, title: 'New Session', ...gauges, ...times, ...row });
    for (const [role, ...parts] of messages) {
      const fields = { role, parts: JSON.stringify(parts), model: role === 'assistant' ? 'gpt-5' : '' };
      insert(database, 'messages', { id: randomUUID(), session_id: id, ...fields, ...times });
    }
    database.prepare('UPDATE sessions SET updated_at = ? WHERE id = ?').run(times.updated_at, id);
  });
  return { id, cwd, path };
}
