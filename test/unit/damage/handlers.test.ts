// Handlers are called directly here, since a run of the command for each damage would take a thousand times as long.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { BUILT_IN_HANDLERS } from '../../../handlers/index.ts';
import { NotUnderstood } from '../../../src/kit/files.ts';
import { parseJson } from '../../../src/kit/json.ts';
import { closeReaders } from '../../../src/kit/sqlite.ts';
import { FIXTURES } from '../../support/agents/index.ts';
import { AT, FUZZ, filesUnder, holds, isDatabase } from '../../support/damage.ts';
import { test } from '../../support/fake-machine.ts';
import { withSqlite } from '../../support/stores.ts';

const DEEP = 8000;
const WRONG_SHAPES = [
  ...['null', 'true', '-1', '1e300', '1e999', '""', '"constructor"', '"__proto__"', '"\\u0000"', '"\\ud800"'],
  ...['[]', '[null]', '[[1]]', '{}', '{"toString":1,"valueOf":1}', '[{"toString":1}]', '{"length":1e9}'],
  '['.repeat(DEEP) + ']'.repeat(DEEP),
  `${'{"content":'.repeat(DEEP)}1${'}'.repeat(DEEP)}`,
];
/** It can be turned into neither text nor JSON. */
const POISON = `{"toString":1,"valueOf":1,"a":${'['.repeat(DEEP)}${']'.repeat(DEEP)}}`;
/** Keys whose values a handler used to take unchecked. */
const ONCE_TRUSTED = ['id', 'parentUuid', 'promptIndex'];
const recordsOf = (text) => text.split('\n').map(parseJson);
const JUNK = ['\n', '\n\n', '\0'.repeat(99), '\xff\xc3', '\xe2\x80\xa8', '\r', '"', '\nnull\n', '\n[]\n', '\n{}\n'];
const pick = (items, choice) => items[choice % items.length];
const placesIn = (value) =>
  value && typeof value === 'object'
    ? Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])])
    : [];

function reshape(text, at, shape) {
  const records = recordsOf(text);
  const places = placesIn(records);
  const [holder, key] = pick(places, at);
  holder[key] = '<shape>';
  return records
    .map((record) => JSON.stringify(record))
    .join('\n')
    .replace('"<shape>"', () => shape);
}

const DAMAGES = {
  cut: (text, at) => text.slice(0, at % (text.length + 1)),
  hole: (text, at, how) => text.slice(0, at % (text.length + 1)) + text.slice((at % (text.length + 1)) + (how % 300)),
  junk: (text, at, how) => [...text].toSpliced(at % (text.length + 1), 0, pick(JUNK, how)).join(''),
  shape: (text, at, how) => reshape(text, at, pick(WRONG_SHAPES, how)),
};
const number = fc.noBias(fc.nat());
const damages = fc.tuple(fc.constantFrom('cut', 'hole', 'junk', 'shape', 'shape', 'shape'), number, number, number);

function cellsOf(path) {
  return withSqlite(path, (database) =>
    database
      .prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")
      .pluck()
      .all()
      .flatMap((table) =>
        database
          .prepare(`SELECT rowid AS rowid, * FROM ${table}`)
          .all()
          .flatMap(({ rowid, ...row }) =>
            Object.entries(row).map(([column, value]) => ({ place: `${path} ${table} ${rowid}`, column, value })),
          ),
      ),
  );
}

/** Each file and each database cell under the home, with its content and a way to replace that. */
function partsOf(machine) {
  return filesUnder(machine.home).flatMap((path) => {
    if (/-(wal|shm)$/.test(path)) return [];
    const write = (text) => writeFileSync(path, text, 'latin1');
    if (!isDatabase(path)) return { place: path, text: readFileSync(path, 'latin1'), write };
    const cells = cellsOf(path).filter(({ column, value }) => value !== null && !/^(\w+_)?id$|^key$/.test(column));
    return cells.map(({ place, column, value }) => {
      const [table, rowid] = place.split(' ').slice(-2);
      const sql = `UPDATE ${table} SET ${column} = ? WHERE rowid = ${rowid}`;
      const stored = (text) => (Buffer.isBuffer(value) ? Buffer.from(text, 'latin1') : text);
      const text = Buffer.isBuffer(value) ? value.toString('latin1') : String(value);
      return { place, text, write: (next) => withSqlite(path, (database) => database.prepare(sql).run(stored(next))) };
    });
  });
}

/** What the handler makes of each session. It may say that it does not understand a file, and nothing worse. */
async function readAll(handler, machine) {
  const env = (name) => machine.env[name];
  const unreadable = (_path, error) => {
    if (!(error instanceof NotUnderstood)) throw error;
  };
  const store = { dir: handler.locate(env), env, fetchDir: machine.path('fetched'), unreadable };
  const sessions = {};
  for (const source of await handler.discover(store, () => true)) {
    try {
      const summary = { ...(await handler.summarise(source, store)), known: source.known };
      const transcripts = handler.transcripts?.(source, store) ?? [{ key: '', ...source }];
      const events = [...transcripts, ...(handler.lineage?.(source, store) ?? [])].flatMap((transcript) => {
        const reading = { offset: 0, until: Infinity, state: {}, outputs: true };
        return [...handler.events(transcript, reading), reading.state];
      });
      // The caches keep all this as JSON.
      sessions[summary.id ?? source.id] = JSON.stringify({ summary, events });
      for (const time of [source.modified, summary.lastUsed, ...events.map(({ time }) => time)])
        if (time !== undefined) new Date(time).toISOString();
    } catch (error) {
      unreadable(source.path, error);
    }
  }
  closeReaders();
  return sessions;
}

test('damage to a session never crashes its handler, nor changes another session', async ({ machine }) => {
  for (const handler of BUILT_IN_HANDLERS) {
    // Only one handler's files are there to be looked through.
    for (const name of readdirSync(machine.home)) rmSync(machine.path(name), { recursive: true });
    const write = FIXTURES[handler.name];
    const { id } = write(machine, { cwd: `${handler.name}/good`, at: AT });
    const others = new Set(partsOf(machine).map(({ place }) => place));
    write(machine, { cwd: `${handler.name}/bad`, at: AT });
    const parts = partsOf(machine).filter(({ place }) => !others.has(place));
    // A long part has more places to go wrong.
    const weighted = parts.flatMap((part) => Array(Math.ceil(part.text.length / 40)).fill(part));
    const expected = (await readAll(handler, machine))[id];
    expect(expected).toContain('It builds now.');

    const survives = async (part, text) => {
      part.write(text);
      try {
        expect((await readAll(handler, machine))[id]).toBe(expected);
      } finally {
        closeReaders();
        part.write(part.text);
      }
    };
    for (const part of parts)
      for (const [at, [, key]] of placesIn(recordsOf(part.text)).entries())
        if (FUZZ || ONCE_TRUSTED.includes(key)) await survives(part, reshape(part.text, at, POISON));
    const property = fc.asyncProperty(damages, ([kind, which, at, how]) => {
      const part = pick(weighted, which);
      return survives(part, DAMAGES[kind](part.text, at, how));
    });
    await holds(property, 100);
  }
}, 300_000);
