// The SQLite store shape, on a made-up agent that keeps its requests in a table of their own.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import Sqlite from 'better-sqlite3';
import { afterEach, beforeEach, expect, test } from 'vitest';
import * as kit from '../../../src/kit/index.ts';
import { closeReaders } from '../../../src/kit/sqlite.ts';

const START = Date.UTC(2026, 0);
const SCHEMA = `
  CREATE TABLE sessions (id TEXT, cwd TEXT, updated INTEGER);
  CREATE TABLE messages (session_id TEXT, seq INTEGER, role TEXT, text TEXT, time INTEGER, model TEXT);
  CREATE TABLE requests (session_id TEXT, id TEXT, input INTEGER, output INTEGER);`;

let dir: string;
let unreadable: string[];
let store: kit.Store;

beforeEach(() => {
  dir = mkdtempSync(`${tmpdir()}/agentps-sqlite-`);
  unreadable = [];
  store = { dir, fetchDir: dir, env: () => undefined, unreadable: (path) => void unreadable.push(path) };
});

afterEach(() => {
  closeReaders();
  rmSync(dir, { recursive: true });
});

function write(name: string, tables: Record<string, unknown[][]>): void {
  const database = new Sqlite(`${dir}/${name}`).exec(SCHEMA);
  database.transaction(() => {
    for (const [table, rows] of Object.entries(tables))
      for (const row of rows) database.prepare(`INSERT INTO ${table} VALUES (${row.map(() => '?')})`).run(row);
  })();
  database.close();
}

const messages: kit.MessageTable = {
  table: () => ({ name: 'messages', order: ['seq'] }),
  decode: ({ role, text, time, model }) => ({
    role,
    time: kit.asTime(time),
    model: kit.asText(model),
    events: () => kit.message(role === 'user' ? 'prompt' : 'reply', kit.asTime(time), kit.asText(text)),
  }),
};

const layout: kit.SqliteLayout<kit.Source> = {
  databases: () => ['a.db', 'b.db', 'absent.db'].map((name) => ({ path: `${dir}/${name}` })),
  sessions: ({ path }) =>
    kit.query(path, 'SELECT * FROM sessions').map(({ id, cwd, updated }) => ({
      id: kit.asText(id) ?? '',
      modified: Number(updated),
      stamp: `${updated}`,
      known: { cwd: kit.asText(cwd) },
    })),
  messages,
  facts: () => ({ began: START }),
  usage: ({ id, path }) =>
    kit
      .query(path, 'SELECT * FROM requests WHERE session_id = ?', id)
      .map(({ id, input, output }) => ({ type: 'usage', request: `${id}`, tokens: kit.asTokens(input, output) })),
  roots: { sessions: 'id', messages: 'session_id' },
};
const reader = kit.sqliteStore(layout);

const sourceOf = (id: string): kit.Source => ({ id, path: `${dir}/a.db`, modified: START, stamp: '' });

async function listed(changes: Partial<typeof layout> = {}, wanted = (_id: string) => true): Promise<string[]> {
  const sources = await kit.sqliteStore({ ...layout, ...changes }).discover(store, wanted);
  return sources.map(({ id, known }) => `${id} ${known?.cwd}`);
}

test('a session in two databases is listed once: from the first, or from the one that has gone on', async () => {
  write('a.db', {
    sessions: [
      ['s1', '/old', 1],
      [null, '/no-id', 1],
    ],
  });
  write('b.db', {
    sessions: [
      ['s1', '/new', 2],
      ['s2', '/other', 2],
    ],
  });
  expect(await listed()).toEqual(['s1 /old', 's2 /other']);
  expect(await listed({ prefer: 'latest' })).toEqual(['s1 /new', 's2 /other']);
  expect(await listed({}, (id) => id === 's2')).toEqual(['s2 /other']);
  expect(await listed({ databases: async () => [{ path: `${dir}/a.db` }] })).toEqual(['s1 /old']);
  expect(unreadable).toEqual([]);
});

test('a damaged database is reported, and costs only its own sessions', async () => {
  writeFileSync(`${dir}/a.db`, 'no database '.repeat(100));
  write('b.db', { sessions: [['s2', '/other', 2]] });
  expect(await listed()).toEqual(['s2 /other']);
  expect(unreadable).toEqual([`${dir}/a.db`]);
});

test("the summary and the events come from one decoder, in the table's own order", () => {
  write('a.db', {
    messages: [
      ['s1', 3, 'user', 'second', START + 3, null],
      ['s1', 1, 'user', 'first', START + 1, null],
      ['s2', 4, 'user', "a neighbour's", START + 9, null],
      ['s1', 2, 'assistant', 'done', START + 5, 'small'],
    ],
    requests: [['s1', 'r1', 10, 2]],
  });
  expect(reader.summarise(sourceOf('s1'))).toEqual({ title: 'second', model: 'small', lastUsed: START + 5 });
  expect(reader.transcripts(sourceOf('s1')).flatMap((transcript) => [...reader.events(transcript)])).toEqual([
    { type: 'facts', facts: { began: START } },
    { type: 'prompt', time: START + 1, text: 'first' },
    { type: 'reply', time: START + 5, text: 'done' },
    { type: 'prompt', time: START + 3, text: 'second' },
    { type: 'usage', request: 'r1', tokens: { input: 10, output: 2, cacheRead: 0, cacheWrite: 0 } },
  ]);
});

test('the latest messages are the last 400, each once, and all messages are all of them', () => {
  const times = Array.from({ length: 450 }, (_, at) => START + at);
  write('a.db', { messages: times.map((time, seq) => ['s1', seq, 'assistant', 'text', time, null]) });
  const timesOf = (found: Iterable<kit.StoredMessage>): unknown[] => Array.from(found, ({ time }) => time);
  expect(timesOf(kit.latestMessages(messages, sourceOf('s1')))).toEqual(times.toReversed().slice(0, 400));
  expect(timesOf(kit.allMessages(messages, sourceOf('s1')))).toEqual(times);
});

test("a row that another session takes over during a reading is not read as this one's", () => {
  write('a.db', { messages: [1, 2].map((seq) => ['s1', seq, 'user', 'own', START, null]) });
  const reading = kit.allMessages(messages, sourceOf('s1'));
  expect(reading.next().done).toBe(false);
  new Sqlite(`${dir}/a.db`).exec("UPDATE messages SET session_id = 's2' WHERE seq = 2").close();
  expect([...reading]).toEqual([]);
});

test("a session owns its rows and its sub-agents'", () => {
  const session = (id: string, subagents: unknown[] = []) => ({ id, source: sourceOf(id), subagents }) as kit.Session;
  const values = ['s1', 'child'];
  const roots = [
    { table: 'sessions', column: 'id', values },
    { table: 'messages', column: 'session_id', values },
  ];
  expect(reader.owns(session('s1', [session('child')]))).toEqual({
    paths: [],
    rows: [{ database: `${dir}/a.db`, roots }],
  });
});
