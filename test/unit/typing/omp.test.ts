import { expect, test } from 'vitest';
import { terminal } from '../../../handlers/omp/terminal.ts';
import { RULE, seen } from './seen.ts';

const box = (text, status = 'π') => [` ${status} > large > ~/shop ▶${RULE}`, `╰─ ${text}`];
const asking = (tool, ...body) => [
  `╭─ Allow tool: ${tool} ${RULE}╮`,
  ...['', ...body, '', ' ❯ Approve', '   Deny', '', 'up/down navigate  enter select  esc cancel', ''].map(
    (it) => `│ ${it} │`,
  ),
  `╰${RULE}╯`,
];

test.for([
  ['an empty box', box('▮'), 'ready'],
  ['a turn', box('▮', '⠼ 2s'), 'working'],
  ['a reply that quotes a turn', [' ⠼ 2s > large', box('▮')], 'ready'],
  ['a draft of several lines', [box('one'), '', '   two▮'], 'draft one two'],
  ["an extension's line under it", [box('▮'), ' 3 tasks'], 'ready'],
  ['a menu that has the keyboard', box('▯'), 'unknown'],
  ['a command', asking('bash', 'Command: make', 'Command: ls'), 'permission [yes no] make\nCommand: ls'],
  ['a long one', asking('bash', 'Command: make[…90ch elided…]'), 'permission [yes no] make…'],
  ['a write', asking('write', 'Path: a.txt', 'Content:', 'Command: ls'), 'permission [yes no] a.txt'],
  ['a printed one', [asking('bash', 'Command: make'), box('▮')], 'ready'],
])('%s', ([, lines, wanted]) => expect(seen(terminal, lines)).toBe(wanted));
