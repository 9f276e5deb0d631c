import { NODE_24 } from './install.mjs';
import { MODEL_URL } from './model.ts';

const SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
  privacy: { usageStatisticsEnabled: false },
  tools: { useRipgrep: false },
  ide: { hasSeenNudge: true },
  model: { name: 'gemini-2.5-pro' },
};

/** By default each Gemini that starts prunes its project, and the sessions that this damages cannot be resumed. */
export function configure(machine, { prunes }) {
  const general = { ...SETTINGS.general, ...(prunes ? {} : { sessionRetention: { enabled: false } }) };
  machine.write('.gemini/settings.json', JSON.stringify({ ...SETTINGS, general }));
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
  beginsAtStart: true,
  fresh: '/clear',
};
