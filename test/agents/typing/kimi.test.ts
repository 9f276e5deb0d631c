import { expect, test } from 'vitest';
import { useDesk } from '../support/desk.ts';
import { KIMI } from '../support/kimi.ts';
import { Driven, leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk(KIMI);
const run = typing(desk);

function calling(name, input) {
  const words = desk.model.script(`call-${desk.model.requests().length}`, { tools: [{ name, input }] });
  return run.agent.does('send', `topic-call ${words}`);
}

test('a write and an edit name their file, also in a short pane', async () => {
  const { agent } = run;
  const path = `${desk.project}/notes.txt`;
  const content = Array.from({ length: 90 }, (_, at) => `line ${at}.`).join('\n');
  for (const [name, input, size] of [
    ['Write', { path, content }, [80, 18]],
    ['Edit', { path, old_string: 'line 3.', new_string: 'three' }, [48, 40]],
    ['Write', { path, content: 'narrow' }, [40, 40]],
    ['Write', { path, content: 'short' }, [200, 45]],
  ]) {
    await agent.terminal.resize(...size);
    await agent.takesPrompts();
    await calling(name, input);
    await agent.asks({ kind: 'permission', tool: name, text: path });
    await agent.does('answer', 'yes');
    await agent.rests();
  }
  expect(desk.machine.read(path)).toBe('short');
});

test('a command that is longer than the screen is given whole, and no key goes into the field for feedback', async () => {
  const { agent } = run;
  const command = Array.from({ length: 70 }, (_, at) => `touch many-${at} # 1. Approve once`).join('\n');
  await calling('Bash', { command, description: 'Make many' });
  await agent.asks({ text: command });
  await agent.refuses('unsupported', 'answer', '4');
  await agent.terminal.press('4');
  await agent.terminal.shows('Type feedback');
  await agent.refuses('draft', 'answer', 'yes');
  await agent.terminal.press('Up');
  await agent.terminal.shows('choose');
  await agent.does('answer', 'yes');
  await agent.rests();
  expect(agent.made('many-69')).toBe(true);
});

test("a sub-agent's request is its own command", async () => {
  const { agent } = run;
  await calling('Agent', { description: 'Tidy up', prompt: 'go run: touch delegated' });
  await agent.asks({ tool: 'Bash', text: 'touch delegated' });
  await agent.does('answer', 'yes');
  await agent.rests({ last_turn: 'done' });
  expect(agent.made('delegated')).toBe(true);
});

test('choices are picked by number, one question after another', async () => {
  const { agent } = run;
  const question = (text, ...labels) => ({
    ...{ question: text, header: labels[0] },
    options: labels.map((label) => ({ label, description: `The ${label} one` })),
  });
  const questions = [question('Which colour?', 'Yes', 'Blue'), question('Which size?', 'Small', 'Large')];
  await calling('AskUserQuestion', { questions });
  const { options } = await agent.asks({ kind: 'choice', text: 'Which colour?' });
  expect(options.map(({ label }) => label)).toEqual(['Yes', 'Blue', 'Other']);
  for (const reply of ['yes', 'no', '3']) await agent.refuses('unsupported', 'answer', reply);
  await agent.does('answer', '2');
  await agent.asks({ text: 'Which size?' });
  await agent.does('answer', '2');
  await agent.asks({ text: expect.stringContaining('Ready to submit') });
  await agent.does('answer', '1');
  await agent.rests();
  expect(desk.model.requests().at(-1).body).toMatch(/Which colour\?\W+Blue.*Which size\?\W+Large/);
});

test('a plan is turned down, and then approved', async () => {
  const { agent } = run;
  await calling('EnterPlanMode', {});
  await agent.terminal.shows(/^ plan /m);
  await agent.rests();
  const [file] = /\/[^\s"\\]+\/plans\/[\w-]+\.md/.exec(desk.model.requests().at(-1).body);
  const plan = '# Plan\n1. Do this\n2. Do **that**\n';
  desk.machine.write(file, plan);
  for (const reply of ['no', 'yes']) {
    await calling('ExitPlanMode', {});
    await agent.asks({ tool: 'ExitPlanMode', text: plan });
    await agent.does('answer', reply);
    await agent.rests();
  }
  await agent.does('send', 'topic-after run: touch unplanned');
  await agent.asks({ text: 'touch unplanned' });
  await agent.does('answer', 'no');
  await agent.rests();
});

test('nothing is typed into its shell mode, or into a side question', async () => {
  const { agent } = run;
  await agent.terminal.press('!');
  await agent.terminal.shows('! shell mode');
  await agent.refuses('unsupported', 'send', 'touch typed');
  await agent.terminal.press('BSpace');
  await agent.takesPrompts();
  await agent.does('send', '--raw', '/btw hello');
  await agent.terminal.shows('BTW');
  await agent.refuses('unsupported', 'send', 'topic-never hello');
  await agent.terminal.press('Escape');
  await agent.rests();
});

test('the question whether to trust a directory is one, and yes does not answer it', async () => {
  const terminal = await desk.terminal('trusting', desk.machine.mkdir('untrusted'));
  await terminal.run('kimi');
  const agent = new Driven(desk, terminal);
  await agent.asks({ kind: 'other', text: expect.stringContaining('untrusted') });
  await agent.refuses('blocked', 'send', 'topic-never hello');
  await agent.refuses('unsupported', 'answer', 'yes');
  await agent.does('answer', '1');
  await agent.rests();
  await terminal.close();
});

leavesShellAlone(desk, run);
