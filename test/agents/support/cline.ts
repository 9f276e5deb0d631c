import { MODEL_URL } from './model.ts';

const settings = { provider: 'anthropic', apiKey: 'made-up', model: 'claude-sonnet-4-5', baseUrl: `${MODEL_URL}/v1` };
const PROVIDERS = {
  version: 1,
  lastUsedProvider: 'anthropic',
  providers: { anthropic: { settings, updatedAt: '2026-01-01T00:00:00.000Z', tokenSource: 'manual' } },
};

export const CLINE = {
  command: 'cline',
  packages: ['cline@3.0.76'],
  env: { CLINE_NO_AUTO_UPDATE: '1', CLINE_DISABLE_CLINE_PASS_NOTICE: '1', CLINE_TELEMETRY_DISABLED: '1' },
  configure(machine) {
    machine.write('.cline/data/settings/providers.json', JSON.stringify(PROVIDERS));
    machine.write('.cline/data/settings/global-settings.json', '{"telemetryOptOut":true,"autoUpdateEnabled":false}');
  },
  // In its default mode it goes on until the model calls a tool to end the run.
  headless: (prompt) => ['--act', prompt],
  ready: 'Auto-approve all',
  asks: 'cline --auto-approve false',
  asking: 'Cline needs permission',
  fresh: '/clear',
  forks: false,
};
