import { expect } from 'vitest';
import { terminal } from '../../../handlers/kimi/terminal.ts';
import { session } from '../../support/agents/kimi.ts';
import { test } from '../../support/fake-machine.ts';
import { EMPTY, lastTurnOf, seenOn } from '../../support/sights.ts';

const RULE = ` ${'─'.repeat(30)}`;
const box = (text, top = '╭──────────╮') => ` ${top}\n │ ${text}   │\n ╰──────────╯\n large  ~/shop`;
const dialog = (...lines) => [RULE, ...lines.map((line) => `   ${line}`), RULE, ' large  ~/shop'].join('\n');
const OPTIONS = ['▶ 1. Approve once', '  2. Approve for this session', '  3. Reject', '  4. Reject with feedback'];
const approval = (body, foot = '↑/↓ select · ↵ confirm') => dialog(...body, '', ...OPTIONS, '', foot);
const COMMAND = ['▶ Run this command?', '', 'cwd: /shop', '$ make', '· ls', '  Builds it'];

test.for([
  ['an empty box', box('> ▯'), EMPTY],
  ['a turn', `  🌗 · Tip\n${box('> ▯')}`, { draft: null, isWorking: true }],
  ['a draft', box('> ▯half'), { draft: 'half' }],
  ['shell mode', box('! ▯', '╭ ! shell mode ──╮'), null],
  ['a side question', box('> ▯', '╭ BTW ─╮\n │ Q: why │\n ├──────┤'), null],
  ['a command', approval(COMMAND), { text: 'make\n…ls…', means: ['yes', 'always', 'no', null], isTyping: false }],
  ['its field for feedback', approval(COMMAND, 'Type feedback · ↵ submit.'), { isTyping: true }],
  ['an edit', approval(['▶ Apply these edits?', '', '+1 -1 /shop/no...', '   1 - a']), { text: '/shop/no……' }],
  ['another tool', approval(['▶ Approve Deploy?', '', 'Deploying']), { text: '▶ Approve Deploy?\nDeploying' }],
  ['a quoted request', `${approval(COMMAND)}\n${box('>')}`, null],
  [
    'a choice',
    dialog('? Which?', '', '→ [1] Red', '      warm', '  [2] Other', '', '↑↓ select  esc cancel'),
    { kind: 'choice', text: 'Which?', means: [null, null] },
  ],
])('%s', ([, screen, seen]) => {
  expect({ seen: seenOn(terminal, screen) }).toMatchObject({ seen });
});

const imported = ({ line }, message) => line('context.append_message', { message: { role: 'assistant', ...message } });

test.for([
  ['done', () => []],
  [null, (make) => [make.user('More'), make.reply('Soon')]],
  ['interrupted', (make) => [make.user('More'), make.line('turn.ended', { reason: 'cancelled' })]],
  ['failed', (make) => [make.user('More'), make.line('turn.ended', { reason: 'failed' })]],
  ['done', (make) => [make.user('More'), imported(make, { content: 'Here' })]],
  [null, (make) => [imported(make, { toolCalls: [{ name: 'Bash' }] })]],
])('the last turn is %s (%#)', async ([end, records], { machine }) => {
  expect(await lastTurnOf(machine, session(machine, { records }))).toBe(end);
});

test('a call is on record from its request on, and only once', async ({ machine }) => {
  const request = { toolName: 'Bash', toolCallId: 'call_Bash', display: { kind: 'command', command: 'make asked' } };
  const asks = (make) => [make.user('More'), make.line('interaction.request', { request })];
  for (const records of [asks, (make) => [...asks(make), ...make.tool('Bash', { command: 'make asked' })]]) {
    const { stdout } = await machine.agentps('show', '--transcript', session(machine, { records }).id);
    expect(stdout.match(/make asked/g)).toHaveLength(1);
  }
});
