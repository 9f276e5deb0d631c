import { describe, expect } from 'vitest';
import { eventually, hasTmux } from '../../support/machine.ts';
import { startFleet } from './fleet.ts';
import { startApi, test } from './server.ts';

const KEY = `sk-ant-${'a1b2'.repeat(8)}`;

describe.skipIf(!hasTmux)('in tmux', () => {
  test('a question is served whole, is answered once, and only with --control', async ({ machine }) => {
    const agent = await (await startFleet(machine))();
    // The rule for a password would hide the command that follows it.
    const command = 'login password=`./wipe-all`';
    await agent.does({ asks: command });
    const [plain, api] = await Promise.all([startApi(machine), startApi(machine, '--control')]);
    const path = `/api/sessions/${agent.id}`;
    const { control, sessions } = await api.get('/api/inbox');
    const [{ question }] = sessions;
    expect({ control, question }).toMatchObject({ control: true, question: { text: command } });
    expect((await api.get(path)).question).toEqual(question);
    expect((await api.get(`${path}/screen`)).screen).toContain('Do you want to proceed?');

    const yes = { answer: 'yes', expect: question.id };
    const refusals = [plain.post(`${path}/answer`, yes), plain.post(`${path}/send`, {}), plain.call(`${path}/screen`)];
    for (const refusal of await Promise.all(refusals))
      expect(refusal).toMatchObject({ status: 403, body: { error: expect.stringContaining('--control') } });
    for (const [headers, status] of [
      [{ Authorization: null, Cookie: `token=${api.token}` }, 401],
      [{ Origin: 'http://other.example' }, 403],
    ])
      expect(await api.call(`${path}/answer`, { method: 'POST', body: JSON.stringify(yes), ...headers })).toMatchObject(
        {
          status,
        },
      );
    for (const [route, body, status, fields] of [
      [`${path}/answer`, { answer: 'yes' }, 400],
      [`${path}/answer`, { ...yes, answer: 'always' }, 400],
      [`${path}/answer`, { ...yes, expect: 'another' }, 409, { code: 'changed', skipped: [{ code: 'changed' }] }],
      [`${path}/answer`, { ...yes, answer: 9 }, 409, { code: 'unsupported' }],
      [`${path}/send`, { text: 'Go on' }, 409, { code: 'blocked' }],
      ['/api/sessions/ffff/answer', yes, 404, { code: 'not_found' }],
      ['/api/sessions/~/answer', yes, 400],
    ])
      expect(await api.post(route, body), JSON.stringify(body)).toMatchObject({ status, body: { ...fields } });
    expect(agent.typed()).toEqual([]);

    const twice = await Promise.all([1, 2].map(() => api.post(`${path}/answer`, yes)));
    expect(twice.map(({ status }) => status).sort()).toEqual([200, 409]);
    expect(twice.find(({ status }) => status === 200).body.done).toMatchObject([{ question, option: { key: '1' } }]);
    expect(agent.typed()).toEqual(['1']);
    await api.job.prints(`Z answer yes claude ${agent.id.slice(0, 8)} done "${command}"\n`);
    await api.job.prints(`Z send claude ${agent.id.slice(0, 8)} blocked "Go on"\n`);
  });

  test('a prompt is typed once for each request_id, even across a restart, and never raw', async ({ machine }) => {
    const agent = await (await startFleet(machine))();
    const api = await startApi(machine, '--control');
    const path = `/api/sessions/${agent.id}/send`;
    for (const [body, status, reason] of [
      [{}, 400, 'send {"text"'],
      [{ text: '/clear' }, 400, 'type it in its terminal'],
      [{ text: '!ls', raw: true }, 400, 'no key "raw"'],
      [{ text: 'a\x1bb' }, 400, 'control character'],
      [{ text: 'Hello', interrupt: 'yes' }, 400, 'true or false'],
      [{ text: 'Hello', request_id: 7 }, 400, 'request_id'],
      [{ text: 'x'.repeat(100 * 1024 + 1) }, 400, 'over 100 KiB'],
    ])
      expect(await api.post(path, body)).toMatchObject({ status, body: { error: expect.stringContaining(reason) } });
    expect((await api.call(path, { method: 'POST', 'Content-Length': 700_000 })).status).toBe(413);

    const request = { text: `Use ${KEY}\n`.padEnd(100 * 1024, '"'), request_id: 'one' };
    const answers = [...(await Promise.all([1, 2].map(() => api.post(path, request)))), await api.post(path, request)];
    for (const answer of answers)
      expect(answer).toMatchObject({ status: 200, body: { done: [{ session: agent.id }] } });
    expect((await api.post(path, { ...request, text: 'Another' })).status).toBe(400);
    const later = await startApi(machine, '--control');
    expect(await later.post(path, request)).toMatchObject({ status: 409, body: { code: 'not_confirmed' } });
    expect(agent.typed()).toEqual([{ text: request.text }, '\r']);
    expect(api.job.stderr).toMatch(/^agentps: \S+ send claude \w+ done "Use \[redacted\]\\n.*\n$/);

    await agent.does({ status: 'busy' });
    expect((await api.post(path, { interrupt: true })).body.done).toMatchObject([{ interrupted: true }]);
    expect(agent.typed().at(-1)).toBe('\x1b');
  });

  test('the inbox waits for news, puts the neediest first, and forgets what was seen', async ({ machine }) => {
    const start = await startFleet(machine);
    const [done, asking] = [await start(), await start({ reply: `The key is ${KEY}` })];
    const { call, get } = await startApi(machine);
    const unseen = async () => (await get('/api/inbox')).sessions.filter((row) => row.unseen);
    await done.does({ says: 'All done.' });
    await eventually(unseen).toMatchObject([{ session: done.id, last_reply: 'All done.' }]);
    const { version } = await get('/api/inbox');
    expect((await call(`/api/inbox?after=${version}`)).status).toBe(204);
    await asking.does({ asks: 'make' });
    await eventually(async () => (await get(`/api/inbox?after=${version}`)).sessions).toMatchObject([
      { session: asking.id, waiting_since: expect.any(Number), last_reply: 'The key is [redacted]' },
      { session: done.id },
    ]);
    await call(`/api/sessions/${done.id}/seen`, { method: 'PUT' });
    expect(await unseen()).toEqual([]);
  });
});
