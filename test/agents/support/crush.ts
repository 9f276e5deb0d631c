import { MODEL_URL } from './model.ts';

const SETTINGS = {
  options: { disable_metrics: true, disable_provider_auto_update: true, disable_default_providers: true },
  models: { large: { provider: 'mock', model: 'large' }, small: { provider: 'mock', model: 'large' } },
  providers: {
    mock: {
      type: 'openai-compat',
      base_url: `${MODEL_URL}/v1`,
      api_key: 'made-up',
      models: [{ id: 'large', name: 'Mock Large', context_window: 200_000, default_max_tokens: 8000 }],
    },
  },
};

export const CRUSH = {
  command: 'crush',
  packages: ['conda-forge::crush=0.46.1'],
  env: { CRUSH_DISABLE_METRICS: '1', CRUSH_DISABLE_PROVIDER_AUTO_UPDATE: '1' },
  configure(machine, project) {
    machine.write('.config/crush/crush.json', JSON.stringify(SETTINGS));
    machine.write(`${project}/.crush/init`, '');
  },
  headless: (prompt) => ['run', '-q', prompt],
  ready: 'Mock Large',
  asking: 'Permission Required',
  menu: ['C-p', 'Type to filter'],
  fresh: 'C-n',
  resumes: false,
  mayStayUnpaired: true,
};
