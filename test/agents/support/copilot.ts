import { rootCertificates } from 'node:tls';
import { MODEL_URL } from './model.ts';

export const COPILOT = {
  command: 'copilot',
  packages: ['@github/copilot@1.0.102'],
  env: {
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: `${MODEL_URL}/v1`,
    COPILOT_PROVIDER_API_KEY: 'made-up',
    COPILOT_MODEL: 'mock-large',
  },
  configure(machine, project) {
    machine.write('.copilot/config.json', JSON.stringify({ trustedFolders: [project] }));
    machine.write('.copilot/settings.json', JSON.stringify({ banner: 'never' }));
    // Its HTTP client wants these even for plain HTTP.
    machine.env.SSL_CERT_FILE = machine.write('../certificates.pem', rootCertificates.join('\n'));
  },
  headless: (prompt) => ['-p', prompt],
  ready: /mock-large/i,
  attaches: ({ prompt }) => /<pasted_content file="([^"]+)/.exec(prompt)[1],
  menu: ['/model', 'Search models'],
  asking: 'Do you want to run',
};
