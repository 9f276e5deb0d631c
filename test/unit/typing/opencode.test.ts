import { expect } from 'vitest';
import { terminal } from '../../../handlers/opencode/terminal.ts';
import { test } from '../../support/fake-machine.ts';
import { highlighted } from '../../support/screens.ts';
import { EMPTY, lastTurnOf, seenOn } from '../../support/sights.ts';
import { startAgent } from '../../support/stand-ins.ts';
import { opencodeSession, withSqlite } from '../../support/stores.ts';

const panel = (...lines) => `\n\n${['', ...lines].map((line) => `  ┃  ${line}`).join('\n')}`;
const box = (text, mode = 'Build · Large', foot = '') =>
  `${panel(...text.split('\n'), '', mode)}\n  ╹▀▀▀▀▀▀\n   ${foot}`;
const HINTS = 'ctrl+f fullscreen  ⇆ select  enter confirm';
const request = (body, always = 'Allow always') =>
  panel('△ Permission required', ...body, '', ` ${highlighted('Allow once')}   ${always}   Reject  ${HINTS}`);
const choice = (first, last, foot = '↑↓ select  enter submit  esc dismiss') =>
  panel('Questions', '', 'Which?', '', first, '   warm', '2. Blue', '3. Type your own answer', ...last, '', foot);
const withSideBar = (text) => text.replace(/^ {2}┃ {2}(\$.*)$/m, (line) => `${line.padEnd(100)}Context`);
const ASKED = { kind: 'permission', means: ['yes', 'always', 'no'], selected: 0 };

test.for([
  ['an empty box', box('▮'), EMPTY],
  ['the home screen', box('▮Ask anything… "Fix a bug"').replaceAll('\n  ', '\n            '), EMPTY],
  ["Kilo's stray brace", box('▮').replace('  ╹', '} ╹'), EMPTY],
  ['a turn', box('▮', undefined, '⬝⬝⬝■■■■■  esc interrupt'), { draft: null, isWorking: true }],
  ['a reply that quotes the spinner', `⬝⬝⬝■■■■■  esc interrupt${box('▮')}`, EMPTY],
  ['a draft that ends in blank lines', box('half\n\n▮'), { draft: 'half' }],
  ['a cursor in a terminal beside the box', box(`${' '.repeat(60)}▮`), { draft: '' }],
  ['shell mode', box('▮', 'Shell'), null],
  [
    'shell mode beside a side bar that a notice lies across',
    `\n${'x'.repeat(120)}${box('▮', 'Shell    ~/shop')}`,
    null,
  ],
  ['the palette', `${panel('earlier      ▮Search')}${box('')}`, null],
  ['a command', request(['  # Shell command', '', '$ make', 'make check']), { ...ASKED, text: 'make\nmake check' }],
  ['one beside the side bar', withSideBar(request(['', '$ make'], 'Always allow')), { ...ASKED, text: 'make' }],
  ['one that may go on', request(['', '$ a', 'b', 'c', 'd', 'e']), { text: 'a\nb\nc\nd\ne…' }],
  ['one that quotes the heading', request(['', '$ a', '△ Permission required']), { text: 'a\n△ Permission required' }],
  ["a sub-agent's", request(['', '- make', '- ls'], 'Always allow'), { ...ASKED, text: '…make\n…ls…' }],
  ['an edit', request(['  → Edit a.txt', '', '1 + $ b']), { ...ASKED, text: 'a.txt' }],
  ['a request of an unknown kind', request(['', 'Something']), { text: expect.stringMatching(/Something…$/) }],
  ['a quoted request', `${request(['', '$ make'])}${box('▯')}`, null],
  [
    'the second step of always, with its hints where a side bar would be',
    panel('△ Always allow', '', ` ${highlighted('Confirm')}   Cancel${' '.repeat(90)}⇆ select  enter confirm`),
    { means: ['always', null], selected: 0 },
  ],
  ['a choice of 1.x', choice(highlighted('1. Red'), []), { kind: 'choice', text: 'Which?', selected: 0 }],
  ['one of 2.x', choice('\x1b[31m1. Red\x1b[39m', []), { means: [null, null, null], selected: 0, isTyping: false }],
  ['its text field in 1.x', choice('1. Red', ['   pink▮']), { isTyping: true }],
  ['its text field in 2.x', choice('1. Red', [], 'enter submit  esc close'), { isTyping: true }],
])('%s', ([, screen, seen]) => {
  expect({ seen: seenOn(terminal, screen, 140) }).toMatchObject({ seen });
});

const refused = (error) => [{ type: 'tool', state: { status: 'error', error } }];
const REJECTED = 'The user rejected permission to use this specific tool call';

test.for([
  ['done', {}],
  [null, { assistant: { time: {}, finish: undefined } }],
  ['failed', { assistant: { error: { name: 'APIError' } } }],
  ['interrupted', { assistant: { error: { name: 'MessageAbortedError' } } }],
  ['interrupted', { assistant: { finish: 'tool-calls' }, parts: refused(`${REJECTED}.`) }],
  [null, { assistant: { finish: 'tool-calls' }, parts: refused(`${REJECTED} with the following feedback: no`) }],
  ['done', { generation: 2 }],
  ['failed', { generation: 2, assistant: { error: { type: 'provider.invalid-request' } } }],
  ['interrupted', { generation: 2, assistant: { error: { type: 'aborted' } } }],
])('the last turn is %s after %j', async ([end, options], { machine }) => {
  expect(await lastTurnOf(machine, opencodeSession(machine, options))).toBe(end);
});

test("the end of a turn is seen, though the session's row is as it was", async ({ machine }) => {
  const session = opencodeSession(machine, { assistant: { time: {}, finish: undefined } });
  expect(await lastTurnOf(machine, session)).toBe(null);
  const end = `UPDATE message SET data = json_set(data, '$.time.completed', time_created) WHERE id LIKE 'msg_2%'`;
  withSqlite(session.path, (database) => database.exec(end));
  expect(await lastTurnOf(machine, session)).toBe('done');
});

test('a refusal leaves it idle', async ({ machine }) => {
  const id = 'ses_refused';
  await startAgent(machine, 'opencode', { args: ['-s', id] });
  const assistant = { finish: 'tool-calls' };
  opencodeSession(machine, { id, at: Date.now() + 1000, assistant, parts: refused(`${REJECTED}.`) });
  expect(await machine.json('list', '--live')).toMatchObject([{ session: id, status: 'idle' }]);
});
