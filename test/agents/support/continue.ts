import { MODEL_URL } from './model.ts';

const MODEL = {
  name: 'mock-large',
  provider: 'openai',
  model: 'gpt-4.1',
  apiBase: `${MODEL_URL}/v1`,
  apiKey: 'made-up',
};

export const CONTINUE = {
  command: 'cn',
  packages: ['@continuedev/cli@1.5.47'],
  env: { CONTINUE_API_BASE: `${MODEL_URL}/`, CONTINUE_CLI_ENABLE_TELEMETRY: '0', CONTINUE_METRICS_ENABLED: '0' },
  configure(machine) {
    machine.write('.continue/.onboarding_complete', '');
    // JSON is YAML too.
    const settings = { name: 'offline', version: '1.0.0', schema: 'v1', models: [{ ...MODEL, roles: ['chat'] }] };
    machine.write('.continue/config.yaml', JSON.stringify(settings));
  },
  headless: (prompt) => ['-p', prompt],
  ready: /Model: mock-large[\s\S]*Ask anything/,
  clearsAfter: 1500,
  asking: 'Would you like to continue',
  menu: ['/model', 'Select Model'],
  refusesBackslash: true,
  fresh: '/clear',
  resumes: false,
};
