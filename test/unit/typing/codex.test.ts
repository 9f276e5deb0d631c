import { expect } from 'vitest';
import { events } from '../../../handlers/codex/events.ts';
import { openCalls } from '../../../handlers/codex/scripts.ts';
import { terminal } from '../../../handlers/codex/terminal.ts';
import { test } from '../../support/fake-machine.ts';
import { dim } from '../../support/screens.ts';
import { startAgent } from '../../support/stand-ins.ts';
import { codexRecords, codexSession } from '../../support/stores.ts';
import { RULE, seen } from './seen.ts';

const { line, event, item, user } = codexRecords();
const started = event('task_started');
const script = (call_id, ...commands) => {
  const input = commands.map((cmd) => `await tools.exec_command(${JSON.stringify({ cmd })});`).join('');
  return line('response_item', { type: 'custom_tool_call', call_id, name: 'exec', input });
};
const call = (call_id, name, input) =>
  line('response_item', { type: 'function_call', call_id, name, arguments: JSON.stringify(input) });
const output = (call_id) => line('response_item', { type: 'function_call_output', call_id, output: 'ok' });

test.for([
  ['done', []],
  ['done', [item('CommandExecution', { command: ['late'] })]],
  ['failed', [started, user('Again'), event('task_complete', { error: { message: 'No credit' } })]],
  ['interrupted', [started, user('Again'), event('turn_aborted')]],
  [null, [started, user('Again')]],
  [null, [started, event('agent_message', { message: 'I will look' })]],
])('the last turn is %s', async ([last_turn, records], { machine }) => {
  codexSession(machine, { records });
  expect(await machine.json('list')).toMatchObject([{ last_turn }]);
});

test('where no turn is marked, a last reply ends one', async ({ machine }) => {
  const { id, path } = codexSession(machine);
  const said = (role) => ({ type: 'message', role, content: [{ type: 'text', text: 'Hello' }] });
  const typed = event('user_message', { message: 'Hello' });
  for (const [last_turn, records] of [
    ['done', [line('session_meta', { id }), typed, event('agent_message', { message: 'Hello' })]],
    [null, [line('session_meta', { id }), event('agent_message', { message: 'Hello' }), typed]],
    ['done', [{ id }, said('user'), said('assistant')]],
    [null, [{ id }, said('assistant'), said('user')]],
  ]) {
    machine.write(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    expect(await machine.json('list')).toMatchObject([{ last_turn }]);
  }
});

test('the open calls are those of this turn that have not ended', ({ machine }) => {
  const { path } = codexSession(machine, {
    records: [
      ...[started, script('1', 'cut short'), event('turn_aborted'), started],
      ...[call('2', 'exec_command', { cmd: 'ls' }), output('2'), call('3', 'wait_agent', {})],
      ...[
        script('4', 'make', 'make test', 'make install'),
        item('CommandExecution', { command: ['sh', '-c', 'make'] }),
      ],
    ],
  });
  expect(openCalls(path).map(({ subject }) => subject)).toEqual(['make test', 'make install']);
});

test('a question that has been answered has a result, though no item records it', ({ machine }) => {
  const { path } = codexSession(machine, { records: [started, call('1', 'request_user_input', {}), output('1')] });
  const read = [...events({ path }, { offset: 0, until: Infinity, state: {}, outputs: true })];
  expect(read.at(-1)).toMatchObject({ type: 'result', call: '1' });
});

test('with no screen to ask, a thread that has proposed a plan is idle', async ({ machine }) => {
  const { path } = codexSession(machine, {
    records: [started, item('Plan', { text: 'Do it' }), event('task_complete')],
  });
  await startAgent(machine, 'codex', { writes: [path] });
  expect(await machine.json('list')).toMatchObject([{ status: 'idle', question: null }]);
});

const box = (text, foot = '  ? for shortcuts') => [RULE, `› ${text}`, RULE, foot];
const EMPTY = `▮${dim('Ask Codex to do anything')}`;
const OPTIONS = ['', '› 1. Yes, proceed (y)', "  2. Yes, and don't ask again (p)", '  3. No, and tell Codex (esc)'];
const asking = (...body) => [
  '  Would you like to run this?',
  '',
  ...body,
  OPTIONS,
  '  Press enter to confirm or esc to cancel',
];
const CHOICE = ['  Question 1/1', '  Which?', '', '  › 1. Yes', '    2. Blue'];

test.for([
  ['ready', box(EMPTY)],
  ['working', ['Working (3s • esc to interrupt)', box(EMPTY)]],
  ['draft half', box('▮half')],
  ['draft it is NORMAL', box('it is NORMAL▮')],
  ['unknown', box(EMPTY, '  ? for shortcuts    NORMAL')],
  ['unknown', box(EMPTY, '  esc again to edit previous message')],
  ['unknown', box(`▮${dim('Ask a follow-up question')}`)],
  ['unknown', box(`▮${dim('Viewing sub-agent — direct input is disabled')}`)],
  ['unknown', [asking('  $ ls').flat(), box(dim('Ask'), '  Browsing transcript')]],
  ['permission [yes always no] make\ntest…', asking('  Reason: $ ls', '', '  $ make', '  test')],
  ['permission [yes always no] make\n……', asking('  $ make', '  [… 66 lines] ^a view all')],
  ['permission [yes always no] /a…', asking('  Destination:', '  /a', '  Destination: /b')],
  [
    'permission [yes always] ls…',
    [asking('  $ ls').flat().slice(0, -2), '↓', '  Press enter to confirm or esc to cancel'],
  ],
  ['choice [- -] Which?', [CHOICE, '  tab to add notes | enter to submit answer']],
  ['typing', [CHOICE, `  ${RULE}`, '  › ▮Add notes', `  ${RULE}`, '  tab or esc to clear notes', '  enter to submit']],
  ['unknown', ['  Select Model', '', '› 1. Large', '  2. Small', '', '  enter select · esc back']],
])('a screen shows: %s', ([expected, lines]) => {
  expect(seen(terminal, lines)).toBe(expected);
});
