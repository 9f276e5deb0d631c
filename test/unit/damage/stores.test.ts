// Each test damages a session of every handler, beside one that is left whole.
import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { act, did } from '../../support/actions.ts';
import { NAMES, oneOfEach, sorted } from '../../support/damage.ts';
import { test } from '../../support/fake-machine.ts';
import { claudeSession, withSqlite } from '../../support/stores.ts';

const inLines = ({ path }) => path.endsWith('.jsonl');
const editLines = ({ path }, edit) =>
  writeFileSync(path, readFileSync(path, 'latin1').trimEnd().split('\n').map(edit).join(''), 'latin1');
const JUNK = `\n${'\0'.repeat(5000)}\n\xff\xfe\xc3\n\xe2\x80\xa8\nnull\n[]\n"text"\n{}\n{"type":"us\n`;

const TORN = '{"torn":{"a":[1],"b":"half a \\"wo';

test('lines of junk, and a torn record glued before each whole one, cost no record', async ({ machine }) => {
  const sessions = oneOfEach(machine, 'src', { reply: 'A quince\u2028and a pear.' });
  const read = () => machine.agentps('search', 'quince', 'make', '--json');
  const before = await read();
  expect(sorted(JSON.parse(before.stdout), 'agent')).toEqual(NAMES);
  for (const session of sessions.filter(inLines)) editLines(session, (line) => `${JUNK}${TORN}${line}\r\n`);
  expect(await read()).toEqual(before);
});

test('a rewrite leaves a glued line as it is', async ({ machine }) => {
  const output = 'x'.repeat(9000);
  const session = claudeSession(machine, {
    records: (make) => [0, 1].map(() => ({ ...make.result('ok'), toolUseResult: { stdout: output } })),
  });
  editLines(session, (line, at) => `${at === 2 ? '{"message":{"content":["ha' : ''}${line}\n`);
  const before = machine.read(session.path).split('\n');
  expect(await act(machine, 'compact', session.id, '--min-size', '0')).toEqual(did(session));
  expect(machine.read(session.path).split('\n')).toEqual(before.with(3, expect.stringContaining('cut by agentps')));
});

test('a corrupt index is rebuilt, even where only a search finds the damage', async ({ machine }) => {
  claudeSession(machine);
  const expected = await machine.agentps('search', 'builds', '--json');
  const index = machine.path('.cache/agentps/index.sqlite');
  const page = withSqlite(index, (database) =>
    database.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'texts_data'").pluck().get(),
  );
  writeFileSync(index, readFileSync(index).fill(0xa5, (page - 1) * 4096, page * 4096));
  expect(await machine.agentps('search', 'builds', '--json')).toEqual(expected);
});
