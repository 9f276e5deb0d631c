import { expect } from 'vitest';
import { test } from '../../support/machine.ts';
import { claudeSession } from '../../support/stores.ts';

const MODEL = {
  id: 'claude-opus-99',
  match: { equals: 'claude-opus-99' },
  prices: { input_mtok: 1e5, output_mtok: 0, cache_read_mtok: 0, cache_write_mtok: 0 },
};
const SERVER = `require('http').createServer(({ url }, response) => {
  console.log('asked', url);
  response.statusCode = url === '/missing' ? 404 : 200;
  response.end(url === '/list' ? ${JSON.stringify(JSON.stringify([{ id: 'anthropic', name: 'Anthropic', models: [MODEL] }]))} : '<html>');
}).listen(8099, '127.0.0.1', () => console.log('listening'))`;

test('prices are fetched only when asked for, and a bad answer leaves the old ones', async ({ machine }) => {
  const server = await machine.start(['node', '-e', SERVER]);
  await server.prints('listening');
  const pointAt = (path) =>
    machine.write('.config/agentps/config.toml', `[usage]\nprices_url = "http://127.0.0.1:${path}"`);
  claudeSession(machine, { model: 'claude-opus-99' });
  claudeSession(machine);

  pointAt('8099/list');
  expect((await machine.json('usage')).total.estimated_models).toEqual(['claude-opus-99']);
  expect((await machine.agentps('usage')).stdout).toMatch(/total .* ~/);
  expect(server.stdout).not.toContain('asked');
  const updated = { cost_usd: 1.00057, estimated_models: [] };
  expect((await machine.json('usage', '--update-prices')).total).toMatchObject(updated);

  for (const [path, cause] of [
    ['8099/page', 'not a price list'],
    ['8099/missing', 'status 404'],
    ['8098/list', 'ECONNREFUSED'],
  ]) {
    pointAt(path);
    expect(await machine.agentps('usage', '--update-prices')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(cause),
    });
  }
  await machine.sh('rm -r .cache');
  expect((await machine.json('usage')).total).toMatchObject(updated);
});
