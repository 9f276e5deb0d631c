import { expect } from 'vitest';
import { test } from './support/machine.ts';
import { startClaude } from './support/stand-ins.ts';
import { claudeSession, codexSession, geminiSession, opencodeSession } from './support/stores.ts';

test('every agent is in one list, with the running session first', async ({ machine }) => {
  const claude = claudeSession(machine, { prompt: 'From Claude' });
  codexSession(machine, { prompt: 'From Codex' });
  geminiSession(machine, { prompt: 'From Gemini' });
  opencodeSession(machine, { prompt: 'From opencode' });
  const { pid } = await startClaude(machine, claude);

  const rows = await machine.json('list');
  expect(rows[0]).toMatchObject({ session: claude.id, pid, match: 'exact', status: 'idle' });
  expect(rows.map((row) => row.title).sort()).toEqual(['From Claude', 'From Codex', 'From Gemini', 'From opencode']);
});
