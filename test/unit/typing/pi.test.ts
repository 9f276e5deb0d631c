import { expect } from 'vitest';
import { terminal } from '../../../handlers/pi/terminal.ts';
import { session } from '../../support/agents/pi.ts';
import { test } from '../../support/fake-machine.ts';
import { EMPTY, lastTurnOf, seenOn } from '../../support/sights.ts';

const RULE = '─'.repeat(30);
const between = (text, top = RULE) => `${top}\n${text}\n${RULE}\n~/shop\nlarge`;
const CONFIRM = between('\n Allow?\n make\n\n → Yes\n   No\n\n ↑↓ navigate  escape/ctrl+c cancel\n');

test.for([
  ['an empty box', between('▯'), EMPTY],
  ['one with padding', between('  ▯'), EMPTY],
  ['a turn', between('▯', `── ⠼ Working ${RULE}`), { draft: null, isWorking: true }],
  ['an indented draft', between('      half\n▯'), { draft: 'half' }],
  ['a shell command', between('!▯'), { draft: '!' }],
  ['a menu', between('\n> ▯\n\n→ large\n\n  Escape/Ctrl+C to cancel'), null],
  ["an extension's editor", between(`\n Your note\n\n${RULE}\n▯\n${RULE}\n\n enter submit\n`), null],
  ["an extension's question", CONFIRM, { kind: 'other', text: 'Allow?\nmake', means: [null, 'no'], selected: 0 }],
  ['a quoted one', `${CONFIRM}\n${between('')}`, null],
])('%s', ([, screen, seen]) => {
  expect({ seen: seenOn(terminal, screen) }).toMatchObject({ seen });
});

test.for([
  ['done', 'stop'],
  ['failed', 'error'],
  ['interrupted', 'aborted'],
  [null, 'toolUse'],
])('the last turn is %s when the reply stopped for %s', async ([end, stopReason], { machine }) => {
  const records = ({ user, entry }) => [
    user('More'),
    entry('message', { message: { role: 'assistant', content: [], stopReason } }),
    entry('message', { message: { role: 'bashExecution' } }),
  ];
  expect(await lastTurnOf(machine, session(machine, { records }))).toBe(end);
});
