import { expect, test } from 'vitest';
import { terminal } from '../../../handlers/letta/terminal.ts';
import { seenOn } from '../../support/sights.ts';
import { RULE, seen } from './seen.ts';

const box = (text) => [RULE, `› ${text}`, RULE, 'Tutor · large'];
const asking = (body, foot = 'Enter to select · Esc to cancel') => [
  ...[RULE, ...body, ''],
  ...['❯ 1. Yes', '  2. Yes, allow all', '  3. No, and tell Letta Code what to do differently', '', foot],
];
const command = (...lines) => ['Run this command?', '', ...lines, '', '  What the model says'];

test.for([
  ['an empty box', ['› An earlier prompt', box('')], 'ready'],
  ['a turn', ['⢷ Tutor is thinking… (esc to interrupt)', box('')], 'working'],
  ['a draft', box('half'), 'draft half'],
  ['a shell that has taken over', [box(''), '$ ▮'], 'unknown'],
  ['its shell mode', [RULE, '! ', RULE, 'bash mode'], 'unknown'],
  ['a command', asking(command('  $ make', '    ls')), 'permission [yes always no] make\nls'],
  ['a long one', asking(command('  $ make', '  … +4 more lines')), 'permission [yes always no] make\n…'],
  ['a write', asking(['Write to a.txt?', '╌╌╌╌', '1 + Why?', '╌╌╌╌']), 'permission [yes always no] a.txt'],
  ['a reason that is being typed', asking(command('  $ make'), 'Type reason · Esc to cancel'), 'typing'],
  [
    'a quoted box above a question',
    [box('').map((it) => `  ${it}`), asking(command('  $ ls'))],
    'permission [yes always no] ls',
  ],
])('%s', ([, lines, wanted]) => expect(seen(terminal, lines)).toBe(wanted));

test.for([
  [true, ['⚠ Something went wrong? Use /feedback']],
  [false, ['⚠ Interrupted. Something went wrong? Use /feedback']],
  [false, ['⚠ Something went wrong? Use /feedback', '› Again']],
])('that the turn failed is %s after %s', ([hasFailed, lines]) => {
  expect(seenOn(terminal, [...lines, ...box('')].join('\n'))).toMatchObject({ hasFailed });
});
