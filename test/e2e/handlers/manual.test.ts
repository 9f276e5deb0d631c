import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROJECT } from '../../support/home.ts';

test('the table of agents in the manual is the one that the handlers give', () => {
  const made = execFileSync(process.execPath, [`${PROJECT}/scripts/agents-table.mjs`], { encoding: 'utf8' });
  expect(readFileSync(`${PROJECT}/docs/agents.md`, 'utf8')).toBe(made);
});
