import { expect, test } from 'vitest';
import { COPILOT } from '../support/copilot.ts';
import { about, useDesk } from '../support/desk.ts';
import { dialogs, LONG_COMMAND, LONG_TEXT, labelsOf, TILL } from '../support/dialogs.ts';
import { MODEL_URL } from '../support/model.ts';
import { Driven, leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk({
  ...COPILOT,
  configure(machine, project) {
    COPILOT.configure(machine, project);
    const till = { ...TILL, type: 'local', tools: ['*'] };
    machine.write('.copilot/mcp-config.json', JSON.stringify({ mcpServers: { till } }));
  },
});
const run = typing(desk);
const { calling, answers, refusesAfter, modelIsTold, takesForCommands } = dialogs(desk, run);

test('beside its side bar, each kind of request says what it is about', async () => {
  const { agent } = run;
  await agent.terminal.press('Left');
  await agent.terminal.shows('use sidebar');
  const path = `${desk.project}/notes.txt`;
  const fetch = `curl ${MODEL_URL}/page`;
  for (const [tool, input, text, reply] of [
    ['create', { path, file_text: LONG_TEXT }, path, 'yes'],
    ['edit', { path, old_str: 'line 3.', new_str: 'three' }, path, 'yes'],
    ['view', { path: '/etc/hostname' }, '/etc/hostname', 'no'],
    ['bash', { command: LONG_COMMAND, description: 'Many' }, LONG_COMMAND, 'yes'],
    ['bash', { command: fetch, description: 'Fetch' }, fetch, 'no'],
    ['till-ring', { item: 'tea' }, about('"item": "tea"'), 'yes'],
  ]) {
    await calling(tool, input);
    await answers(reply, { kind: 'permission', text });
    await agent.rests();
  }
  expect(desk.machine.read(path)).toContain('three');
  expect(agent.made('many-69')).toBe(true);
  await modelIsTold('rang up tea');
  await refusesAfter(['Left'], 'focus timeline', ['Right']);
  await agent.terminal.press('Right');
  await agent.terminal.shows('open sidebar');
});

test("a sub-agent's request is its own command, and is not answered while a text field is open", async () => {
  const { agent } = run;
  await calling('task', {
    description: 'Tidy up',
    name: 'tidy',
    agent_type: 'general-purpose',
    prompt: 'go run: touch delegated',
  });
  await agent.asks({ tool: 'bash', text: 'touch delegated' });
  await agent.terminal.press('3');
  await agent.terminal.shows('❯ 3.');
  await agent.refuses('draft', 'answer', 'yes');
  await agent.terminal.press('Up');
  await agent.terminal.shows('❯ 2.');
  await agent.does('answer', 'yes');
  await agent.rests();
  expect(agent.made('delegated')).toBe(true);
});

test('a choice is picked by its place in the list', async () => {
  const { agent } = run;
  const properties = { colour: { type: 'string', title: 'Colour', enum: ['Yes', 'Blue'] } };
  await calling('ask_user', { message: 'Which colour?', requestedSchema: { properties } });
  expect(labelsOf(await agent.asks({ kind: 'choice', text: about('Which colour?') })).slice(0, 2)).toEqual([
    'Yes',
    'Blue',
  ]);
  for (const reply of ['yes', '3']) await agent.refuses('unsupported', 'answer', reply);
  await agent.terminal.press('Down', 'Down');
  await agent.terminal.shows('Type your answer...');
  await agent.refuses('draft', 'answer', '2');
  await agent.terminal.press('Up');
  await agent.terminal.shows('❯ Blue');
  await agent.terminal.press('Up');
  await agent.terminal.shows('❯ Yes');
  await agent.does('answer', '2');
  await agent.terminal.shows('└ Blue');
  await agent.rests();
});

test('a plan is turned down, and then approved without autopilot', async () => {
  const { agent } = run;
  await agent.terminal.press('BTab');
  const summary = '# Plan\n1. Do this\n2. Do **that**';
  for (const reply of ['no', 'yes']) {
    await agent.terminal.shows('· Plan ·');
    await calling('exit_plan_mode', { summary });
    await answers(reply, { tool: 'exit_plan_mode', text: summary });
    await agent.rests();
  }
  await agent.terminal.shows('· Interactive · Manual Approval');
});

test("nothing is typed into its search, shell mode, help, tabs or vim's normal mode, and no command by mistake", async () => {
  await takesForCommands('exit', '$');
  await refusesAfter(['C-r'], 'reverse-i-search', ['Escape']);
  await refusesAfter(['!'], 'exit shell mode', ['Escape']);
  await refusesAfter(['?'], 'close help', ['Escape']);
  await refusesAfter(['Tab'], '[Sessions]', ['Escape']);
  await run.agent.does('send', '--raw', '/vim');
  await run.agent.terminal.shows(/INSERT|NORMAL/);
  await refusesAfter(['Escape'], 'NORMAL', ['i']);
});

test('a folder is trusted only by number, and of two sessions in one process only the one on screen takes a prompt', async () => {
  const terminal = await desk.terminal('trusting', desk.machine.mkdir('untrusted'));
  await terminal.run('copilot');
  const agent = new Driven(desk, terminal);
  await agent.asks({ kind: 'other', text: about('untrusted') });
  await agent.refuses('unsupported', 'answer', 'yes');
  await agent.does('answer', '1');
  await agent.rests();

  await agent.does('send', 'topic-behind hold: behind');
  const { session: behind } = await desk.listed('topic-behind', { status: 'working' });
  await agent.does('send', '--raw', '/new');
  await desk.eventually(() => terminal.rows()).toHaveLength(2);
  const { session } = (await terminal.rows()).find((row) => row.session !== behind);
  const { stdout } = await desk.machine.agentps('send', '--json', behind, 'topic-never hello');
  expect(JSON.parse(stdout).skipped).toMatchObject([{ code: 'no_terminal' }]);
  expect(await desk.machine.agentps('send', session, 'topic-front hello', '--wait')).toMatchObject({ status: 0 });
  await terminal.close();
});

leavesShellAlone(desk, run);
