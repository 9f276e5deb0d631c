import { OPENCODE } from './opencode.ts';

const OFF = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'SHARE', 'PRESENCE', 'SESSION_INGEST'];

export const KILO = {
  ...OPENCODE,
  command: 'kilo',
  packages: ['@kilocode/cli@7.7.7'],
  env: {
    ...Object.fromEntries(OFF.map((feature) => [`KILO_DISABLE_${feature}`, '1'])),
    KILO_TELEMETRY_LEVEL: 'off',
    npm_config_offline: 'true',
  },
  configure(machine) {
    // Kilo takes the same settings, in a place of its own.
    const settings = machine.read(OPENCODE.configure(machine));
    machine.write('.config/kilo/kilo.json', settings);
  },
};
