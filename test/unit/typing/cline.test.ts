import { expect, test } from 'vitest';
import { cline } from '../../../handlers/cline/index.ts';
import { seenOn } from '../../support/sights.ts';
import { RULE } from './seen.ts';

const FOOT = ' gpt-5 (0) $0.00    ○ Plan ● Act (Tab)\n shop\n Auto-approve all disabled (Shift+Tab)';
const box = (line) => ` ❯ an earlier prompt\n\n${RULE}\n${line}\n${RULE}\n${FOOT}`;
const request = (body) =>
  ` Cline needs permission\n\n Approve tool call?\n\n${body}\n\n  ▯[y] Approve   [n] Deny\n\n${FOOT}`;
const choice = (options) => ` Cline is asking a question\n\n▯ Which fruit?\n\n${options}\n\n\n${FOOT}`;

test.for([
  ['an empty box', box('❯ ▮Ask anything...'), { draft: null }],
  ['a draft', box('❯ half▮'), { draft: 'half' }],
  ['a box without the keyboard', box('❯ ▯Ask anything...'), null],
  ['two commands', request(' run_commands\n\n   $ make\n   $ ls'), { text: 'make…ls', means: ['yes', 'no'] }],
  [
    'a choice',
    choice('  > Pears\n    Plums\n    Type a response...'),
    { text: 'Which fruit?', selected: 0, isTyping: false },
  ],
  ['a response being typed', choice('    Pears\n    Plums\n  > half|'), { isTyping: true }],
  [
    'a choice under a quoted request',
    `${request(' editor\n\n a').replace('▯', '')}\n${choice('  > Pears\n    Plums')}`,
    { kind: 'choice' },
  ],
  [
    'a quoted request over a box without the keyboard',
    `${request(' editor\n\n a').replace('▯', '')}\n${box('❯ ▯')}`,
    null,
  ],
  ['an edit', request(' editor\n\n   /src/a.txt'), { text: '/src/a.txt' }],
])('%s', ([, screen, seen]) => {
  expect({ seen: seenOn(cline.terminal, screen) }).toMatchObject({ seen });
});
