import { chmodSync, statSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { select } from '../../../src/inventory/select.ts';
import { NO_FILTERS } from '../../../src/model/selection.ts';
import { STATUSES } from '../../../src/model/session.ts';
import { act, contentsOf } from '../../support/actions.ts';
import { FIXTURES } from '../../support/agents/index.ts';
import { AT, holds, NAMES } from '../../support/damage.ts';
import { test } from '../../support/fake-machine.ts';
import { claudeSession } from '../../support/stores.ts';

const maybe = (arbitrary) => fc.option(arbitrary, { nil: null });
const agents = fc.constantFrom('claude', 'codex', 'work');
const paths = fc.constantFrom('/', '/a', '/a/b', '/ab', '/c');
const statuses = fc.constantFrom(...STATUSES);
const times = fc.nat(5);

const rows = fc
  .array(
    fc.record({
      instance: fc.record({ name: agents }),
      cwd: maybe(paths),
      cwdMissing: fc.boolean(),
      session: fc.record({ lastUsed: times, hidden: maybe(fc.constant('archived')), parent: fc.constant(null) }),
      live: maybe(fc.record({ status: statuses })),
    }),
    { minLength: 5 },
  )
  .map((all) =>
    all.map((row, at) => ({ ...row, id: `id-${at}.`, live: row.live && { ...row.live, processes: [{ pid: at }] } })),
  );
const selectors = fc.array(
  fc.oneof(
    fc.nat(9).map((at) => ({ kind: 'id', id: `id-${at}.`, typed: `id-${at}.` })),
    fc.nat(9).map((pid) => ({ kind: 'pid', pid })),
    paths.map((path) => ({ kind: 'path', paths: [path] })),
  ),
  { maxLength: 3 },
);
const some = (arbitrary) => fc.array(arbitrary, { minLength: 1, maxLength: 2 });
const FILTERS = {
  agents: some(agents),
  places: some(some(paths)),
  live: fc.constant(true),
  statuses: some(statuses),
  since: times,
  olderThan: times,
  orphans: fc.constant(true),
};
const options = fc.record({ hidden: fc.boolean(), unlisted: fc.boolean() });

test('adding a filter never selects more', () => {
  const keys = fc.shuffledSubarray(Object.keys(FILTERS), { minLength: 1, maxLength: 3 });
  holds(
    fc.property(rows, selectors, fc.record(FILTERS), keys, options, (all, selectors, values, keys, options) => {
      const using = (used) => {
        const filters = { ...NO_FILTERS, ...Object.fromEntries(used.map((key) => [key, values[key]])) };
        return select(all, { selectors, filters }, options).rows;
      };
      const wider = using(keys.slice(1));
      return using(keys).every((row) => wider.includes(row));
    }),
    500,
  );
});

const texts = fc.string({ unit: 'binary', minLength: 1 }).map((text) => `Fix ${text}`);
const sessions = fc.record({ name: fc.constantFrom(...NAMES), prompt: texts, reply: texts, doomed: fc.boolean() });
const sideFiles = fc.uniqueArray(
  fc.record({
    name: fc.constantFrom('-rf', 'a\nb', ' ', '.hidden', '語/deep/er', '*', 'x'.repeat(255)),
    content: fc.uint8Array(),
    mode: fc.constantFrom(0o400, 0o644, 0o755),
  }),
  { selector: ({ name }) => name, minLength: 3 },
);

test('delete then restore changes nothing', async ({ newMachine }) => {
  const property = fc.asyncProperty(fc.array(sessions, { minLength: 12 }), sideFiles, async (all, files) => {
    const machine = newMachine();
    for (const { name, doomed, ...rest } of all)
      FIXTURES[name](machine, { ...rest, cwd: doomed ? 'src/doomed' : 'src/kept', at: AT });
    const folder = claudeSession(machine, { cwd: 'src/doomed' }).path.replace(/\.jsonl$/, '');
    const paths = files.map(({ name, content, mode }) => {
      const path = machine.write(`${folder}/${name}`, content);
      chmodSync(path, mode);
      return path;
    });
    symlinkSync('nowhere', `${folder}/link`);
    const state = () => [
      Object.entries(contentsOf(machine, '.')).filter(([name]) => !name.includes('/agentps/')),
      paths.map((path) => statSync(path).mode),
    ];
    const before = state();
    const count = all.filter(({ doomed }) => doomed).length + 1;
    expect((await act(machine, 'delete', 'src/doomed')).done).toHaveLength(count);
    expect((await act(machine, 'restore', '--last')).done).toHaveLength(count);
    expect(state()).toEqual(before);
  });
  await holds(property, 10);
});
