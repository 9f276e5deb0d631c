import { expect } from 'vitest';
import { crush } from '../../../handlers/crush/index.ts';
import { session } from '../../support/agents/crush.ts';
import { test } from '../../support/fake-machine.ts';
import { readWith, storeOf } from '../../support/handler-reading.ts';
import { HOUR, insert, jsonLines, withSqlite } from '../../support/stores.ts';

test("a project's own sessions stay listed after a run with --data-dir", async ({ machine }) => {
  const made = [session(machine), session(machine, { dataDir: 'trial' })];
  expect((await machine.ids()).sort()).toEqual(made.map(({ id }) => id).sort());
});

test('a relative entry is placed by its namesake, or else is told of', async ({ machine }) => {
  const { id, cwd } = session(machine, { dataDir: 'src/app/.chats' });
  const projects = [
    { path: cwd, data_dir: `${cwd}/.crush` },
    { path: 'app', data_dir: '.chats' },
    { path: '../shop', data_dir: '../shop/.crush' },
  ];
  const path = machine.write('.local/share/crush/projects.json', JSON.stringify({ projects }));
  expect(await machine.json('list')).toMatchObject([{ session: id, cwd }]);
  expect(crush.lookalikes(storeOf(crush, machine))).toEqual([{ path, why: expect.stringContaining('for ../shop:') }]);
});

test("Crush's own nudge is no prompt, and a new kind of part is told of", async ({ machine }) => {
  const chat = session(machine);
  const text = 'The previous session was interrupted because it got too long, the initial user request was: `Fix`';
  const parts = JSON.stringify([{ type: 'text', data: { text } }, { type: 'dream' }]);
  withSqlite(chat.path, (database) =>
    insert(database, 'messages', { id: 'm', session_id: chat.id, role: 'user', parts }),
  );
  const { summary, prompts, events } = await readWith(crush, machine, chat);
  expect(summary).toMatchObject({ title: 'Fix the build', contextTokens: 730 });
  expect(prompts).toEqual(['Fix the build']);
  expect(events('unknown')).toMatchObject([{ kind: 'part/dream' }]);
});

test('the log tells a headless run from a typed one, as far back as it goes', async ({ machine }) => {
  const [run, typed, older] = [session(machine), session(machine), session(machine, { at: Date.now() - 3 * HOUR })];
  const time = new Date(Date.now() - 2 * HOUR).toISOString();
  const log = [{ time, msg: 'Created session for non-interactive run', session_id: run.id }];
  machine.write('src/app/.crush/logs/crush.log', jsonLines(log));
  const origins = [];
  for (const chat of [run, typed, older]) origins.push((await readWith(crush, machine, chat)).summary.origin);
  expect(origins).toEqual(['headless', 'terminal', undefined]);
});
