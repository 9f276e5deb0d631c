import { randomUUID } from 'node:crypto';
import { common, insert, withSqlite } from '../stores.ts';

export const typed = (text, mode = 'act') => ({
  role: 'user',
  content: [{ type: 'text', text: `<user_input mode="${mode}">${text}</user_input>` }],
});

/** `manifest` adds to its manifest and its row, and `more` to its messages. */
export function session(machine, options = {}) {
  const { cwd, at, prompt, reply, manifest, more = [], ...rest } = common(machine, options);
  const { id = `${at}_${randomUUID().slice(0, 5)}` } = rest;
  const assistant = (block, fields) => ({ role: 'assistant', content: [block], ...fields });
  const tool = (name, input) => [
    assistant({ type: 'tool_use', id: name, name, input }),
    {
      role: 'user',
      content: [{ type: 'tool_result', tool_use_id: name, content: [{ result: 'done', success: true }] }],
    },
  ];
  const spent = {
    modelInfo: { id: 'gpt-5', provider: 'openai' },
    metrics: { inputTokens: 700, outputTokens: 30, cacheReadTokens: 200 },
  };
  const messages = [
    typed(prompt),
    ...tool('run_commands', { commands: ['make check'] }),
    ...tool('editor', { path: 'notes.md', new_text: 'Notes' }),
    assistant({ type: 'text', text: reply }, spent),
    ...more,
  ].map((message) => ({ id: randomUUID(), ts: at, ...message }));

  const base = `.cline/data/sessions/${id}/${id}`;
  const date = new Date(at).toISOString();
  const fields = { source: 'cli', pid: 1, status: 'completed', interactive: true, started_at: date, cwd, ...manifest };
  const path = machine.write(`${base}.messages.json`, JSON.stringify({ messages }));
  machine.write(`${base}.json`, JSON.stringify(fields));
  withSqlite(`${machine.mkdir('.cline/data/db')}/sessions.db`, (database) => {
    database.exec(`CREATE TABLE IF NOT EXISTS sessions (session_id TEXT PRIMARY KEY, source TEXT, pid INTEGER,
      status TEXT, parent_session_id TEXT, is_subagent INTEGER DEFAULT 0, updated_at TEXT)`);
    const { source, pid, status } = fields;
    insert(database, 'sessions', { session_id: id, source, pid, status, updated_at: date });
  });
  return { id, cwd, path };
}
