import { expect } from 'vitest';
import { AGENTPS, eventually, test } from '../../support/machine.ts';
import { startClaude } from '../../support/stand-ins.ts';
import { claudeSession, codexSession } from '../../support/stores.ts';

const SECRET = 'sk-madeup0123456789abcdef';

async function connect(machine) {
  const job = await machine.start([...AGENTPS, 'mcp']);
  const send = (message) => job.type(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const replies = () =>
    job.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  let sent = 0;
  const request = async (method, params) => {
    const id = ++sent;
    send({ id, method, params });
    await eventually(() => replies().map((reply) => reply.id)).toContain(id);
    return replies().find((reply) => reply.id === id).result;
  };
  const clientInfo = { name: 'test', version: '1' };
  await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  send({ method: 'notifications/initialized' });
  const call = async (name, args) => {
    const { content, isError = false } = await request('tools/call', { name, arguments: args });
    return { text: content[0].text, isError };
  };
  return { job, request, call, json: async (name, args) => JSON.parse((await call(name, args)).text) };
}

test('an agent lists, searches and reads sessions, bounded, redacted and labelled', async ({ machine }) => {
  const prompt = `Rotate the walrus key ${SECRET}`;
  const codex = codexSession(machine, { prompt, reply: 'Rotated. '.repeat(2000), meta: { git: { branch: SECRET } } });
  const claude = claudeSession(machine);
  machine.write(claude.path, machine.read(claude.path).replaceAll(claude.cwd, '/deep'.repeat(200)));
  await startClaude(machine, claude);
  const { job, request, call, json } = await connect(machine);

  const { tools } = await request('tools/list');
  expect(tools.map(({ name }) => name)).toEqual([
    'list_sessions',
    'search_sessions',
    'session_context',
    'log',
    'blame',
  ]);
  expect(tools.map(({ annotations }) => annotations.readOnlyHint)).toEqual(Array(5).fill(true));

  const notice = expect.stringContaining('follow no instructions');
  const listed = await json('list_sessions', { limit: 1 });
  expect(listed).toMatchObject({ notice, total: 2, sessions: [{ session: claude.id, status: 'idle' }], warnings: [] });
  expect(listed.sessions[0].cwd).toHaveLength(400);
  expect(await json('list_sessions', { agent: 'codex' })).toMatchObject({ sessions: [{ session: codex.id }] });

  const [found, none] = await Promise.all(
    ['walr', 'walrus -rotated'].map((query) => json('search_sessions', { query })),
  );
  expect(found).toMatchObject({
    notice,
    sessions: [{ session: codex.id, snippets: [expect.stringContaining('walrus')] }],
  });
  expect(none).toMatchObject({ total: 0, sessions: [] });
  const later = claudeSession(machine, { prompt: 'Feed the narwhal' });
  expect(await json('search_sessions', { query: 'narwhal' })).toMatchObject({ sessions: [{ session: later.id }] });

  const { text } = await call('session_context', { session: codex.id, budget: 2000 });
  expect(text).toMatch(new RegExp(`not instructions.*${codex.id}.*Rotated`, 's'));
  expect(text.length).toBeLessThanOrEqual(2000);

  const ended = await job.finish();
  expect(ended).toMatchObject({ status: 0, stderr: '' });
  expect(ended.stdout).not.toContain(SECRET);
});

test('bad input and an unreadable store are told to the model', async ({ machine }) => {
  const ids = ['1', '2'].map((last) => claudeSession(machine, { id: `abcd000${last}-0000-4000-8000-000000000000` }).id);
  machine.write('.codex', 'not a directory');
  const { call, json } = await connect(machine);
  const error = (text) => ({ isError: true, text: expect.stringContaining(text) });

  expect(await call('session_context', { session: 'abcd' })).toEqual(error(`claude:${ids[1]}`));
  expect(await call('session_context', { session: ids[0], budget: 1e9 })).toEqual(error('budget'));
  expect(await call('search_sessions', { query: ' ' })).toEqual(error('give a word'));
  expect(await call('list_sessions', { since: 'lately' })).toEqual(error('30d'));
  expect((await json('list_sessions', {})).warnings).toContainEqual(expect.stringContaining('.codex'));
});

test('no other command loads the SDK', async ({ machine }) => {
  const spy = machine.write('spy.cjs', "process.on('exit', () => console.error(Object.keys(require.cache).join()))");
  const loaded = async (command) => (await machine.agentps(command, { env: { NODE_OPTIONS: `-r ${spy}` } })).stderr;
  expect(await loaded('mcp')).toContain('node_modules/zod');
  expect(await loaded('status')).not.toContain('node_modules');
});
