import { NODE_24 } from './install.mjs';
import { MODEL_URL } from './model.ts';

const PROVIDER = {
  id: 'local-provider-lmstudio',
  name: 'lmstudio',
  provider_type: 'lmstudio_openai',
  provider_category: 'byok',
  auth: { type: 'api', key: 'made-up' },
  base_url: `${MODEL_URL}/listing/v1`,
};

export const LETTA = {
  command: 'letta',
  packages: [NODE_24, '@letta-ai/letta-code@0.34.98'],
  env: { LETTA_CODE_TELEM: '0', DO_NOT_TRACK: '1', DISABLE_AUTOUPDATER: '1' },
  configure(machine) {
    machine.write('.letta/settings.json', JSON.stringify({ preferredBackendMode: 'local', reflectionTrigger: 'off' }));
    const providers = { version: 1, providers: { lmstudio: PROVIDER } };
    machine.write('.letta/lc-local-backend/providers/auth.json', JSON.stringify(providers));
  },
  headless: (prompt) => ['-p', prompt],
  // Its plain command reopens the directory's last conversation.
  starts: 'letta --new',
  ready: /›.*\n─+\n.*mock-large/,
  deafFor: 1500,
  afresh: 'Started new conversation',
  asks: 'letta --permission-mode standard',
  asking: 'Run this command',
  menu: ['/model', 'Esc'],
  keepsRequest: true,
  takesPrompt: false,
  forks: false,
};
