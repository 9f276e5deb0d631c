import { expect } from 'vitest';
import { AGENTPS } from '../../support/machine.ts';
import { claudeSession } from '../../support/stores.ts';
import { startApi, test } from './server.ts';

test('every API route needs the token, and every route our own Host and Origin', async ({ machine }) => {
  const { id } = claudeSession(machine);
  const { call, token, port, url, job } = await startApi(machine);
  const statusOf = async (path, options) => (await call(path, options)).status;
  expect(url).toBe(`http://127.0.0.1:${port}/?token=${token}`);
  expect(token).toMatch(/^[0-9a-f]{48}$/);

  const routes = ['sessions', `sessions/${id}`, `sessions/${id}/transcript`, 'search?q=fix', 'usage', 'events', 'none'];
  for (const Authorization of [null, 'Bearer', token, `Basic ${token}`, `Bearer ${token}0`, 'Bearer é?']) {
    for (const route of routes) expect(await statusOf(`/api/${route}`, { Authorization }), route).toBe(401);
    expect(await statusOf(`/api/sessions/${id}/name`, { Authorization, method: 'PUT', body: '{"name":"x"}' })).toBe(
      401,
    );
  }
  expect(await statusOf(`/api/sessions?token=${token}`, { Authorization: null })).toBe(401);

  for (const path of ['/', '/api/sessions']) {
    for (const Host of ['other.example', '127.0.0.1.example', `localhost.example:${port}`, '192.0.2.1'])
      expect(await statusOf(path, { Host }), Host).toBe(403);
    for (const Origin of ['http://other.example', 'null', 'http://127.0.0.1:1'])
      expect(await statusOf(path, { Origin }), Origin).toBe(403);
    for (const Host of [`127.0.0.1:${port}`, 'localhost:9000', '[::1]:9000'])
      expect(await statusOf(path, { Host, Origin: `http://${Host}` }), Host).toBe(200);
  }
  expect(await statusOf(`/api/search?q=${'x'.repeat(17_000)}`)).toBe(431);

  for (const path of ['/', '/api/sessions']) {
    const { headers, body } = await call(path, { Authorization: null });
    expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(headers).toMatchObject({ 'cache-control': 'no-store', 'referrer-policy': 'no-referrer' });
    expect(JSON.stringify(body)).not.toContain(token);
  }
  expect(job.stderr).toBe('');
});

test('listening elsewhere gives a warning, and a wrong flag one line', async ({ machine }) => {
  const { call, job, port, token } = await startApi(machine, '--listen', '0.0.0.0');
  await job.prints('without encryption');
  expect((await call('/api/sessions', { Host: '192.0.2.1:80' })).status).toBe(200);
  expect((await call('/api/sessions', { Host: 'other.example' })).status).toBe(403);

  for (const [args, status, reason] of [
    [['--port', `${port}`], 1, 'it is in use'],
    [['--port', '70000'], 2, 'from 0 to 65535'],
    [['--listen', 'everywhere'], 2, 'takes an IP address'],
  ]) {
    const stderr = expect.stringMatching(`^agentps: .*${reason}.*\n$`);
    expect(await machine.agentps('serve', ...args)).toMatchObject({ status, stdout: '', stderr });
  }

  const plain = await machine.start([...AGENTPS, 'serve']);
  await plain.prints('\n');
  expect(plain.stdout).toMatch(/^http:\/\/127\.0\.0\.1:7419\/\?token=\w+\n$/);
  expect(plain.stdout).not.toContain(token);
});

test('only serve loads hono', async ({ machine }) => {
  const env = { NODE_DEBUG: 'module' };
  expect((await machine.agentps('list', { env })).stderr).not.toContain('hono');
  expect((await machine.agentps('serve', '--port', '1', { env })).stderr).toContain('hono');
});
