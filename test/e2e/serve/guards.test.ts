import { once } from 'node:events';
import { chmodSync, statSync } from 'node:fs';
import { request } from 'node:https';
import { renderUnicodeCompact } from 'uqr';
import { expect } from 'vitest';
import { AGENTPS } from '../../support/machine.ts';
import { startAgent } from '../../support/stand-ins.ts';
import { claudeSession } from '../../support/stores.ts';
import { startApi, startServer, test } from './server.ts';

test('every API route needs the token, and every route our own Host and Origin', async ({ machine }) => {
  const { id } = claudeSession(machine);
  const { call, token, port, url, job } = await startApi(machine);
  const statusOf = async (path, options) => (await call(path, options)).status;
  expect(url).toBe(`http://127.0.0.1:${port}/?token=${token}`);
  expect(token).toMatch(/^[0-9a-f]{48}$/);

  const ofSession = ['', '/transcript', '/export', '/screen'].map((end) => `sessions/${id}${end}`);
  const routes = ['sessions', ...ofSession, 'search?q=fix', 'usage', 'events', 'inbox', 'places', 'none'];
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

  machine.write('notes', 'Not a token');
  for (const [args, status, reason] of [
    [['--port', `${port}`], 1, 'it is in use'],
    [['--port', '70000'], 2, 'from 0 to 65535'],
    [['--listen', 'everywhere'], 2, 'takes an IP address'],
    [['--control', '--listen', '0.0.0.0'], 2, 'needs encryption'],
    [['--control', '--public-url', 'http://devbox.example'], 2, 'needs encryption'],
    [['--public-url', 'devbox.example'], 2, 'takes an address'],
    [['--cert', 'cert.pem'], 2, 'give both'],
    [['--cert', 'notes', '--key', 'notes'], 2, 'as PEM files'],
    [['--token-file', 'notes'], 2, 'name a new file'],
  ]) {
    const stderr = expect.stringMatching(`^agentps: .*${reason}.*\n$`);
    expect(await machine.agentps('serve', ...args)).toMatchObject({ status, stdout: '', stderr });
  }

  const plain = await machine.start([...AGENTPS, 'serve']);
  await plain.prints('\n');
  expect(plain.stdout).toMatch(/^http:\/\/127\.0\.0\.1:7419\/\?token=\w+\n$/);
  expect(plain.stdout).not.toContain(token);
});

test('--control is refused under an agent', async ({ machine }) => {
  const script = `console.log(require('child_process').spawnSync('agentps', ['serve', '--control']).stderr + '');`;
  const agent = await startAgent(machine, 'claude', { script });
  expect(agent.stdout).toContain('only a person may start --control, and agentps runs under claude');
});

test("a proxy's name is let in, and its link is a QR code", async ({ machine }) => {
  const { call, url, token } = await startApi(
    machine,
    '--control',
    '--public-url',
    'https://Devbox.example:8443/fleet',
  );
  expect(url).toBe(`https://devbox.example:8443/fleet/?token=${token}`);
  const Origin = 'https://devbox.example:8443';
  for (const [headers, status] of [
    [{ Host: 'devbox.example:8443', Origin }, 200],
    [{ Origin }, 200],
    [{ Origin: 'https://devbox.example' }, 403],
    [{ Host: 'other.example', Origin }, 403],
  ])
    expect((await call('/api/sessions', headers)).status, JSON.stringify(headers)).toBe(status);

  const plain = await machine.start([...AGENTPS, 'serve', '--port', '0', '--public-url', 'https://devbox.example']);
  await plain.prints('\n');
  const [link] = plain.stdout.split('\n');
  expect(link).toMatch(/^https:\/\/devbox\.example\/\?token=\w+$/);
  await plain.prints(renderUnicodeCompact(link, { border: 2 }));
});

test('with a certificate, --control may listen beyond this machine', async ({ machine }) => {
  const subject = '-subj /CN=localhost -newkey ec -pkeyopt ec_paramgen_curve:prime256v1';
  await machine.sh(`openssl req -x509 -nodes ${subject} -keyout key.pem -out cert.pem`);
  const flags = '--control --listen 0.0.0.0 --cert cert.pem --key key.pem'.split(' ');
  const { url, token, socketPath, job } = await startApi(machine, ...flags);
  expect(url).toMatch(/^https:/);
  const headers = { Authorization: `Bearer ${token}` };
  const options = { socketPath, path: '/api/inbox', headers, ca: machine.read('cert.pem'), agent: false };
  const [response] = await once(request(options).end(), 'response');
  expect([response.resume().statusCode, job.stderr]).toEqual([200, '']);
});

test('a token file is made private, is used again, and must stay private', async ({ machine }) => {
  const first = await startServer(machine, '--token-file', 'keys/token');
  expect(machine.read('keys/token')).toBe(`${first.token}\n`);
  expect(statSync(machine.path('keys/token')).mode & 0o777).toBe(0o600);
  expect((await startServer(machine, '--token-file', '~/keys/token')).token).toBe(first.token);
  chmodSync(machine.path('keys/token'), 0o644);
  const { status, stderr } = await machine.agentps('serve', '--token-file', 'keys/token');
  expect([status, stderr]).toEqual([2, expect.stringContaining('chmod 600')]);
});

test('only serve loads hono', async ({ machine }) => {
  const env = { NODE_DEBUG: 'module' };
  expect((await machine.agentps('list', { env })).stderr).not.toContain('hono');
  expect((await machine.agentps('serve', '--port', '1', { env })).stderr).toContain('hono');
});
