import { expect } from 'vitest';
import { stateOf } from '../../../handlers/gemini/processes.ts';
import { terminal } from '../../../handlers/gemini/terminal.ts';
import { test } from '../../support/fake-machine.ts';
import { highlighted } from '../../support/screens.ts';
import { geminiRecords, geminiSession } from '../../support/stores.ts';
import { boxed, RULE, seen } from './seen.ts';

const { user, reply } = geminiRecords();
const note = (type, content) => reply(content, { type });
const calling = (status) => reply('', { toolCalls: [{ name: 'run_shell_command', status }] });

test.for([
  ['done', []],
  ['done', [note('error', 'Unknown command'), note('info', 'Model set')]],
  ['failed', [user('Again'), note('error', '[API Error: no credit]'), note('info', 'This request failed.')]],
  ['interrupted', [user('Again'), note('info', 'Request cancelled.')]],
  ['interrupted', [user('Again'), calling('cancelled')]],
  [null, [user('Again')]],
  [null, [user('Again'), calling('success')]],
])('the last turn is %s', async ([last_turn, records], { machine }) => {
  geminiSession(machine, { records });
  expect(await machine.json('list')).toMatchObject([{ last_turn }]);
});

test.for([
  ['◇ Ready', [reply('Done')], { status: 'idle', isGuess: false }],
  ['◇ Ready', [], { status: 'idle', isGuess: true }],
  ['◇ Ready', [user('Go')], { status: 'idle', isGuess: true }],
  ['✋ Action Required', [user('Go')], { status: 'blocked', isGuess: false }],
  [null, [reply('I will look')], { status: 'idle', isGuess: true }],
  [null, [calling('scheduled')], { status: 'unknown' }],
])('with the title %s, the screen may overrule only a status that is in doubt', ([title, latest, state]) => {
  const process = { started: 0 };
  expect(stateOf({ title, process, processes: [process] }, latest)).toEqual(state);
});

const box = (text, foot = ' ~/shop') => ['▄'.repeat(30), text, '▀'.repeat(30), foot];
const band = (...lines) => [' Shift+Tab', '', ...lines.map(highlighted), '', ' ~/shop'];
const EMPTY = ' > ▯  Type your message or @path/to/file';
const OPTIONS = ['', '● 1. Allow once', '  2. Allow for this session', '  3. No, suggest changes (esc)'];
const shell = (...command) => boxed('? Shell  make', boxed(command), 'Allow execution of [Shell]?', OPTIONS);
const choice = (foot, ...body) => boxed('Answer Questions', '', body, '', '● 1.  Yes', '  2.  Blue', '', foot);

test.for([
  ['ready', box(EMPTY)],
  ['ready', [RULE, EMPTY.replace('>', '*'), RULE]],
  ['working', [' ⠦ Thinking... (esc to cancel, 1s)', box(EMPTY)]],
  ['ready', band(EMPTY)],
  ['ready', [...band(' > an earlier prompt'), ...band(EMPTY)]],
  ['draft one two', band(' > one', '', '   two▯')],
  ['draft one two', band(' > one▯', '', '   two')],
  ['unknown', ['✦ Done', '', EMPTY, '', ' ~/shop']],
  ['unknown', [...band(' > an earlier prompt'), ...band(' ! ▯  Type your shell command')]],
  [
    'unknown',
    [
      '✦ Done',
      '',
      highlighted(' > an earlier prompt'),
      '',
      highlighted(' ! ▯  Type your shell command'),
      '',
      ' ~/shop',
    ],
  ],
  ['unknown', ['✦ Done', '', highlighted(' > an earlier prompt'), '', '▯', '', '']],
  ['draft half', box(' > ▯half')],
  ['unknown', box(' ! ▯  Type your shell command')],
  ['unknown', box(' > ▯half', ' [NORMAL]  ~/shop')],
  ['unknown', box(' > an earlier prompt')],
  ['permission [yes always no] make\ntest', [box(' > an earlier prompt'), shell('make', 'test')]],
  ['permission [yes always no] …\ntest', shell('... first 34 lines hidden (Ctrl+O to show) ...', 'test')],
  ['permission [yes always no] a.txt', boxed('? Edit  a.txt: 1 => 2', boxed('1 - 1'), 'Apply this change?', OPTIONS)],
  ['unknown', [shell('make'), box(EMPTY.replace('▯', ''))]],
  ['choice [- -] Which?', choice('Enter to select · Esc to cancel', '← □ A │ ≡ Review →', '', 'Which?')],
  ['typing', choice('Enter to submit · Esc to cancel', 'Which?')],
  [
    'other [- -] ? A potential loop was detected',
    boxed('? A potential loop was detected', '● 1. Keep', '  2. Disable'),
  ],
  ['unknown', boxed('Select Model', '', '● 1. Auto', '  2. Manual')],
])('a screen shows: %s', ([expected, lines]) => {
  expect(seen(terminal, lines)).toBe(expected);
});
