import { expect } from 'vitest';
import { onTerminal } from '../../support/history.ts';
import { test } from '../../support/machine.ts';
import { claudeSession, codexSession, geminiSession, opencodeSession } from '../../support/stores.ts';

test("each agent's counts become uncached input, output with reasoning, and cache", async ({ machine }) => {
  for (const write of [claudeSession, geminiSession, opencodeSession]) write(machine);
  codexSession(machine, { archived: true });
  const { rows, total } = await machine.json('usage', '--by', 'agent');
  expect(Object.fromEntries(rows.map(({ agent, tokens }) => [agent, Object.values(tokens)]))).toEqual({
    claude: [10, 20, 300, 40],
    codex: [100, 50, 1000, 0],
    gemini: [100, 37, 400, 0],
    opencode: [100, 23, 1000, 0],
  });
  expect(total.tokens).toEqual({ input: 310, output: 130, cache_read: 2700, cache_write: 40 });
  expect(rows.find(({ agent }) => agent === 'claude').cost_usd).toBeCloseTo(
    (10 * 3 + 20 * 15 + 300 * 0.3 + 40 * 3.75) / 1e6,
    9,
  );

  const screen = await onTerminal(machine, 'agentps usage --by project');
  expect(screen).toMatch(/~\/src\/app .*█/);
  expect(screen).toContain('Costs are estimates');
});
