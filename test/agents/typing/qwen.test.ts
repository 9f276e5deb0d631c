import { expect, test } from 'vitest';
import { about, useDesk } from '../support/desk.ts';
import { described, dialogs, LONG_COMMAND, LONG_TEXT, labelsOf, TILL } from '../support/dialogs.ts';
import { MODEL_URL } from '../support/model.ts';
import { configure, QWEN } from '../support/qwen.ts';
import { Driven, leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk({ ...QWEN, configure: (machine) => configure(machine, { mcpServers: { till: TILL } }) });
const run = typing(desk);
const { calling, answers, refusesAfter, modelIsTold, takesForCommands } = dialogs(desk, run);

test('a write, an edit, a read, a long command, a fetch and an MCP tool each say what they are about', async () => {
  const path = `${desk.project}/notes.txt`;
  const outside = desk.machine.write('elsewhere/secret.txt', 'text');
  const url = `${MODEL_URL}/page`;
  for (const [tool, input, text, reply] of [
    ['write_file', { file_path: path, content: LONG_TEXT }, path, 'yes'],
    ['edit', { file_path: path, old_string: 'line 3.', new_string: 'three' }, path, 'yes'],
    ['read_file', { file_path: outside }, outside, 'no'],
    ['run_shell_command', { command: LONG_COMMAND }, LONG_COMMAND, 'yes'],
    ['web_fetch', { url, prompt: 'Read it' }, url, 'no'],
    ['tool_call', { name: 'mcp__till__ring', arguments: { item: 'tea' } }, about('{"item":"tea"}'), 'yes'],
  ]) {
    await calling(tool, input);
    await answers(reply, { kind: 'permission', text });
    await run.agent.rests({ last_turn: reply === 'yes' ? 'done' : 'interrupted' });
  }
  expect(desk.machine.read(path)).toContain('three');
  expect(run.agent.made('many-69')).toBe(true);
  await modelIsTold('rang up tea');
});

test("a sub-agent's request is its own command", async () => {
  const input = { description: 'Tidy up', prompt: 'go run: touch delegated', subagent_type: 'general-purpose' };
  await calling('agent', { ...input, run_in_background: false });
  await answers('yes', { text: about('Agent Tidy up') });
  await answers('yes', { tool: 'run_shell_command', text: 'touch delegated' });
  await run.agent.rests();
  expect(run.agent.made('delegated')).toBe(true);
});

test('choices are picked by number, and then submitted', async () => {
  const { agent } = run;
  const question = (header, ...labels) => ({
    header,
    multiSelect: false,
    question: `Which ${header}?`,
    options: described(...labels),
  });
  await calling('ask_user_question', {
    questions: [question('colour', 'Yes', 'Blue'), question('size', 'Small', 'Large')],
  });
  expect(labelsOf(await agent.asks({ kind: 'choice', text: 'Which colour?' })).slice(0, 2)).toEqual(['Yes', 'Blue']);
  for (const reply of ['yes', '3']) await agent.refuses('unsupported', 'answer', reply);
  await agent.terminal.press('3');
  await agent.terminal.shows('> Type something');
  await agent.refuses('draft', 'answer', '2');
  await agent.terminal.press('Up');
  await agent.terminal.shows('3. Type something');
  await answers('2', { text: 'Which colour?' });
  await answers('1', { text: 'Which size?' });
  await answers('1', { text: about('Ready to submit') });
  await modelIsTold(/colour\W+Blue.*size\W+Small/);
  await agent.rests();
});

test('a plan is turned down, and then approved without accepting every edit', async () => {
  const { agent } = run;
  await agent.does('send', '--raw', '/plan');
  const plan = '# Plan\n1. Do this\n2. Do **that**';
  for (const [reply, mode] of [
    ['no', 'plan mode (shift'],
    ['yes', 'Ask permissions'],
  ]) {
    await agent.rests();
    await calling('exit_plan_mode', { plan });
    await answers(reply, { tool: 'exit_plan_mode', text: plan });
    await agent.terminal.shows(mode);
  }
  await agent.rests();
});

test('a session with a name, whose title then says nothing, is idle after an interruption', async () => {
  await run.agent.does('send', '--raw', '/rename Spring');
  await run.agent.rests({ title: 'Spring' });
  await run.agent.does('send', 'topic-named hold: named');
  await desk.model.receives('hold: named');
  await run.agent.does('send', '--interrupt');
  await run.agent.rests();
});

test("nothing is typed into its history search, its shell mode or vim's normal mode, and no command by mistake", async () => {
  await takesForCommands('exit', ':wq', '?btw why');
  await refusesAfter(['C-r'], '(r:)', ['Escape']);
  await refusesAfter(['!'], 'shell mode enabled', ['Escape']);
  await run.agent.does('send', '--raw', '/vim');
  await refusesAfter([], '-- NORMAL --', ['i']);
});

leavesShellAlone(desk, run);

test('the next prompt that it suggests is no draft', async () => {
  configure(desk.machine, { suggests: true });
  const agent = await Driven.start(desk, 'suggesting');
  for (const prompt of ['topic-one hello', 'topic-two hello']) await agent.does('send', prompt, '--wait');
  await agent.terminal.shows('> Answer to SUGGESTION.');
  await agent.does('send', 'topic-three hello', '--wait');
  expect(desk.model.requests().map(({ prompt }) => prompt)).toContain('topic-three hello');
  await agent.terminal.close();
});

test('the question whether to trust a directory is one, and yes does not answer it', async () => {
  configure(desk.machine, { asksForTrust: true });
  const terminal = await desk.terminal('trusting', desk.machine.mkdir('untrusted'));
  await terminal.run('qwen');
  const agent = new Driven(desk, terminal);
  await agent.asks({ kind: 'other', text: about('Do you trust') });
  await agent.refuses('blocked', 'send', 'topic-never hello');
  await agent.refuses('unsupported', 'answer', 'yes');
  await agent.does('answer', '1');
  await desk.eventually(() => desk.machine.read('.qwen/trustedFolders.json')).toContain('TRUST_FOLDER');
});
