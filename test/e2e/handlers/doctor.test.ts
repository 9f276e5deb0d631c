import { chmodSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../../support/machine.ts';

test('it names trouble with a store, the configuration, the cache and the trash', async ({ machine }) => {
  chmodSync(machine.mkdir('.codex/sessions'), 0);
  machine.write('.config/agentps/config.toml', 'colour = true');
  machine.write('.cache/agentps/index.sqlite', 'not a database, whatever its name may say');
  machine.write('.local/share/agentps/trash/one/manifest.json', '{"format": 99}');
  const { status, stdout } = await machine.agentps('doctor');
  expect(stdout).toMatch(/error: cannot read \S+sessions: permission denied/);
  expect(stdout).toMatch(/warning: \S+ unknown key colour/);
  expect(stdout).toContain('warning: the search index cannot be used');
  expect(stdout).toMatch(/error: cannot use \S+one: it has format 99/);
  expect(status).toBe(1);
});
