// Our own parsers, against random input and against a plainer way to get the same answer.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readWorkspace } from '../../../handlers/copilot/store.ts';
import { fieldValues } from '../../../handlers/cursor/protobuf.ts';
import { parseJson } from '../../../src/kit/json.ts';
import { LineFile } from '../../../src/kit/lines.ts';
import { UsageError } from '../../../src/model/errors.ts';
import { redact } from '../../../src/model/redact.ts';
import { parseDuration, parseMoment } from '../../../src/model/time.ts';
import { occursIn, parseQuery, snippetOf } from '../../../src/queries/terms.ts';
import { fromIndexed, toIndexed } from '../../../src/storage/index/words.ts';
import { editRecord } from '../../../src/storage/rewrite/splice.ts';
import { size } from '../../../src/ui/options.ts';
import { holds } from '../../support/damage.ts';

const RUNS = 500;
const madeOf = (...pieces) =>
  fc.string({
    unit: fc.oneof(
      { weight: 5, arbitrary: fc.constantFrom(...pieces) },
      fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
    ),
    maxLength: 14,
  });
const tricky = madeOf(...'{}[]":,\\ \n');
const { records } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    tricky,
    fc.integer(),
    fc.constant(null),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('records'),
  ),
  records: fc.dictionary(tricky, tie('value'), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
}));

function recordsIn(content) {
  const file = new LineFile({ size: content.length, read: (target, position) => content.copy(target, 0, position) });
  const [first, last] = [file.head(), file.tail()].map((lines) => Array.from(lines, (line) => line.record()));
  expect(last.reverse()).toEqual(first);
  return first;
}

test('a torn record is never taken for a whole one, and the whole one after it is found', () => {
  holds(
    fc.property(records, fc.nat(), records, (torn, at, whole) => {
      const bytes = Buffer.from(JSON.stringify(torn));
      const start = bytes.subarray(0, 1 + (at % (bytes.length - 1)));
      const [alone, glued] = recordsIn(
        Buffer.concat([start, Buffer.from('\n'), start, Buffer.from(JSON.stringify(whole))]),
      );
      expect(alone).toBeUndefined();
      // After a colon, a comma or a bracket, it could as well be a part of the torn one.
      expect(glued).toEqual(/[:,[] *$/.test(start.toString()) ? undefined : whole);
    }),
    RUNS,
  );
});

test('JSON of so many values that it would exhaust the heap is not parsed, and long text is', () => {
  expect(parseJson(`[${'0,'.repeat(8_000_000)}0]`) === undefined).toBe(true);
  expect(parseJson(`["\\"${','.repeat(8_100_000)}"]`)).toHaveLength(1);
});

test('a splice parses to what the same change makes of the parsed record', () => {
  const placesIn = (value) =>
    value && typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [
          [value, Array.isArray(value) ? Number(key) : key],
          ...placesIn(value[key]),
        ])
      : [];
  holds(
    fc.property(records, fc.array(fc.nat(), { minLength: 1 }), fc.nat(2), (value, choices, indent) => {
      const json = JSON.stringify(value, null, indent);
      const change = (record, replace) => {
        const places = placesIn(record);
        for (const choice of choices) replace(...places[choice % places.length], true);
      };
      const expected = JSON.parse(json);
      change(expected, Reflect.set);
      expect(JSON.parse(editRecord(() => Buffer.from(json), JSON.parse(json), { apply: change }))).toEqual(expected);
    }),
    RUNS,
  );
});

test('no query is a syntax error, to SQLite or to a regular expression', () => {
  const database = new Sqlite(':memory:').exec(
    "CREATE VIRTUAL TABLE texts USING fts5 (text); INSERT INTO texts VALUES ('a')",
  );
  const find = database.prepare('SELECT 1 FROM texts WHERE texts MATCH ?');
  holds(
    fc.property(madeOf(...'"-*^:()[]{}\\/|+?.$ \0aİß語é', 'NEAR', ' OR ', '\ud800', '\u0301'), (typed) => {
      const { required, excluded, together } = parseQuery(typed);
      for (const term of [...required, ...excluded, ...(together ? [together] : [])]) {
        if (term.match) find.all(term.match);
        occursIn(term, typed);
      }
      snippetOf('prompt', typed, required);
    }),
    RUNS,
  );
});

test('a duration or a date is a number, or is refused', () => {
  holds(
    fc.property(madeOf(...'0129.smhdwy-:TZ+ ', '2026-02-', '30', '9'.repeat(400)), (text) =>
      [parseDuration(text), parseMoment(text, 0)].every((value) => value === null || Number.isFinite(value)),
    ),
    RUNS,
  );
  expect(parseDuration(`${'9'.repeat(400)}d`)).toBeNull();
});

test('a size is a number, or is refused', () => {
  holds(
    fc.property(madeOf(...'019.kMgtib -e'), (text) => {
      try {
        return size('').read(text, 'size') >= 0;
      } catch (error) {
        return error instanceof UsageError;
      }
    }),
    RUNS,
  );
});

test('redaction finds a key after anything, however often that is repeated', () => {
  const pieces = ['password', 'token', '=', ':', '"', ' ', '\n', 'eyJ', '.', '://', 'bearer ', 'sk-', 'a', '(', '$'];
  holds(
    fc.property(madeOf(...pieces), (text) => !redact(`${text.repeat(1000)}\nghp_${'Zq7'.repeat(12)}`).includes('Zq7')),
    RUNS / 5,
  );
});

test('a run of millions of characters does not overflow the stack of a regular expression', () => {
  const run = 'a'.repeat(9_000_000);
  for (const start of ['sk-', 'password=', 'eyJabcdef.abcdef.']) expect(redact(start + run).length).toBeLessThan(20);
  expect(occursIn(parseQuery('aa').required[0], `語 ${run}`)).toBe(true);
  expect(fromIndexed(toIndexed('語'.repeat(9000)))).toHaveLength(9000);
});

test('protobuf fields are found before any garbage', () => {
  holds(
    fc.property(fc.array(fc.uint8Array()), fc.uint8Array({ maxLength: 300, size: 'max' }), (values, garbage) => {
      const data = Buffer.concat([...values.flatMap((value) => [Buffer.from([10, value.length]), value]), garbage]);
      expect(fieldValues(data, 1).slice(0, values.length)).toEqual(values.map((value) => Buffer.from(value)));
    }),
    RUNS,
  );
});

test("Copilot's directory is read from its YAML, whatever comes before it", ({ onTestFinished }) => {
  const folder = mkdtempSync(`${tmpdir()}/agentps-`);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  holds(
    fc.property(madeOf(...'\n \'"|>:#\r', 'name: '), tricky, (junk, name) => {
      const cwd = `/${name}`;
      writeFileSync(`${folder}/workspace.yaml`, `${junk}\ncwd: ${JSON.stringify(cwd)}\n`);
      expect(readWorkspace(`${folder}/workspace.yaml`).cwd).toBe(cwd);
    }),
    RUNS,
  );
});
