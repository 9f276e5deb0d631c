import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { about, useDesk } from './support/desk.ts';
import { NODE_24 } from './support/install.ts';
import { MODEL_URL } from './support/model.ts';
import { everydayUse } from './support/scenarios.ts';

const SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
  privacy: { usageStatisticsEnabled: false },
  tools: { useRipgrep: false },
  ide: { hasSeenNudge: true },
  model: { name: 'gemini-2.5-pro' },
};

/** By default each Gemini that starts prunes its project, and the sessions that this damages cannot be resumed. */
function configure(machine, { prunes }) {
  const general = { ...SETTINGS.general, ...(prunes ? {} : { sessionRetention: { enabled: false } }) };
  machine.write('.gemini/settings.json', JSON.stringify({ ...SETTINGS, general }));
}

const desk = useDesk({
  command: 'gemini',
  packages: ['@google/gemini-cli@0.72.0', NODE_24],
  env: { GEMINI_API_KEY: 'made-up', GOOGLE_GEMINI_BASE_URL: MODEL_URL },
  configure: (machine) => configure(machine, { prunes: false }),
  headless: (prompt) => ['-p', prompt],
  ready: 'Type your message',
  asking: 'Allow once',
  beginsAtStart: true,
  fresh: '/clear',
});

everydayUse(desk);

test('resume --in continues a session whose directory is gone', async () => {
  const { session, cwd } = await desk.pastSession(
    'topic-moved remember the colour teal',
    desk.machine.mkdir('src/old'),
  );
  rmSync(cwd, { recursive: true });
  const elsewhere = desk.machine.mkdir('src/new');
  const terminal = await (await desk.terminal('moved')).launch(`agentps resume ${session} --in ${elsewhere}`);
  expect(await terminal.ask('over-here which colour was it')).toContain('the colour teal');
  await terminal.listed({ cwd: elsewhere, session: expect.any(String), status: 'idle' });
  expect(await desk.row(session)).toMatchObject({ live: false, cwd_missing: true });
});

test('/resume moves the process to the session that is picked', async () => {
  const cwd = desk.machine.mkdir('src/picked');
  const { session } = await desk.pastSession('topic-picked hello', cwd);
  const terminal = await (await desk.terminal('picker', cwd)).launch();
  await terminal.ask('topic-behind hello');
  const { pid } = await terminal.listed({ title: about('topic-behind') });
  await terminal.enter('/resume');
  await terminal.shows('topic-picked');
  await terminal.press('Down');
  await terminal.shows(/❯.*topic-picked/);
  await terminal.press('Enter');
  await terminal.shows('Answer to topic-picked');
  await terminal.listed({ pid, session });
});

test('an agent whose unused file was pruned by later ones gets none of their sessions, and then its own', async () => {
  configure(desk.machine, { prunes: true });
  const cwd = desk.machine.mkdir('src/pruned');
  const early = await (await desk.terminal('early', cwd)).launch();
  await early.listed({ session: expect.any(String) });
  await desk.pastSession('topic-passing hello', cwd);
  await early.listed({ session: null });

  const late = await (await desk.terminal('late', cwd)).launch();
  await late.ask('topic-late hello');
  await late.listed({ title: about('topic-late') });
  await early.listed({ session: null });
  await early.ask('topic-early hello');
  await early.listed({ title: about('topic-early') });
  await late.listed({ title: about('topic-late') });
});
