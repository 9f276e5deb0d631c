import { MODEL_URL } from './model.ts';

const SETTINGS = {
  model: 'mock/large',
  small_model: 'mock/small',
  enabled_providers: ['mock'],
  autoupdate: false,
  share: 'disabled',
  permission: { bash: 'ask', edit: 'ask', webfetch: 'ask' },
  provider: {
    mock: {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: `${MODEL_URL}/v1`, apiKey: 'made-up' },
      models: { large: { name: 'Mock Large' }, small: {} },
    },
  },
};

/** What 1.x and 2.x have in common. */
export const OPENCODE = {
  command: 'opencode',
  env: {
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    npm_config_offline: 'true',
  },
  configure: (machine) => machine.write('.config/opencode/opencode.json', JSON.stringify(SETTINGS)),
  headless: (prompt) => ['run', prompt],
  ready: 'Mock Large',
  asking: 'Permission required',
  fresh: '/new',
  menu: ['/models', 'Select model'],
};
