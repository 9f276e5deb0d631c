import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useDesk } from './support/desk.ts';
import { OPENCODE } from './support/opencode.ts';
import { undoesATurn } from './support/undo.ts';

// The last release that keeps its sessions in JSON files.
const desk = useDesk({ ...OPENCODE, packages: ['opencode-ai@1.1.65'] });

test('a session in JSON files is listed, counted, searched, deleted and restored', async () => {
  const { session, model } = await desk.pastSession('topic-files remember the quince');
  const store = desk.machine.path('.local/share/opencode');
  expect([model, existsSync(`${store}/opencode.db`)]).toEqual(['large', false]);
  const shown = await desk.agentps('show', session);
  expect(shown).toMatchObject({ user_messages: 1, assistant_messages: 1, tokens: { input: 100, output: 10 } });
  expect(await desk.agentps('search', 'quince')).toMatchObject([{ session }]);

  await desk.agentps('delete', '-y', session);
  expect([await desk.rows(), readdirSync(`${store}/storage/part`)]).toEqual([[], []]);
  await desk.agentps('restore', session);
  const terminal = await (await desk.terminal('resumed')).launch(`agentps resume ${session}`);
  await terminal.shows('Answer to topic-files');
  await terminal.listed({ session });
  // This release outlives SIGTERM.
  await desk.agentps('kill', '-y', session);
});

undoesATurn(desk);
