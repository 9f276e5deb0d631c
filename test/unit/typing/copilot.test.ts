import { expect } from 'vitest';
import { terminal } from '../../../handlers/copilot/terminal.ts';
import { record, session } from '../../support/agents/copilot.ts';
import { test } from '../../support/fake-machine.ts';
import { startAgent } from '../../support/stand-ins.ts';
import { boxed, RULE, seen } from './seen.ts';

const again = record('user.message', { content: 'Again' });

test.for([
  ['done', []],
  ['done', [record('session.error', {}, { agentId: 'helper' }), record('session.shutdown')]],
  ['failed', [again, record('assistant.turn_end'), record('session.error')]],
  ['interrupted', [again, record('assistant.turn_end'), record('abort')]],
  [null, [again]],
  [null, [again, record('assistant.message', { content: 'I will look', toolRequests: [{}] })]],
])('the last turn is %s', async ([last_turn, records], { machine }) => {
  session(machine, { records });
  expect(await machine.json('list')).toMatchObject([{ last_turn }]);
});

test("with no screen, the question is the call that the request names, a sub-agent's too", async ({ machine }) => {
  const at = Date.now() + 1000;
  const running = (toolCallId, command, agentId) =>
    record('tool.execution_start', { toolCallId, toolName: 'bash', arguments: { command } }, { at, agentId });
  const request = record('permission.requested', { requestId: 'one', permissionRequest: { toolCallId: '2' } }, { at });
  const { path } = session(machine, { records: [running('1', 'make'), running('2', 'make clean', 'helper'), request] });
  await startAgent(machine, 'copilot', { reads: [machine.write(path.replace('events.jsonl', 'inuse.1.hold'), '')] });
  expect(await machine.json('list')).toMatchObject([{ question: { tool: 'bash', text: 'make clean' } }]);
});

const box = (text, foot = ' Interactive') => [RULE, text, RULE, foot];
const KEYS = ['', '↑/↓ to navigate · enter to select · esc to cancel'];
const shell = (...options) =>
  boxed('Run', RULE, boxed('make', 'test'), '', 'Do you want to run this command?', '', options, KEYS);
const NO = '  3. No, and tell Copilot what to do';
const CHOICE = [
  RULE,
  ' Copilot needs information.',
  '',
  ' Colour:',
  ' ❯ Yes',
  '   Other (type your answer)',
  '',
  ' ↑/↓ select · enter accept · esc cancel',
  RULE,
];

test.for([
  ['ready', box('❯ ▮')],
  ['ready', [' [Current]', ...box('❯ ▮')].map((line) => ` Sessions │${line}`)],
  ['working', box('❯ ▮', ' ◉ Working esc esc interrupt')],
  ['draft half', box('❯ ▮half')],
  ['unknown', box('❯ ▯')],
  ['unknown', box('! ▮Execute shell command')],
  ['unknown', box('❯ ▮', ' any key close help')],
  ['unknown', box('❯ ▮Message this subagent...', ' Esc back to tasks')],
  [
    'permission [yes always no] make\ntest',
    shell('❯ 1. Yes', " 2. Yes, and don't ask again in", ' this directory', NO),
  ],
  ['unknown', shell('❯ 1. Yes', " 2. Yes, and don't ask again for", ' 1. No', ' 2. Yes', NO)],
  ['typing', shell('  1. Yes', '❯ 2. ▮No, and tell Copilot what to do')],
  [
    'permission [yes no] /a/\nb.txt',
    boxed('Edit file', '', 'Do you want to edit /a/', 'b.txt?', '', '❯ 1. Yes', '  2. No', KEYS),
  ],
  ['choice [- -] Copilot needs information.\nColour:', CHOICE],
  ['typing', [CHOICE, RULE, '❯ ▮Type your answer...', RULE]],
])('a screen shows: %s', ([expected, lines]) => {
  expect(seen(terminal, lines)).toBe(expected);
});
