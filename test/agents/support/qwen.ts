import { NODE_24 } from './install.mjs';
import { MODEL_URL } from './model.ts';

const SETTINGS = {
  general: { enableAutoUpdate: false },
  security: { auth: { selectedType: 'openai' } },
  privacy: { usageStatisticsEnabled: false },
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
};

export function configure(machine, { asksForTrust = false, suggests = false, mcpServers } = {}) {
  const security = { ...SETTINGS.security, folderTrust: { enabled: asksForTrust } };
  const ui = { enableFollowupSuggestions: suggests };
  machine.write('.qwen/settings.json', JSON.stringify({ ...SETTINGS, security, ui, mcpServers }));
}

export const QWEN = {
  command: 'qwen',
  packages: [NODE_24, '@qwen-code/qwen-code@0.24.4'],
  env: { OPENAI_API_KEY: 'made-up', OPENAI_BASE_URL: `${MODEL_URL}/v1`, OPENAI_MODEL: 'mock-large' },
  configure: (machine) => configure(machine),
  headless: (prompt) => ['-p', prompt],
  ready: 'Type your message',
  asks: 'qwen --approval-mode default',
  hasLauncher: true,
  menu: ['/model', 'Context Window'],
  asking: 'Yes, allow once',
};
