import { MODEL_URL } from './model.ts';

const MOCK = {
  baseUrl: `${MODEL_URL}/v1`,
  api: 'openai-completions',
  apiKey: 'made-up',
  models: [{ id: 'mock-large' }],
};
const SETTINGS = {
  modelRoles: { default: 'mock/mock-large', smol: 'mock/mock-large' },
  disabledProviders: ['ollama', 'llama.cpp', 'lm-studio'],
  startup: { checkUpdate: false, setupWizard: false },
  marketplace: { autoUpdate: 'off' },
};

export const OMP = {
  command: 'omp',
  packages: ['bun@1.4.4', '@oh-my-pi/pi-coding-agent@18.2.3'],
  configure(machine) {
    // JSON is YAML too.
    machine.write('.omp/agent/models.yml', JSON.stringify({ providers: { mock: MOCK } }));
    machine.write('.omp/agent/config.yml', JSON.stringify(SETTINGS));
  },
  headless: (prompt) => ['-p', prompt],
  ready: /π > .*mock-large/,
  asks: 'omp --approval-mode always-ask',
  asking: 'Allow tool',
  menu: ['/settings', 'Appearance'],
};
