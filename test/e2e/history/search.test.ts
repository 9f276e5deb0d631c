import { expect } from 'vitest';
import { onTerminal, toolUse } from '../../support/history.ts';
import { test } from '../../support/machine.ts';
import { claudeSession, codexSession } from '../../support/stores.ts';

test('hits are ranked, and each has its short id and a highlighted snippet', async ({ machine }) => {
  const passing = claudeSession(machine, { records: (make) => toolUse(make, 'Bash', { command: 'ls rollback' }) });
  const devoted = codexSession(machine, { prompt: 'Plan the rollback', reply: 'The rollback is planned.' });
  const hits = await machine.json('search', 'rollb');
  expect(hits).toMatchObject([
    { session: devoted.id, snippets: ['Plan the rollback'] },
    { session: passing.id, snippets: ['ls rollback'] },
  ]);
  const screen = await onTerminal(machine, 'agentps search rollb --limit 1');
  expect(screen).toContain(hits[0].short_id);
  expect(screen).toContain('Plan the \x1b[1m\x1b[31mrollback');
  expect(screen).toContain('1 more session');
});
