// A 5 GB opencode database, listed while another thread writes to it as opencode would.
import { once } from 'node:events';
import { mkdirSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import Sqlite from 'better-sqlite3';
import { Home } from '../measure.mjs';
import { allOf, atMost, note } from '../scores.mjs';

const SESSIONS = 2000;
const TURNS = 50;
const OUTPUT = 'a line of output\n'.repeat(2900);
const ROW = 'id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, time_updated INTEGER, data TEXT';
const SCHEMA = `
  PRAGMA journal_mode = WAL;
  CREATE TABLE session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, title TEXT, time_created INTEGER, time_updated INTEGER);
  CREATE TABLE message (${ROW});
  CREATE TABLE part (message_id TEXT, ${ROW});
  CREATE INDEX message_by_session ON message (session_id, time_created, id);
  CREATE INDEX part_by_message ON part (message_id, id);
  CREATE INDEX part_by_session ON part (session_id);`;

function turnWriter(database) {
  const addMessage = database.prepare('INSERT INTO message VALUES (@id, @session, @time, @time, @data)');
  const addPart = database.prepare('INSERT INTO part VALUES (@id, @id, @session, @time, @time, @data)');
  const touch = database.prepare('UPDATE session SET time_updated = ? WHERE id = ?');
  return database.transaction((session, turn) => {
    const time = Date.now();
    const reply = { role: 'assistant', modelID: 'gpt-5', time: { created: time, completed: time } };
    const steps = [
      [
        { role: 'user', time: { created: time } },
        { type: 'text', text: `Prompt ${turn}` },
      ],
      [reply, { type: 'tool', tool: 'bash', state: { status: 'completed', output: OUTPUT } }],
    ];
    for (const [at, [message, part]] of steps.entries()) {
      const row = { id: `${session}_${String(turn).padStart(6, '0')}_${at}`, session, time };
      addMessage.run({ ...row, data: JSON.stringify(message) });
      addPart.run({ ...row, data: JSON.stringify(part) });
    }
    touch.run(time, session);
  });
}

export async function database(scratch) {
  const home = new Home(`${scratch}/database`);
  const path = `${home.path}/.local/share/opencode/opencode.db`;
  mkdirSync(`${home.path}/.local/share/opencode`, { recursive: true });
  const store = new Sqlite(path);
  store.exec(`${SCHEMA} PRAGMA synchronous = OFF;`);
  const addTurn = turnWriter(store);
  const addSession = store.transaction((id) => {
    store.prepare('INSERT INTO session VALUES (?, NULL, ?, ?, 1, 1)').run(id, home.path, `Session ${id}`);
    for (let turn = 0; turn < TURNS; turn++) addTurn(id, turn);
  });
  for (let session = 0; session < SESSIONS; session++) addSession(`ses_${String(session).padStart(8, '0')}`);
  store.close();

  const writer = new Worker(import.meta.filename, { workerData: path });
  await once(writer, 'message');
  const [cold, warm] = [home.profile('list', '--json'), home.profile('list', '--json')];
  allOf('Sessions listed', home.json('list').length, SESSIONS);
  writer.postMessage('stop');
  const [{ writes, refused }] = await once(writer, 'message');
  note('Size of the database', statSync(path).size / 1e9, 'GB');
  atMost('Read by `list` with no cache', cold.readMb, 100, ' MB', `in ${cold.ms.toFixed(0)} ms`);
  atMost('Read by `list`', warm.readMb, 10, ' MB', `in ${warm.ms.toFixed(0)} ms`);
  allOf('Writes meanwhile that did not have to wait', writes - refused, writes);
  home.remove();
}

if (!isMainThread) {
  // With no patience at all, any lock of ours makes a write fail.
  const addTurn = turnWriter(new Sqlite(workerData, { timeout: 0 }));
  const tally = { writes: 0, refused: 0, isOver: false };
  parentPort.once('message', () => Object.assign(tally, { isOver: true }));
  parentPort.postMessage('ready');
  for (; !tally.isOver; await sleep(5)) {
    try {
      addTurn('ses_00000000', TURNS + tally.writes++);
    } catch {
      tally.refused++;
    }
  }
  parentPort.postMessage(tally);
}
