import { expect, test } from 'vitest';
import { terminal } from '../../../handlers/continue/terminal.ts';
import { boxed, seen } from './seen.ts';

const box = (...lines) => [...boxed(lines), '  ~/shop'];
const EMPTY = box('● ▋Ask anything, @ for context');
const OPTIONS = [
  ' > Continue (tab)',
  "   Continue + don't ask again (shift+tab)",
  '   No, and tell Continue what to do differently (esc)',
];
const asking = (...body) => box('', ...body, '', ' Would you like to continue?', '', ...OPTIONS, '');

test.for([
  ['an empty box', EMPTY, 'ready'],
  ['a turn', [' ⡀⡀⠈  ( 2s • esc to interrupt )', EMPTY], 'working'],
  ['a draft', box('● one', '  two'), 'draft one two'],
  ['a draft that reads as its hint', box('● Ask anything'), 'draft Ask anything'],
  ['a shell that has taken over', [EMPTY, '$ ▮'], 'unknown'],
  ['a command', asking(' Bash(make)', '', ' ⎿ Will run: make'), 'permission [yes always no] make'],
  ['a long one', asking(' Bash(make)', '', ' ⎿ Will run: make...'), 'permission [yes always no] make…'],
  ['a write', asking(' Write(a.txt)'), 'permission [yes always no] Write(a.txt)\nWould you like to continue?…'],
  [
    'a file that quotes a command',
    asking(' Write(a)', '', ' ⎿ New file content:', '   ⎿ Will run: ls'),
    expect.stringContaining('Write(a)'),
  ],
  [
    'a narrow pane',
    box(
      ' Bash(ls)',
      '',
      ' ⎿Will run: ls',
      '',
      ' Would you like to continue?',
      '',
      ...OPTIONS.slice(0, 2),
      '   No, and tell Continue  (esc)',
      ' what to do differently',
    ),
    'permission [yes always no] ls',
  ],
  ['a printed one', [asking(' Bash(make)'), EMPTY], 'ready'],
])('%s', ([, lines, wanted]) => expect(seen(terminal, lines)).toEqual(wanted));
