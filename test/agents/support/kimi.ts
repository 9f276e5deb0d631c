import { createHash } from 'node:crypto';
import { NODE_24 } from './install.mjs';
import { MODEL_URL } from './model.ts';

const SETTINGS = `
default_model = "mock-large"
telemetry = false
providers.mock = { type = "openai", base_url = "${MODEL_URL}/v1", api_key = "made-up" }
models.mock-large = { provider = "mock", model = "mock-large", max_context_size = 200000 }
`;

export const KIMI = {
  command: 'kimi',
  packages: [NODE_24, '@moonshot-ai/kimi-code@2.1.0'],
  env: { KIMI_DISABLE_TELEMETRY: '1', KIMI_CODE_NO_AUTO_UPDATE: '1', KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START: '0' },
  configure(machine, root) {
    const workspace = `wd_shop_${createHash('sha256').update(root).digest('hex').slice(0, 12)}`;
    machine.write('.kimi-code/config.toml', SETTINGS);
    machine.write(`.kimi-code/workspace-trust/${workspace}`, JSON.stringify({ root, trustedAt: 1 }));
  },
  headless: (prompt) => ['-p', prompt],
  ready: /context: /,
  menu: ['/model', 'Select a model'],
  asking: 'Approve once',
};
