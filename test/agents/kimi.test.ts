import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { about, useDesk } from './support/desk.ts';
import { essentials } from './support/essentials.ts';
import { NODE_24 } from './support/install.mjs';
import { MODEL_URL } from './support/model.ts';

const SETTINGS = `
default_model = "mock-large"
telemetry = false
providers.mock = { type = "openai", base_url = "${MODEL_URL}/v1", api_key = "made-up" }
models.mock-large = { provider = "mock", model = "mock-large", max_context_size = 200000 }
`;

const desk = useDesk({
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
});

essentials(desk);

test('one that waits for permission is blocked, and kill ends the command that it was then allowed', async () => {
  const terminal = await (await desk.terminal('asking')).launch();
  const sleepers = async () => (await desk.machine.sh('ps axo args | grep -c "^sleep 600"')).stdout.trim();
  await terminal.send('topic-asking run: sleep 600');
  const { session } = await terminal.listed({ title: about('topic-asking'), status: 'blocked' });
  await terminal.press('Enter');
  await desk.eventually(sleepers).toBe('1');
  await terminal.listed({ session, status: 'working' });

  await desk.agentps('kill', '-y', session);
  expect(await sleepers()).toBe('0');
});
