import { expect, test } from 'vitest';
import { AGENTPS, PROJECT } from '../support/machine.ts';
import { CODEX } from './support/codex.ts';
import { useDesk } from './support/desk.ts';
import { NODE_24 } from './support/install.mjs';
import { MODEL_URL } from './support/model.ts';

const CONTEXT_CHARS = 3000;
const PI = {
  command: 'pi',
  packages: [NODE_24, '@earendil-works/pi-coding-agent@1.10.0'],
  env: { PI_OFFLINE: '1' },
  ready: 'mock-hub',
  configure(machine) {
    const mock = { baseUrl: `${MODEL_URL}/v1`, api: 'openai-completions', apiKey: 'made-up' };
    const settings = { defaultProvider: 'mock', defaultModel: 'mock-hub', sessionHub: { contextChars: CONTEXT_CHARS } };
    machine.write('.pi/agent/settings.json', JSON.stringify(settings));
    machine.write(
      '.pi/agent/models.json',
      JSON.stringify({ providers: { mock: { ...mock, models: [{ id: 'mock-hub' }] } } }),
    );
  },
};

const desk = useDesk(PI);
const NOTE = 'The walrus is weighed on Tuesday.';
let codex = null;
let terminal = null;

const hides = (text) => desk.eventually(() => terminal.screen()).not.toContain(text);

test('pi installs the package, beside a Codex session', async () => {
  // pi has a newer Node first on its PATH than the one that SQLite was built for.
  desk.machine.install('agentps', `#!/bin/sh\nexec '${AGENTPS.join("' '")}' "$@"`);
  await desk.add(CODEX);
  const prompt = `topic-zoo ${NOTE} ${'So it goes on. '.repeat(600)}`;
  expect(await desk.machine.run(['codex', ...CODEX.headless(prompt)], { cwd: desk.project })).toMatchObject({
    status: 0,
  });
  [codex] = await desk.rows();

  expect(await (await desk.start(['install', PROJECT])).ended).toMatchObject({ status: 0 });
  terminal = await (await desk.terminal('hub')).launch();
});

test('v reads a session, and the model is sent none of it', async () => {
  await terminal.enter('/session-search walrus');
  await terminal.shows(/Sessions with walrus: 1 of 1\s+> codex +\d+m ago +topic-zoo/);
  await terminal.press('v');
  await terminal.shows('the model sees none of this');
  await terminal.press('End');
  await terminal.shows('Answer to topic-zoo');
  await terminal.press('q');
  await terminal.shows('enter import');
  await terminal.press('q');
  await hides('enter import');

  const request = await terminal.ask('topic-first hello');
  expect(request).not.toContain('walrus');
  for (const offered of ['session_hub_search', 'session_hub_context', 'session-hub/SKILL.md'])
    expect(request).toContain(offered);
});

test('Enter imports it, collapsed and within contextChars, and the model receives its text', async () => {
  await terminal.press('M-r');
  await terminal.shows('Sessions: 1 of 1');
  await terminal.press('Enter');
  await terminal.shows(new RegExp(`Imported codex:${codex.session}, about \\d{3} tokens`));
  expect(await terminal.screen()).not.toContain('So it goes on');

  const { messages } = JSON.parse(await terminal.ask('topic-second hello'));
  const { document } = await desk.agentps('handoff', codex.session, '--budget', `${CONTEXT_CHARS}`);
  expect(document).toContain(NOTE);
  expect(messages.flatMap(({ content }) => content).map((part) => part.text ?? part)).toContain(document);

  await terminal.press('C-o');
  await terminal.shows('So it goes on');
  await terminal.press('C-o');
});

test('a wrong id is explained, and no shell sees it', async () => {
  await terminal.enter('/session-handoff --to=$(id)');
  await terminal.shows('no session matches "--to=$(id)"');
});

test('the native command is shown before it runs, and pi comes back after it', async () => {
  const resumed = () => desk.commands().filter((line) => line.startsWith('resume'));
  await terminal.enter(`/session-native ${codex.short_id}`);
  await terminal.shows(/Run this\?.*codex resume/s);
  expect(resumed()).toEqual([]);
  await terminal.press('Enter');
  await terminal.shows(CODEX.ready);
  expect(resumed()).toEqual([expect.stringContaining(codex.session)]);
  await terminal.enter('/quit');
  await hides('gpt-6');
  await terminal.shows(PI.ready);
  await terminal.ask('topic-third hello');
});

// The mock calls only a shell tool on this API, so a second extension stands in for the model.
const CALLER = `
import { writeFileSync } from 'node:fs';
import { registerTools } from '${PROJECT}/pi/tools.ts';
export default (pi) => {
  const tools = {};
  registerTools({ ...pi, registerTool: (tool) => (tools[tool.name] = tool) });
  const call = async (name, input) => (await tools[name].execute('call', input)).content[0].text;
  pi.registerCommand('call', { async handler() {
    const { sessions } = JSON.parse(await call('session_hub_search', { query: 'walrus -narwhal' }));
    const document = await call('session_hub_context', { session: sessions[0].session, budget: 50000 });
    writeFileSync('answers.json', JSON.stringify({ sessions, document }));
  } });
};`;

test('the tools find and read it, and cannot exceed contextChars', async () => {
  const job = await desk.start(['-e', desk.machine.write('caller.ts', CALLER), '-p', '/call']);
  expect(await job.ended).toMatchObject({ status: 0, stderr: '' });
  const { sessions, document } = JSON.parse(desk.machine.read('src/shop/answers.json'));
  expect(sessions[0]).toMatchObject({ session: codex.session, agent: 'codex' });
  expect(document).toContain(NOTE);
  expect(document.length).toBeLessThanOrEqual(CONTEXT_CHARS);
});
