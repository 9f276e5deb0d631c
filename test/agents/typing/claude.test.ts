import { expect, test } from 'vitest';
import { CLAUDE } from '../support/claude.ts';
import { useDesk } from '../support/desk.ts';
import { Driven, leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk(CLAUDE);
const run = typing(desk);

const calling = (...tools) =>
  run.agent.does('send', `topic-call ${desk.model.script(`call-${desk.model.requests().length}`, { tools })}`);
const bash = (command) => ({ name: 'Bash', input: { command } });
const labelsOf = ({ options }) => options.map(({ label }) => label);

test('two questions with one text have two ids, and watch reports each', async () => {
  const { agent } = run;
  const watch = await desk.machine.startAgentps('watch', '--status', 'blocked', '-d', '0.2');
  await calling(bash('touch twin'), bash('touch twin'), bash('touch third'));
  const ids = [];
  for (const text of ['touch twin', 'touch twin', 'touch third']) {
    const { id } = await agent.asks({ tool: 'Bash', text });
    await watch.prints(id);
    for (const old of ids) await agent.refuses('changed', 'answer', 'yes', '--expect', old);
    await agent.does('answer', 'yes', '--expect', id);
    ids.push(id);
  }
  await agent.rests();
  await desk.machine.signal(watch.pid);
});

test('a write, an edit and a read name their file', async () => {
  const { agent } = run;
  const path = `${desk.project}/notes.txt`;
  const content = Array.from({ length: 90 }, (_, at) => `line ${at}.`).join('\n');
  for (const [name, input] of [
    ['Write', { file_path: path, content }],
    ['Edit', { file_path: path, old_string: 'line 3.', new_string: 'three' }],
    ['Write', { file_path: path, content: 'short' }],
    ['Read', { file_path: desk.machine.write('elsewhere/secret.txt', 'text') }],
  ]) {
    await calling({ name, input });
    await agent.asks({ kind: 'permission', tool: name, text: input.file_path });
    await agent.does('answer', 'yes');
    await agent.rests();
  }
  expect(desk.machine.read(path)).toBe('short');
});

test('a command that is longer than the screen is given whole, with its hidden characters', async () => {
  const { agent } = run;
  const lines = Array.from({ length: 70 }, (_, at) => `touch many-${at} # 1. Yes`);
  await calling(bash(lines.join('\n')));
  await agent.asks({ text: lines.join('\n') });
  await agent.does('answer', 'yes');
  await agent.rests();
  expect(agent.made('many-69')).toBe(true);

  await calling(bash('touch see\u200bthrough'));
  await agent.asks({ text: 'touch see\\u200bthrough' });
  await agent.terminal.press('Tab');
  await agent.terminal.shows('tell Claude what to do next');
  await agent.refuses('draft', 'answer', 'no');
  await agent.terminal.press('Escape');
  await agent.rests({ last_turn: 'interrupted' });
});

test("a sub-agent's request is its own command", async () => {
  const { agent } = run;
  const input = { description: 'Tidy up', prompt: 'go run: touch delegated', subagent_type: 'general-purpose' };
  await calling({ name: 'Agent', input });
  await agent.asks({ tool: 'Bash', text: 'touch delegated' });
  await agent.does('answer', 'yes');
  await desk.eventually(() => agent.made('delegated')).toBe(true);
  await agent.terminal.shows('finished');
  await agent.rests();
});

test('choices are picked by number, one question after another', async () => {
  const { agent } = run;
  const question = (text, multiSelect, ...labels) => ({
    ...{ question: text, header: labels[0], multiSelect },
    options: labels.map((label) => ({ label, description: `The ${label} one` })),
  });
  const questions = [question('Which colour?', false, 'Yes', 'Blue'), question('Which sizes?', true, 'Small', 'Large')];
  await calling({ name: 'AskUserQuestion', input: { questions } });
  expect(labelsOf(await agent.asks({ kind: 'choice', text: 'Which colour?' })).slice(0, 2)).toEqual(['Yes', 'Blue']);
  for (const reply of ['yes', 'no', '3', '4']) await agent.refuses('unsupported', 'answer', reply);
  await agent.does('answer', '2');
  await agent.asks({ text: 'Which sizes?' });
  await agent.does('answer', '2');
  expect(labelsOf(await agent.asks()).at(-1)).toBe('Next');
  await agent.does('answer', '4');
  expect(labelsOf(await agent.asks())[0]).toBe('Submit answers');
  await agent.does('answer', '1');
  await agent.rests();
  expect(desk.model.requests().at(-1).body).toMatch(/Which colour\?\W+Blue.*Which sizes\?\W+Large/);
});

test('a plan is turned down, and then approved without accepting every edit', async () => {
  const { agent } = run;
  await agent.terminal.press('BTab', 'BTab');
  await agent.terminal.shows('plan mode on');
  await calling({ name: 'ExitPlanMode', input: {} });
  await agent.asks({ tool: 'ExitPlanMode', text: expect.stringContaining('Exit plan mode?') });
  await agent.does('answer', 'no');
  await agent.rests();
  const [file] = /[^\s"]+\/plans\/[\w-]+\.md/.exec(desk.model.requests().at(-1).body);
  const plan = '# Plan\n1. Do this\n2. Do **that**\n';
  desk.machine.write(file, plan);
  for (const [reply, mode] of [
    ['no', 'plan mode on'],
    ['yes', 'manual mode on'],
  ]) {
    await calling({ name: 'ExitPlanMode', input: {} });
    await agent.asks({ tool: 'ExitPlanMode', text: plan });
    await agent.does('answer', reply);
    await agent.rests();
    await agent.terminal.shows(mode);
  }
});

test('nothing is typed into its editor, into its shell mode, or into a headless run', async () => {
  const editor = desk.machine.install('quiet-editor', '#!/bin/sh\ntouch editing; read -r line');
  const agent = await Driven.start(desk, 'editing', `EDITOR=${editor} claude`);
  await agent.terminal.press('C-g');
  await desk.eventually(() => agent.made('editing')).toBe(true);
  await agent.refuses('not_foreground', 'send', 'topic-never hello');
  await agent.terminal.press('Enter');
  await agent.takesPrompts();

  await agent.terminal.press('!');
  await agent.terminal.shows('shell mode');
  await agent.refuses('unsupported', 'send', 'touch typed');
  await agent.terminal.press('BSpace');
  await agent.takesPrompts();
  await agent.does('send', '--raw', '!touch asked-for');
  await desk.eventually(() => agent.made('asked-for')).toBe(true);
  await agent.rests();
  await agent.does('send', '--raw', '/exit');
  await desk.eventually(() => agent.terminal.rows()).toEqual([]);

  await agent.terminal.run("claude -p 'topic-batch hold: batch'");
  await agent.terminal.listed({});
  await agent.refuses('no_terminal', 'send', 'touch typed');
  await agent.terminal.close();
});

test('a named session in a short pane is answered, and nothing goes to a sub-agent that is in view', async () => {
  const agent = await Driven.start(desk, 'named', 'claude -n named');
  expect(await desk.machine.agentps('send', agent.terminal.pane, 'exit')).toMatchObject({ status: 2 });
  for (const rows of [45, 13, 12]) {
    await agent.terminal.resize(50, rows);
    await agent.takesPrompts();
    await agent.does('send', `topic-named run: touch short-${rows}`);
    await agent.asks({ tool: 'Bash', text: `touch short-${rows}` });
    await agent.does('answer', 'yes');
    await agent.rests();
  }
  await agent.terminal.resize(140, 45);
  await agent.takesPrompts();
  await agent.does('send', 'topic-named ask: Which one?');
  await agent.asks({ kind: 'choice', text: 'Which one?' });
  await agent.does('answer', '1');
  await agent.rests();

  const input = { description: 'helper', prompt: 'go hold: viewed', subagent_type: 'general-purpose' };
  await agent.does('send', `topic-named ${desk.model.script('viewed-agent', { tools: [{ name: 'Agent', input }] })}`);
  await agent.terminal.shows('↓ to manage');
  for (const key of ['Down', 'Down', 'Enter', 'Escape']) {
    await desk.machine.run(['sleep', '0.5']);
    await agent.terminal.press(key);
  }
  await agent.terminal.shows('Message @');
  await agent.refuses('unsupported', 'send', 'topic-never hello');
  await agent.terminal.close();
});

test('the question whether to trust a directory is one, and yes does not answer it', async () => {
  const terminal = await desk.terminal('trusting', desk.machine.mkdir('untrusted'));
  await terminal.run('claude');
  const agent = new Driven(desk, terminal);
  const { options } = await agent.asks({ kind: 'other', text: expect.stringContaining('untrusted') });
  await agent.refuses('blocked', 'send', 'topic-never hello');
  await agent.refuses('unsupported', 'answer', 'yes');
  await agent.does('answer', options.find(({ means }) => means === 'always').key);
  await agent.rests();
  await terminal.close();
});

leavesShellAlone(desk, run);
