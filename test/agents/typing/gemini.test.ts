import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { about, useDesk } from '../support/desk.ts';
import { described, dialogs, LONG_COMMAND, LONG_TEXT, labelsOf, TILL } from '../support/dialogs.ts';
import { configure, GEMINI } from '../support/gemini.ts';
import { MODEL_URL } from '../support/model.ts';
import { Driven, leavesShellAlone, typing } from '../support/typing.ts';

const desk = useDesk({ ...GEMINI, configure: (machine) => configure(machine, { mcpServers: { till: TILL } }) });
const run = typing(desk);
const { calling, answers, refusesAfter, modelIsTold } = dialogs(desk, run);

test('a write, an edit, a long command, a fetch and an MCP tool each say what they are about', async () => {
  const prompt = `get ${MODEL_URL}/page`;
  for (const [tool, input, text, reply] of [
    ['write_file', { file_path: 'notes.txt', content: LONG_TEXT }, 'notes.txt', 'yes'],
    [
      'replace',
      { file_path: 'notes.txt', old_string: 'line 3.', new_string: 'three', instruction: 'Spell it' },
      about('notes.txt'),
      'yes',
    ],
    ['run_shell_command', { command: LONG_COMMAND }, LONG_COMMAND, 'yes'],
    ['web_fetch', { prompt }, prompt, 'no'],
    ['mcp_till_ring', { item: 'tea' }, about('item: tea'), 'yes'],
  ]) {
    await calling(tool, input);
    await answers(reply, { kind: 'permission', text });
    await run.agent.rests({ last_turn: reply === 'yes' ? 'done' : 'interrupted' });
  }
  expect(desk.machine.read(`${desk.project}/notes.txt`)).toContain('three');
  expect(run.agent.made('many-69')).toBe(true);
  await modelIsTold('rang up tea');
});

test("a sub-agent's request is its own command", async () => {
  await calling('invoke_agent', { agent_name: 'generalist', prompt: 'go run: touch delegated' });
  await answers('yes', { tool: 'run_shell_command', text: 'touch delegated' });
  await run.agent.rests();
  expect(run.agent.made('delegated')).toBe(true);
});

test('choices are picked by number, and then submitted', async () => {
  const { agent } = run;
  const question = (header, ...labels) => ({
    header,
    type: 'choice',
    question: `Which ${header}?`,
    options: described(...labels),
  });
  await calling('ask_user', { questions: [question('colour', 'Yes', 'Blue'), question('size', 'Small', 'Large')] });
  expect(labelsOf(await agent.asks({ kind: 'choice', text: 'Which colour?' })).slice(0, 2)).toEqual(['Yes', 'Blue']);
  for (const reply of ['yes', '3']) await agent.refuses('unsupported', 'answer', reply);
  await agent.terminal.press('Up');
  await agent.terminal.shows('Enter to submit');
  await agent.refuses('draft', 'answer', '2');
  await agent.terminal.press('Down');
  await agent.terminal.shows('Enter to select');
  await answers('2', { text: 'Which colour?' });
  await answers('1', { text: 'Which size?' });
  await answers('1', { text: about('Review your answers') });
  await modelIsTold(/answers.*Blue.*Small/);
  await agent.rests();
});

test('a plan is turned down, and then approved without accepting every edit', async () => {
  const { agent } = run;
  await calling('enter_plan_mode', { reason: 'To think' });
  await answers('yes', { text: about('Enter Plan Mode') });
  await agent.rests();
  const project = `${desk.machine.home}/.gemini/tmp/shop`;
  const plans = readdirSync(project, { recursive: true }).find((path) => path.endsWith('/plans'));
  desk.machine.write(`${project}/${plans}/plan.md`, '# Plan\n1. Do this\n2. Do that\n');
  for (const [reply, mode] of [
    ['no', 'plan Shift+Tab'],
    ['yes', 'Shift+Tab to accept edits'],
  ]) {
    await calling('exit_plan_mode', { plan_filename: 'plan.md' });
    await answers(reply, { tool: 'exit_plan_mode', text: about('2. Do that') });
    await agent.rests();
    expect((await agent.terminal.screen()).trimEnd().split('\n').slice(-8).join()).toContain(mode);
  }
});

test("nothing is typed into its history search, its shell mode or vim's normal mode", async () => {
  await refusesAfter(['C-r'], '(r:)', ['Escape']);
  await refusesAfter(['!'], 'shell mode enabled', ['Escape']);
  await run.agent.does('send', '--raw', '/vim');
  await run.agent.terminal.shows('[INSERT]');
  await refusesAfter(['Escape'], '[NORMAL]', ['i']);
});

leavesShellAlone(desk, run);

test('the question whether to trust a directory is one, and yes does not answer it', async () => {
  configure(desk.machine, { asksForTrust: true });
  const terminal = await desk.terminal('trusting', desk.machine.mkdir('untrusted'));
  await terminal.run('gemini');
  const agent = new Driven(desk, terminal);
  await agent.asks({ kind: 'other', text: about('Do you trust') });
  await agent.refuses('blocked', 'send', 'topic-never hello');
  await agent.refuses('unsupported', 'answer', 'yes');
  await agent.does('answer', '1');
  await desk.eventually(() => desk.machine.read('.gemini/trustedFolders.json')).toContain('TRUST_FOLDER');
});
