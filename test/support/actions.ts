// For the tests of commands that change things: what a command did, and what a store holds before and after.
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { PROJECT } from './home.ts';
import { claudeSession, codexSession, insert, jsonLines, withSqlite } from './stores.ts';

export const TRASH = '.local/share/agentps/trash';
export const OPENCODE = '.local/share/opencode';

/** Ids for what was done, and `{ id: code }` for what was not. */
function verdictOf({ status, stdout, stderr }) {
  if (!stdout) throw new Error(`agentps printed no JSON: ${stderr}`);
  const { done, skipped, failed } = JSON.parse(stdout);
  const codes = (entries) => Object.fromEntries(entries.map(({ session, code }) => [session, code]));
  return { status, done: done.map(({ session }) => session), skipped: codes(skipped), failed: codes(failed) };
}

/** Runs a command that is not to ask. Compare the result with `did`, `skipped` or `failed`. */
export const act = async (machine, ...args) => verdictOf(await machine.agentps('--json', '--yes', ...args));

/** Runs a command as far as its question. Resolves to a function that says yes, and then resolves as `act` does. */
export async function untilAsked(machine, ...args) {
  const job = await machine.startAgentps('--json', ...args);
  await job.prints('[y/N]');
  return async () => verdictOf(await job.finish('y\n'));
}

/** Options for a run that goes wrong at a step. `fault` is CRASH_AT or FULL_AT: see faults.cjs. */
export const faultAt = (fault, step) => ({
  env: { NODE_OPTIONS: `--require "${PROJECT}/test/support/faults.cjs"`, [fault]: `${step}` },
});

export const did = (...sessions) => ({ status: 0, done: sessions.map(({ id }) => id), skipped: {}, failed: {} });
export const skipped = ({ id }, code, status = 1) => ({ status, done: [], skipped: { [id]: code }, failed: {} });
export const failed = ({ id }, code) => ({ status: 1, done: [], skipped: {}, failed: { [id]: code } });

export function rowsOf(path) {
  return withSqlite(path, (database) => {
    const tables = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
    const rows = (table) => database.prepare(`SELECT * FROM ${table} ORDER BY 1`).safeIntegers().all();
    return Object.fromEntries(tables.map((table) => [table, rows(table)]));
  });
}

/** Every file under a directory, by relative path: its bytes, a symlink's target, or a database's rows. */
export function contentsOf(machine, directory) {
  const visit = (name) => {
    const path = machine.path(`${directory}/${name}`);
    if (/-(wal|shm|journal)$/.test(name)) return [];
    if (lstatSync(path).isSymbolicLink()) return [[name, `-> ${readlinkSync(path)}`]];
    if (lstatSync(path).isDirectory()) return readdirSync(path).flatMap((child) => visit(`${name}/${child}`));
    return [[name, /\.(db|sqlite)$/.test(name) ? rowsOf(path) : readFileSync(path, 'latin1')]];
  };
  const root = machine.path(directory);
  return Object.fromEntries(existsSync(root) ? readdirSync(root).flatMap(visit) : []);
}

export function addInstance(machine, name, handler, dir) {
  machine.write(
    '.config/agentps/config.toml',
    `[[extra]]\nname = "${name}"\nhandler = "${handler}"\ndir = "~/${dir}"\n`,
  );
}

/** A Codex thread with a name, which is kept in its state database and its index, and a row in its log. */
export function namedCodexSession(machine, name, { store = '.codex', ...options } = {}) {
  const session = codexSession(machine, { store, ...options });
  withSqlite(machine.path(`${store}/state_5.sqlite`), (database) => {
    database.exec('CREATE TABLE IF NOT EXISTS threads (id TEXT PRIMARY KEY, name TEXT, title TEXT)');
    insert(database, 'threads', { id: session.id, name, title: 'Fix the build' });
  });
  withSqlite(machine.path(`${store}/logs_2.sqlite`), (database) => {
    database.exec('CREATE TABLE IF NOT EXISTS logs (id INTEGER PRIMARY KEY, thread_id TEXT, message TEXT)');
    insert(database, 'logs', { thread_id: session.id, message: 'turn started' });
  });
  machine.write(`${store}/session_index.jsonl`, jsonLines([{ id: session.id, thread_name: name }]));
  return session;
}

export function forkOf(machine, base, options) {
  const history_base = { thread_id: base.id, end_byte_offset: machine.read(base.path).length };
  return codexSession(machine, { ...options, meta: { history_base } });
}

/** Changes these fields of a trash entry's manifest. */
export function editEntry(machine, trashId, fields) {
  const manifest = `${TRASH}/${trashId}/manifest.json`;
  machine.write(manifest, JSON.stringify({ ...JSON.parse(machine.read(manifest)), ...fields }));
}

/** Options for a run whose clock is ahead by so many milliseconds. */
export const shiftClock = (clockShift) => ({ clockShift });

/** `addSession` adds to a store. Deleting must take just that away again, and restoring must bring it back. */
export async function expectRoundTrip(machine, store, addSession) {
  const without = contentsOf(machine, store);
  const session = addSession();
  const whole = contentsOf(machine, store);
  expect(await act(machine, 'delete', session.id)).toEqual(did(session));
  expect(contentsOf(machine, store)).toEqual(without);
  expect(await act(machine, 'restore', session.id)).toEqual(did(session));
  expect(contentsOf(machine, store)).toEqual(whole);
}

/** Records a session in each directory, and makes none of them. */
export function recordIn(machine, directories) {
  return directories.map((cwd, n) => {
    const session = claudeSession(machine, { cwd: `src/${n}` });
    machine.write(session.path, machine.read(session.path).replaceAll(session.cwd, machine.path(cwd)));
    return session;
  });
}

/** The directories whose sessions `delete --orphans` takes. */
export async function sweep(machine, ...options) {
  const before = await machine.ids();
  const { done } = await machine.json('delete', '--orphans', ...options);
  expect(await machine.ids()).toHaveLength(before.length - done.length);
  return done.map(({ cwd }) => cwd.replace(`${machine.home}/`, '')).sort();
}

export function sweptOf(machine, directories) {
  recordIn(machine, directories);
  return sweep(machine, '--yes');
}
