import { NODE_24 } from './install.mjs';
import { MODEL_URL } from './model.ts';

const SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  security: { auth: { selectedType: 'gemini-api-key' } },
  privacy: { usageStatisticsEnabled: false },
  tools: { useRipgrep: false },
  ide: { hasSeenNudge: true },
  // A reply that quotes a screen has enough repeats to pass for a loop.
  model: { name: 'gemini-2.5-pro', disableLoopDetection: true },
};

/** By default each Gemini that starts prunes its project, and the sessions that this damages cannot be resumed. */
export function configure(machine, { prunes, asksForTrust = false, mcpServers }) {
  const general = { ...SETTINGS.general, ...(prunes ? {} : { sessionRetention: { enabled: false } }) };
  const security = { ...SETTINGS.security, folderTrust: { enabled: asksForTrust } };
  machine.write('.gemini/settings.json', JSON.stringify({ ...SETTINGS, general, security, mcpServers }));
}

export const GEMINI = {
  command: 'gemini',
  packages: ['@google/gemini-cli@0.72.0', NODE_24],
  env: { GEMINI_API_KEY: 'made-up', GOOGLE_GEMINI_BASE_URL: MODEL_URL },
  configure: (machine) => configure(machine, { prunes: false }),
  headless: (prompt) => ['-p', prompt],
  ready: 'Type your message',
  // It takes prompts before it has loaded the old conversation, which then wipes them off the screen.
  resumed: 'Answer to',
  asking: 'Allow once',
  menu: ['/model', 'Select Model'],
  beginsAtStart: true,
  fresh: '/clear',
};
