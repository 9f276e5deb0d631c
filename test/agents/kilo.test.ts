import { expect } from 'vitest';
import { useDesk } from './support/desk.ts';
import { essentials } from './support/essentials.ts';
import { OPENCODE } from './support/opencode.ts';

const OFF = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'SHARE', 'PRESENCE', 'SESSION_INGEST'];

const desk = useDesk({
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
});

// Kilo takes some twenty seconds of a processor to start.
desk.eventually = (observe) => expect.poll(observe, { interval: 1000, timeout: 150_000 });

essentials(desk);
