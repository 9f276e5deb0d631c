import { MODEL_URL } from './model.ts';

export const GOOSE = {
  command: 'goose',
  executable: 'goose-binary-linux-x64',
  packages: ['@aaif/goose-binary-linux-x64@1.52.0'],
  env: {
    OPENAI_API_KEY: 'made-up',
    OPENAI_HOST: MODEL_URL,
    GOOSE_DISABLE_KEYRING: '1',
    // It does not start without certificates.
    SSL_CERT_DIR: '/usr/share/ca-certificates/mozilla',
  },
  configure(machine) {
    const settings = { GOOSE_PROVIDER: 'openai', GOOSE_MODEL: 'gpt-4.1', GOOSE_TELEMETRY_ENABLED: false };
    machine.write('.config/goose/config.yaml', JSON.stringify(settings));
  },
  headless: (prompt) => ['run', '-t', prompt],
  ready: 'Enter to send',
  asks: 'GOOSE_MODE=approve goose session',
  asking: 'do you allow?',
  takesKeysAtWork: false,
  redraws: 'Enter',
  storesFailure: false,
};
