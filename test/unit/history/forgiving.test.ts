import { expect } from 'vitest';
import { test } from '../../support/fake-machine.ts';
import { found } from '../../support/history.ts';
import { claudeSession, codexSession } from '../../support/stores.ts';

test.for([
  ['invoice penny off', 'left out "penny"'],
  ['drifting', '"drift" for "drifting"'],
  ['proratoin', '"proration" for "proratoin"'],
  ['nivoice', '"invoice" for "nivoice"'],
  ['proraiton totals', '"total" for "totals"'],
  ['"total invoice"', 'each word by itself'],
])('%s finds its session under --fuzzy alone, which says how', async ([query, note], { machine }) => {
  const { id } = claudeSession(machine, {
    prompt: 'Why does the invoice total drift by one cent after proration?',
    title: 'Rounding',
  });
  claudeSession(machine, { prompt: 'Turn the lights off' });
  claudeSession(machine, { prompt: 'Switch it off' });
  expect(await found(machine, query)).toEqual([]);
  const { stdout, stderr } = await machine.agentps('search', '--json', '--fuzzy', query);
  expect([JSON.parse(stdout)[0].session, stderr]).toEqual([id, expect.stringContaining(note)]);
});

test('a forgiving search changes no query that has a hit, and keeps exclusions and filters', async ({ machine }) => {
  const exact = claudeSession(machine, { prompt: 'It keeps drifting' });
  const stem = codexSession(machine, { prompt: 'The clocks drift' });
  expect(await found(machine, '--fuzzy', 'drifting')).toEqual([exact.id]);
  expect(await found(machine, '--fuzzy', 'drifting', '--agent', 'codex')).toEqual([stem.id]);
  expect(await found(machine, '--fuzzy', 'drifted -clocks')).toEqual([exact.id]);
  expect(await found(machine, '--fuzzy', 'xylophone')).toEqual([]);
});

test('archived sessions are searched with --archived', async ({ machine }) => {
  const { id } = codexSession(machine, { prompt: 'Peel the quince', archived: true });
  expect([await found(machine, 'quince'), await found(machine, 'quince', '--archived')]).toEqual([[], [id]]);
});
