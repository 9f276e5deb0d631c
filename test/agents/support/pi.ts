import { NODE_24 } from './install.mjs';
import { MODEL_URL } from './model.ts';

const SETTINGS = { defaultProvider: 'mock', defaultModel: 'mock-large', defaultProjectTrust: 'always' };
const MOCK = {
  baseUrl: `${MODEL_URL}/v1`,
  api: 'openai-completions',
  apiKey: 'made-up',
  models: [{ id: 'mock-large' }],
};

export const PI = {
  command: 'pi',
  packages: [NODE_24, '@earendil-works/pi-coding-agent@1.10.0'],
  env: { PI_OFFLINE: '1' },
  configure(machine) {
    machine.write('.pi/agent/settings.json', JSON.stringify(SETTINGS));
    machine.write('.pi/agent/models.json', JSON.stringify({ providers: { mock: MOCK } }));
  },
  headless: (prompt) => ['-p', prompt],
  ready: 'mock-large',
  menu: ['/model', 'Model Name'],
};
