// The viewer and the tracker of activity, over real transcripts and the real handlers.
import { statSync } from 'node:fs';
import { expect } from 'vitest';
import { BUILT_IN_HANDLERS } from '../../../src/config/handlers.ts';
import { instanceIn, strictStoreOf } from '../../../src/config/instances.ts';
import { TranscriptPages } from '../../../src/queries/pages.ts';
import { ActivityTracker } from '../../../src/queries/recent.ts';
import { readPage } from '../../../src/ui/tui/pages.ts';
import { test } from '../../support/fake-machine.ts';
import { startClaude } from '../../support/stand-ins.ts';
import {
  append,
  claudeRecords,
  claudeSession,
  codexSession,
  geminiSession,
  MINUTE,
  opencodeSession,
} from '../../support/stores.ts';
import { row, View } from './view.ts';

async function rowOf(machine, name) {
  const handler = BUILT_IN_HANDLERS.find((known) => known.name === name);
  const instance = instanceIn(handler, (variable) => (variable === 'HOME' ? machine.home : undefined));
  const [source] = await handler.discover(strictStoreOf(instance), () => true);
  return row('Long', { instance, session: { id: source.id, source, lastUsed: 0, subagents: [] } });
}

/** Each row here is both what the view shows and what its pages are read from. */
const monitor = { pagesOf: (shown) => new TranscriptPages(shown) };

async function serve(view, effects) {
  for (const { request } of effects)
    await serve(view, view.send({ kind: 'page', request, page: await readPage(request, monitor, '%F', () => true) }));
}

const TURNS = 150;
const numbered = (make) =>
  Array.from({ length: TURNS }, (_, n) =>
    make.user(`Turn ${n}. ${'Añadir más. '.repeat(n === 70 ? 8000 : 0)}`, { pad: 'x'.repeat(4000) }),
  );
const turnsIn = (text) => Array.from(text.matchAll(/^Turn (\d+)\./gm), ([, n]) => Number(n));

test.for([
  ['claude', claudeSession],
  ['codex', codexSession],
  ['gemini', geminiSession],
])(
  'the viewer pages through all of a long %s conversation, and holds only part of it',
  async ([name, write], { machine }) => {
    const { path } = write(machine, { records: numbered });
    const view = new View([await rowOf(machine, name)], { columns: 200, height: 23 });
    const press = async (...keys) => {
      for (const key of keys) await serve(view, view.press(key));
    };
    await press('v');
    expect(view.text).toMatch(/Turn 149\.\n100%/);
    for (const [key, last] of [
      ['PAGE_UP', 0],
      ['PAGE_DOWN', TURNS - 1],
    ]) {
      const seen = new Set(turnsIn(view.text));
      for (let presses = 0; presses < 100 && !seen.has(last); presses++) {
        await press(key);
        const turns = turnsIn(view.text);
        expect(turns).toEqual(turns.map((_, at) => turns[0] + at));
        for (const turn of turns) seen.add(turn);
      }
      expect(seen.size).toBe(TURNS);
    }
    const { pages } = view.state.viewer;
    expect(pages.at(-1).to - pages[0].from).toBeLessThan(statSync(path).size);

    await press('/', ...'TURN', 'SPACE', ...'3.', 'ENTER');
    expect(view.painted.join()).toContain('\x1b[7mTurn 3.');
    await press('/', ...'absent', 'ENTER');
    expect(view.status).toBe('"absent" is not in this conversation');
    await press('/', ...'140.', 'ENTER', 'HOME', 'N');
    expect(turnsIn(view.text)).toContain(140);
  },
);

test('the viewer reads a conversation that is kept in a database', async ({ machine }) => {
  opencodeSession(machine);
  const view = new View([await rowOf(machine, 'opencode')]);
  await serve(view, view.press('v'));
  expect(view.text).toMatch(/User .*Fix the build.*Assistant .*It builds now/s);
});

test('the activity is that of the last call with no result, in the tracker and in show', async ({ machine }) => {
  const now = Date.now();
  const session = claudeSession(machine, { at: now - 8 * MINUTE });
  const make = claudeRecords({ ...session, at: now });
  const [run, read] = [make.tool('Bash', { command: 'make' }), make.tool('Read', { file_path: 'a' })];
  const resultOf = (call) => make.result('Done', { tool_use_id: call.message.content[0].id });
  const tracker = new ActivityTracker();
  const after = async (...records) => {
    append(session.path, records);
    return tracker.take(await rowOf(machine, 'claude'), now);
  };
  expect(await after(run, read)).toEqual({ doing: 'reading', counts: [0, 0, 0, 0, 0, 2, 0, 0, 0, 2] });
  expect(await after(resultOf(read))).toMatchObject({ doing: 'running' });

  expect(await machine.json('show', session.id)).toMatchObject({ current_activity: null });
  await startClaude(machine, session, { entry: { status: 'busy' } });
  expect(await machine.json('show', session.id)).toMatchObject({ current_activity: 'running' });
  expect(await after(make.user('Stop that'))).toEqual({ doing: null, counts: [0, 0, 0, 0, 0, 2, 0, 0, 0, 3] });
});
