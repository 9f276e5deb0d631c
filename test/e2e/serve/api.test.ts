import { chmodSync, existsSync } from 'node:fs';
import { expect } from 'vitest';
import { eventually } from '../../support/machine.ts';
import { registerClaude, startClaude } from '../../support/stand-ins.ts';
import { claudeSession, codexSession, DAY, opencodeSession } from '../../support/stores.ts';
import { startApi, test } from './server.ts';

const KEY = `sk-ant-${'a1b2'.repeat(8)}`;
const idsOf = (rows) => rows.map(({ session }) => session);
const naming = (name) => ({ method: 'PUT', body: JSON.stringify({ name }) });

test('the routes answer as the commands do, also all at once on a cold index', async ({ machine }) => {
  const claude = claudeSession(machine, { prompt: 'Mend the walrus parser' });
  const codex = codexSession(machine, { cwd: 'src/zoo', prompt: 'Feed the walrus', at: Date.now() - 9 * DAY });
  const opencode = opencodeSession(machine, { at: Date.now() - 3 * DAY });
  const { call, get } = await startApi(machine);
  const pairs = [
    ['/api/sessions', ['list']],
    [`/api/sessions/${claude.id.slice(0, 8)}`, ['show', claude.id]],
    [`/api/sessions/opencode:${opencode.id}/transcript`, ['show', opencode.id, '--transcript']],
    ['/api/search?q=walrus+-feed', ['search', 'walrus -feed']],
    ['/api/usage?by=agent&since=5d', ['usage', '--by', 'agent', '--since', '5d']],
    ['/api/usage?limits', ['usage', '--limits']],
    ['/api/search?file=tusk.ts', ['search', '--file', 'tusk.ts']],
  ];
  const answers = await Promise.all([...pairs, ...pairs, ...pairs].map(([path]) => get(path)));
  for (const [at, [, argv]] of pairs.entries()) {
    const printed = await machine.json(...argv);
    for (const round of [0, 1, 2]) expect(answers[at + round * pairs.length]).toMatchObject(printed);
  }
  expect(answers[1].resume_command).toContain(`claude --resume ${claude.id}`);
  expect(answers[3]).toMatchObject([{ session: claude.id, snippet_parts: [['Mend the ', 'walrus', ' parser']] }]);
  expect(answers[4].rows.map(({ key }) => key).sort()).toEqual(['claude', 'opencode']);

  for (const query of ['agent=codex', 'cwd=~/src/zoo', 'older-than=5d&live=false', `selector=${codex.id}`])
    expect(idsOf(await get(`/api/sessions?${query}`)), query).toEqual([codex.id]);
  expect(await get('/api/sessions?live')).toEqual([]);
  expect(await call('/api/sessions?limit=1')).toMatchObject({ body: [{}], headers: { 'agentps-total': '3' } });

  // One question that fails takes none of those that share its turn with it.
  const turn = await Promise.all(['/api/usage?selector=nowhere', '/api/search?q=walrus'].map((path) => call(path)));
  expect(turn.map(({ status }) => status)).toEqual([404, 200]);
  machine.write('.cache/agentps/index.sqlite', 'no database at all'.repeat(100));
  expect(idsOf(await get('/api/search?q=feed'))).toEqual([codex.id]);
});

test('a wrong request gets its status and its reason', async ({ machine }) => {
  for (const digit of '12') claudeSession(machine, { id: `abcd${digit}000-0000-4000-8000-000000000000` });
  const { call } = await startApi(machine);
  for (const [path, status, reason, options] of [
    ['/api/sessions?since=soon', 400, 'takes a duration'],
    ['/api/sessions?agent=nobody', 400, 'does not know "nobody"'],
    ['/api/sessions?cwd=', 400, 'is empty'],
    ['/api/sessions?limit=1&limit=2', 400, 'given twice'],
    ['/api/sessions?live=perhaps', 400, 'true or false'],
    ['/api/sessions?agnet=codex', 400, 'no parameter "agnet"'],
    ['/api/search', 400, 'give a word'],
    ['/api/sessions/abcd1/transcript?tail=1&offset=1', 400, 'exclude each other'],
    ['/api/sessions/ffff', 404, 'no session matches'],
    ['/api/sessions/abcd', 409, 'ambiguous'],
    ['/api/sessions/abcd1', 404, 'no route DELETE', { method: 'DELETE' }],
    ['/api/sessions/abc/name', 400, 'too short', naming('x')],
    ['/api/sessions/abcd1/name', 400, 'send {"name"', naming(7)],
    ['/api/sessions/abcd1/name', 400, 'send {"name"', { method: 'PUT', body: '{' }],
    ['/api/sessions/abcd1/name', 413, 'too large', naming('x'.repeat(5000))],
    ['/api/sessions/abcd1/name', 413, 'too large', { ...naming('x'.repeat(5000)), 'Transfer-Encoding': 'chunked' }],
  ])
    expect(await call(path, options), path).toMatchObject({ status, body: { error: expect.stringContaining(reason) } });
  expect((await call('/api/sessions/abcd')).body.candidates).toHaveLength(2);
  expect(existsSync(machine.path('.local/share/agentps/names.json'))).toBe(false);
});

test('a name shows at once, and an empty one takes it away', async ({ machine }) => {
  const { id } = claudeSession(machine);
  const { call, get } = await startApi(machine);
  expect((await call(`/api/sessions/${id}/name`, naming('Login\nbug'))).body.title).toBe('Login bug');
  expect(await get('/api/sessions')).toMatchObject([{ title: 'Login bug' }]);
  expect(await machine.json('list')).toMatchObject([{ title: 'Login bug' }]);
  expect((await call(`/api/sessions/${id}/name`, naming(''))).body.title).toBe('Fix the build');
});

test('a long transcript comes whole or in pages, and a reader that leaves frees its file', async ({ machine }) => {
  const texts = Array.from({ length: 300 }, (_, at) => `${at} ${'long '.repeat(8000)}`.trim());
  const { id } = claudeSession(machine, {
    records: (make) => [...texts.map((text) => make.reply(text)), make.tool('Bash', { command: 'ls' })],
  });
  const { call, get, open, job } = await startApi(machine);
  const path = `/api/sessions/${id}/transcript`;
  const whole = await get(path);
  expect(whole.map(({ text }) => text)).toEqual(['Fix the build', 'It builds now.', ...texts, 'ls']);
  expect(await get(`${path}?offset=100&limit=7`)).toEqual(whole.slice(100, 107));
  expect(await call(`${path}?tail=2`)).toMatchObject({ body: whole.slice(-3), headers: { 'agentps-offset': '300' } });
  for (const query of ['offset=999', 'tail=0', 'limit=0']) expect(await get(`${path}?${query}`)).toEqual([]);

  const openFiles = async () => (await machine.run(['ls', '-l', `/proc/${job.pid}/fd`])).stdout;
  await call(path, { method: 'HEAD' });
  // This reader takes nothing, so the server must wait in the middle of the file.
  const stalled = await open(path);
  expect(await get(`${path}?offset=302`)).toEqual(whole.slice(302));
  expect(await openFiles()).toContain(id);
  stalled.destroy();
  await eventually(openFiles).not.toContain(id);
  expect(job.stderr).toBe('');
});

test('annotated steps have diffs, and marks that tell of a rewrite', async ({ machine }) => {
  const edit = { file_path: 'a.ts', old_string: 'one\ntwo\nthree', new_string: `one\n${KEY}\nthree` };
  const session = claudeSession(machine, {
    records: (make) => [
      make.tool('Edit', edit),
      ...Array.from({ length: 30 }, (_, at) => make.reply(at === 20 ? 'A walrus' : 'Nothing')),
    ],
  });
  const { call, get } = await startApi(machine);
  const path = `/api/sessions/${session.id}/transcript`;
  const { body: steps, headers } = await call(`${path}?annotated`);
  expect(steps[2].diff).toBe(' one\n-two\n+[redacted]\n three');
  expect(await get(`${path}?annotated&offset=5`)).toEqual(steps.slice(5));
  expect((await call(`${path}?unless=${headers['agentps-stamp']}`)).status).toBe(204);
  expect((await call(`${path}?find=walrus`)).headers).toMatchObject({ 'agentps-found': '23', 'agentps-offset': '13' });
  expect((await call(`${path}?find=sk-ant-a1b2`)).headers).not.toHaveProperty('agentps-found');

  machine.write(session.path, machine.read(session.path).replace('It builds now.', 'It still fails.'));
  const marks = async () => (await get(`${path}?annotated`)).map(({ mark }, at) => mark === steps[at].mark);
  expect(await marks()).toEqual(steps.map((_, at) => at === 0));

  for (const flags of [[], ['--html']]) {
    const { body, headers } = await call(`/api/sessions/${session.id}/export?html=${flags.length}`);
    expect(body).toBe((await machine.agentps('export', session.id, ...flags)).stdout);
    expect(headers['content-disposition']).toMatch(/^attachment; filename="claude-\w{8}\.(md|html)"$/);
  }
});

test('a change to the configuration is taken up, and a broken one is named', async ({ machine }) => {
  claudeSession(machine, { model: 'homemade' });
  const { call, get } = await startApi(machine);
  expect(await get('/api/sessions?cost')).toMatchObject([{ cost_usd: null, unpriced_models: ['homemade'] }]);
  machine.write('.config/agentps/config.toml', '[prices.homemade]\ninput = 1000\noutput = 1000\n');
  await eventually(async () => (await get('/api/usage')).total.cost_usd).toBe(0.37);
  machine.write('.config/agentps/config.toml', '[prices');
  await eventually(async () => (await call('/api/usage')).headers['agentps-problems']).toContain('still in use');
  expect((await get('/api/usage')).total.cost_usd).toBe(0.37);
});

test('no secret is served, and a store that cannot be read is named', async ({ machine }) => {
  machine.write(
    '.config/agentps/config.toml',
    `[[extra]]\nname = "work"\nhandler = "claude"\ndir = "~/work"\n[extra.env]\nANTHROPIC_API_KEY = "${KEY}"\n`,
  );
  const session = claudeSession(machine, { store: 'work', prompt: `Rotate ${KEY} today` });
  machine.write(session.path, machine.read(session.path).replaceAll(session.cwd, machine.mkdir(`src/${KEY}`)));
  await startClaude(machine, session, { entry: { store: 'work', status: 'waiting', waitingFor: `use of ${KEY}` } });
  codexSession(machine);
  chmodSync(machine.path('.codex/sessions'), 0);
  const { call, get } = await startApi(machine);

  const path = `/api/sessions/${session.id}`;
  for (const route of ['/api/sessions', path, `${path}/transcript`, '/api/search?q=rotate']) {
    const { body, headers } = await call(route);
    expect(JSON.stringify(body)).toContain('Rotate [redacted] today');
    expect(JSON.stringify(body)).not.toContain(KEY);
    // An answer about one Claude session does not need Codex's store.
    const problems = route.startsWith(path) ? [] : [{ agent: 'codex', incomplete: true }];
    expect(JSON.parse(headers['agentps-problems'] ?? '[]')).toMatchObject(problems);
  }
  expect(await get(path)).toMatchObject({
    resume_command: `agentps resume work:${session.id}`,
    waiting_for: 'use of [redacted]',
  });
});

test('events tell of a start, a change of status and an end', async ({ machine }) => {
  const session = claudeSession(machine);
  const response = await (await startApi(machine)).open('/api/events');
  expect(response.headers['content-type']).toBe('text/event-stream');
  let received = '';
  response.on('data', (chunk) => {
    received += chunk;
  });
  const latest = () =>
    [...received.matchAll(/^data: (.*)\n\n/gm)].map(([, json]) => JSON.parse(json)).findLast((row) => row.session);

  const agent = await startClaude(machine, session);
  await eventually(latest).toMatchObject({ event: 'started', session: session.id, status: 'idle' });
  await registerClaude(machine, agent.pid, session, { status: 'busy' });
  await eventually(latest).toMatchObject({ event: 'status', status: 'working', previous_status: 'idle' });
  await machine.signal(agent.pid);
  await eventually(latest).toMatchObject({ event: 'ended', live: false });
  response.destroy();
});
