import { expect } from 'vitest';
import { terminal } from '../../../handlers/qwen/terminal.ts';
import { session } from '../../support/agents/qwen.ts';
import { test } from '../../support/fake-machine.ts';
import { screenFrom } from '../../support/screens.ts';
import { startAgent, startTicksOf } from '../../support/stand-ins.ts';
import { RULE, seen } from './seen.ts';

const refusal = (make, prompt_id) => make.telemetry('qwen-code.api_error', { prompt_id });

test.for([
  ['done', () => []],
  ['done', (make) => [refusal(make, 'side-query:title')]],
  ['done', (make) => [make.user('Again'), refusal(make, 'id########1'), make.reply('At the second try.')]],
  ['failed', (make) => [make.user('Again'), refusal(make, 'id########1')]],
  [
    'interrupted',
    (make) => [make.user('Again'), make.line('tool_result', { toolCallResult: { status: 'cancelled' } })],
  ],
  [null, (make) => [make.user('Again')]],
  [null, (make) => [make.user('Again'), ...make.tool('glob', {})]],
])('the last turn is %s', async ([last_turn, records], { machine }) => {
  session(machine, { records });
  expect(await machine.json('list')).toMatchObject([{ last_turn }]);
});

const box = (text, foot = '  Ask permissions') => [`${RULE} Name ──`, text, RULE, foot];
const EMPTY = '> ▮  Type your message or @path/to/file';
const coloured = (code, text) => `\x1b[38;5;${code}m${text}\x1b[39m`;
const MODE = coloured(103, '  Ask permissions (shift + tab to cycle)');
const SPINNER = ['', '  ⠏ Waiting for user confirmation...'];
const OPTIONS = [
  '',
  '   › 1. Yes, allow once',
  '     2. Always allow',
  '     3. No, suggest changes (esc)',
  ...SPINNER,
];
const shell = (...lines) => ['  ? Shell make ←', ...lines, '', "   Allow execution of: 'make'?", ...OPTIONS];
const choice = (keys, ...options) => [
  '  ? AskUserQuestion ←',
  '',
  '   ▸ A  Submit',
  '',
  '   Which?',
  '',
  ...options,
  '',
  `   ↑/↓: Navigate | ${keys}`,
  SPINNER,
];

test.for([
  ['ready', box(EMPTY)],
  ['working', box(EMPTY, '  Enter to steer · Ctrl+Q to queue')],
  ['ready', box(`> ▮R${coloured(103, 'un the tests')}`, MODE)],
  ['draft /model', box(`> ▮/${coloured(183, 'model')}`, MODE)],
  ['draft half', box('> ▮half', MODE)],
  ['draft half', box('> ▮half', '  (shift + tab to cycle)')],
  ['unknown', box(EMPTY.replace('▮', '▯'))],
  ['unknown', box(EMPTY.replace('>', '!'))],
  ['unknown', box(EMPTY, '  -- NORMAL --')],
  ['unknown', box(EMPTY, '    ↑↓ navigate · Enter detail · Esc back')],
  ['permission [yes always no] make…', shell('', '     make').map((line) => `${line.padEnd(50)}█`)],
  ['permission [yes always no] make…test…', shell('', '    test', '', '     make', '', '     test')],
  [
    'permission [yes always no] make $(id)…',
    shell('', '     make $(id)', '', '     ⚠ Contains command', '     substitution'),
  ],
  ['permission [yes always no] a.txt', ['  ? Edit a.txt ←', '', '   1 - 1', '', '   Apply this change?', OPTIONS]],
  ['unknown', [shell('', '     make'), box(EMPTY.replace('▮', ''))]],
  ['choice [- -] Which?', choice('Enter: Select', '   ❯ 1. Yes', '     2. Type something...')],
  ['typing', choice('Enter: Select', '     1. Yes', '   ❯ 2. > Type something...')],
  ['choice [- -] Which?', choice('Space: Toggle', '   ❯ [ ] 1. Yes', '     [ ] 2. Blue')],
])('a screen shows: %s', ([expected, lines]) => {
  expect(seen(terminal, lines)).toBe(expected);
});

test('a session that /clear has left is sent nothing, though the registry still names it', async ({ machine }) => {
  const { id } = session(machine, { prompt: 'Feed the walrus' });
  const tmux = machine.addProcess({ argv: ['tmux'], name: 'tmux: server', panes: [] });
  const { pid } = await startAgent(machine, 'qwen', {
    parentPid: tmux.pid,
    terminal: 1,
    env: { QWEN_CODE_NO_RELAUNCH: '1' },
  });
  const procStart = `boot:${await startTicksOf(machine, pid)}`;
  machine.write(`.qwen/sessions/${pid}.json`, JSON.stringify({ pid, sessionId: id, procStart }));
  const sendingUnder = (above) => {
    const view = () => ({ screen: screenFrom([above, ...box(EMPTY)].join('\n')), obstacle: null });
    tmux.panes = [{ target: 'work:0.0', id: '%0', title: 'Qwen - app', pid, view }];
    return machine.json('send', id, 'hello', '--dry-run');
  };
  expect(await sendingUnder('> Feed the walrus')).toMatchObject({ planned: [{ session: id }] });
  expect(await sendingUnder('Tips for a start')).toMatchObject({ skipped: [{ code: 'no_terminal' }] });
});
