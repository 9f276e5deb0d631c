import { test } from 'vitest';
import { about, useDesk } from './support/desk.ts';
import { essentials, takesHandoff } from './support/essentials.ts';
import { NODE_24 } from './support/install.mjs';
import { MODEL_URL } from './support/model.ts';

const SETTINGS = { defaultProvider: 'mock', defaultModel: 'mock-large', defaultProjectTrust: 'always' };
const MOCK = {
  baseUrl: `${MODEL_URL}/v1`,
  api: 'openai-completions',
  apiKey: 'made-up',
  models: [{ id: 'mock-large' }],
};

const desk = useDesk({
  command: 'pi',
  packages: [NODE_24, '@earendil-works/pi-coding-agent@1.10.0'],
  env: { PI_OFFLINE: '1' },
  configure(machine) {
    machine.write('.pi/agent/settings.json', JSON.stringify(SETTINGS));
    machine.write('.pi/agent/models.json', JSON.stringify({ providers: { mock: MOCK } }));
  },
  headless: (prompt) => ['-p', prompt],
  ready: 'mock-large',
});

essentials(desk);
takesHandoff(desk);

test('/new moves the process to the new session, and a running tool makes the match exact', async () => {
  const terminal = await (await desk.terminal('moving')).launch();
  await terminal.ask('topic-before hello');
  await terminal.enter('/new');
  await desk.eventually(() => terminal.screen()).not.toContain('Answer to topic-before');
  await terminal.ask('topic-after hello');
  const { session } = await terminal.listed({ title: about('topic-after'), match: 'inferred', status: 'idle' });

  await terminal.send('topic-after run: sleep 600');
  await terminal.listed({ session, match: 'exact', status: 'working' });
  await desk.agentps('kill', '-y', session);
});
