import { createHash, randomUUID } from 'node:crypto';
import { utimesSync } from 'node:fs';
import { common, insert, withSqlite, writeDated } from '../stores.ts';

const hash = (algorithm, data) => createHash(algorithm).update(data).digest();
const field = (number, bytes) => Buffer.concat([Buffer.from([number * 8 + 2, bytes.length]), bytes]);
const asked = (prompt) => [{ type: 'text', text: `<user_query>\n${prompt}\n</user_query>` }];

/** A chat of the CLI, which records no tokens. `meta` adds to its database's, and `pending` is an unfinished call. */
export function session(machine, options = {}) {
  const { cwd, at, prompt, reply, meta, pending, id = randomUUID(), store = '.cursor' } = common(machine, options);
  const folder = machine.mkdir(`${store}/chats/${hash('md5', cwd).toString('hex')}/${id}`);
  const content = [
    { type: 'tool-call', toolCallId: 'tool_1', toolName: 'Shell', args: { command: 'make check' } },
    { type: 'tool-call', toolCallId: 'tool_2', toolName: 'Write', args: { path: `${cwd}/notes.md` } },
    { type: 'text', text: reply },
  ];
  const path = `${folder}/store.db`;
  withSqlite(path, (database) => {
    database.pragma('journal_mode = WAL');
    database.exec(
      'CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB); CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT)',
    );
    const add = (data) => {
      insert(database, 'blobs', { id: hash('sha256', data).toString('hex'), data });
      return hash('sha256', data);
    };
    const messages = [
      { role: 'user', content: asked(prompt) },
      { role: 'assistant', content },
      { role: 'tool', content: [{ type: 'tool-result', toolCallId: 'tool_2', toolName: 'Write', result: 'ok' }] },
    ];
    const fields = messages.map((message) => field(1, add(Buffer.from(JSON.stringify(message)))));
    if (pending) fields.push(field(4, Buffer.from(JSON.stringify({ toolName: pending }))));
    const latestRootBlobId = add(Buffer.concat(fields)).toString('hex');
    const about = {
      agentId: id,
      latestRootBlobId,
      name: 'New Agent',
      createdAt: at,
      lastUsedModel: 'composer-2.5',
      ...meta,
    };
    insert(database, 'meta', { key: '0', value: Buffer.from(JSON.stringify(about)).toString('hex') });
  });
  utimesSync(path, new Date(at), new Date(at));
  writeDated(machine, `${folder}/meta.json`, [{ cwd, updatedAtMs: at, hasConversation: true }], at);
  return { id, cwd, path };
}

export function mirror(machine, { id = randomUUID(), prompt = 'Fix the build', ended = true } = {}) {
  const records = [{ role: 'user', message: { content: asked(prompt) } }, ...(ended ? [{ type: 'turn_ended' }] : [])];
  return {
    id,
    path: writeDated(machine, `.cursor/projects/app/agent-transcripts/${id}/${id}.jsonl`, records, Date.now()),
  };
}

/** A chat of the editor. `composer` adds to its row, and `items` are further keys of the global ItemTable. */
export function editorChat(machine, options = {}) {
  const { cwd, at, prompt, reply, composer, items = {}, id = randomUUID() } = common(machine, options);
  const path = `${machine.mkdir('.config/Cursor/User/globalStorage')}/state.vscdb`;
  withSqlite(path, (database) => {
    for (const table of ['ItemTable', 'cursorDiskKV'])
      database.exec(`CREATE TABLE IF NOT EXISTS ${table} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)`);
    const put = (table, key, value) => insert(database, table, { key, value: JSON.stringify(value) });
    const bubbles = [prompt, reply].map((text, index) => ({ bubbleId: randomUUID(), type: index + 1, text }));
    for (const bubble of bubbles) put('cursorDiskKV', `bubbleId:${id}:${bubble.bubbleId}`, bubble);
    put('cursorDiskKV', `composerData:${id}`, {
      lastUpdatedAt: at,
      workspaceIdentifier: { uri: { scheme: 'file', fsPath: cwd } },
      fullConversationHeadersOnly: bubbles.map(({ bubbleId, type }) => ({ bubbleId, type })),
      ...composer,
    });
    for (const [key, value] of Object.entries(items)) put('ItemTable', key, value);
  });
  return { id, cwd, path };
}
