// An index that followed every change equals one that is built afresh.
import { appendFileSync, existsSync, readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { holds } from '../../support/damage.ts';
import { test } from '../../support/fake-machine.ts';
import { contentsOfIndex, INDEX, toolUse } from '../../support/history.ts';
import {
  append,
  claudeRecords,
  claudeSession,
  codexRecords,
  codexSession,
  geminiRecords,
  geminiSession,
  HOUR,
  jsonLines,
} from '../../support/stores.ts';

const START = Date.UTC(2026, 2, 1);
/** Many files change between two runs of the command, since it is the runs that take time. */
const FILES = 12;

/** `request` is drawn from a few, so that files share requests, as forks do. */
const AGENTS = [
  {
    begin: claudeSession,
    turn(about, text, request) {
      const make = claudeRecords(about);
      const write = toolUse(make, 'Write', { file_path: `file${request}` }, text, request % 2 === 0);
      return [make.user(text), ...write, make.reply(text, { message: { id: `msg_${request}` } })];
    },
  },
  {
    begin: codexSession,
    turn(about, text, request) {
      const { user, reply, usage } = codexRecords(about);
      return [user(text), reply(text), usage({ response_id: `resp_${request}` })];
    },
  },
  {
    begin: geminiSession,
    turn(about, text, request) {
      const { user, reply } = geminiRecords(about);
      return [user(text), reply(text, { id: `reply-${request}` })];
    },
  },
];

const CHANGES = {
  append: ({ path }, turn) => append(path, turn),
  appendPart(file, turn, share) {
    const bytes = Buffer.from(jsonLines(turn));
    const end = Math.floor(bytes.length * share);
    appendFileSync(file.path, bytes.subarray(0, end));
    file.unwritten = bytes.subarray(end);
  },
  cut: ({ path }, _, share) => truncateSync(path, Math.floor(statSync(path).size * share)),
  cutAtLineAndGrow({ path }, turn, share) {
    const bytes = readFileSync(path);
    truncateSync(path, bytes.indexOf('\n', Math.floor(bytes.length * share)) + 1);
    append(path, [...turn, ...turn]);
  },
  remove: ({ path }) => rmSync(path),
};

const change = fc.record({
  file: fc.nat(FILES - 1),
  kind: fc.constantFrom('append', 'append', ...Object.keys(CHANGES)),
  text: fc.oneof(fc.lorem(), fc.string({ unit: 'grapheme' })),
  request: fc.nat(4),
  percent: fc.noBias(fc.nat(100)),
});
const rounds = fc.array(fc.array(change, { minLength: 10, maxLength: 20 }), { minLength: 3, maxLength: 4 });

test('after any run of appends, cuts and deletions', async ({ newMachine }) => {
  const property = fc.asyncProperty(rounds, async (rounds) => {
    const machine = newMachine();
    const begin = (number, id) => {
      const agent = AGENTS[number % AGENTS.length];
      return { ...agent, ...agent.begin(machine, { id, at: START + number * HOUR }) };
    };
    const files = Array.from({ length: FILES }, (_, number) => begin(number));
    await machine.agentps('index');
    for (const changes of rounds) {
      for (const { file: number, kind, text, request, percent } of changes) {
        const file = files[number];
        if (!existsSync(file.path)) begin(number, file.id);
        else if (file.unwritten) appendFileSync(file.path, file.unwritten);
        file.unwritten = null;
        CHANGES[kind](file, file.turn({ ...file, at: START + percent * HOUR }, text, request), percent / 100);
      }
      await machine.agentps('index');
    }
    await machine.agentps('index', { env: { XDG_CACHE_HOME: machine.path('fresh/.cache') } });
    const rebuilt = contentsOfIndex(machine.path(`fresh/${INDEX}`));
    expect(rebuilt.texts).not.toEqual([]);
    expect(contentsOfIndex(machine.path(INDEX))).toEqual(rebuilt);
  });
  await holds(property, 10);
});
