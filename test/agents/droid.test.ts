// Droid's terminal needs an account, so only `droid exec` is run.
import { expect, test } from 'vitest';
import { useDesk } from './support/desk.ts';
import { CACHE } from './support/install.mjs';
import { MODEL_URL } from './support/model.ts';

const MODEL = { id: 'custom:mock-0', model: 'claude-sonnet-4-5', displayName: 'mock', provider: 'anthropic' };
const exec = (...args) => ['exec', '-m', MODEL.id, ...args];

const desk = useDesk({
  command: 'droid',
  executable: `'${CACHE}/factory-cli-linux-x64@0.225.2/lib/node_modules/@factory/cli-linux-x64/bin/droid'`,
  packages: ['@factory/cli-linux-x64@0.225.2'],
  env: { FACTORY_API_BASE_URL: MODEL_URL, FACTORY_DROID_AUTO_UPDATE_ENABLED: 'false', FACTORY_DISABLE_KEYRING: '1' },
  configure(machine) {
    const customModels = [{ ...MODEL, baseUrl: MODEL_URL, apiKey: 'made-up', maxOutputTokens: 8192 }];
    machine.write('.factory/settings.json', JSON.stringify({ customModels, cloudSessionSync: false }));
  },
  headless: exec,
});
let older = null;

test('a run has its own row beside an older session, and is killed', async () => {
  older = await desk.pastSession('topic-older remember the number 4711');
  const job = await desk.start(exec('topic-run hold: run'));
  await desk.model.receives('topic-run');
  const { short_id } = await desk.listed('topic-run', { pid: job.pid, status: 'working' });
  expect(await desk.row(older.session)).toMatchObject({ live: false, last_turn: 'done' });
  await desk.agentps('kill', '-y', short_id);
  await desk.eventually(() => desk.model.dropped()).toContain('run');
  expect(await desk.rows('--live')).toEqual([]);
});

test('a session that was deleted and restored goes on, and its total with it', async () => {
  const { session } = older;
  await desk.agentps('delete', '-y', session);
  expect(await desk.machine.ids()).not.toContain(session);
  await desk.agentps('restore', session);
  const job = await desk.start(exec('-s', session, 'later-on hold: resumed'));
  expect(await desk.model.receives('later-on')).toContain('the number 4711');
  await desk.listed('topic-older', { session, pid: job.pid });
  desk.model.release('resumed');
  await job.ended;
  expect(await desk.agentps('show', session)).toMatchObject({ user_messages: 2, tokens: { input: 200, output: 20 } });
});
