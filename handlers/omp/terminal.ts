// What oh-my-pi's screen shows, and which keys it takes. This is the input box that it has unless another is chosen.
import type { DialogShape, Terminal } from '../../src/kit/index.ts';

const PERMISSION: DialogShape = {
  kind: 'permission',
  top: /^╭─ Allow tool: /,
  foot: /up\/down navigate enter select esc cancel ╰─+╯/,
  gap: /\[…\d+ch\s+elided…\]/,
  list: ['Approve', 'Deny'],
  options: [
    { label: /^Approve$/, means: 'yes' },
    { label: /^Deny$/, means: 'no' },
  ],
};

export const terminal: Terminal = {
  frame: /^│|│$/,
  input: {
    // The status line.
    above: /^ \S/,
    prompt: /^╰─ /,
    // It has no border there, and is mostly the last thing on the screen.
    below: /^(?!╰─| {3}|\n)/,
    showsCursor: true,
  },
  working: /^ [\u2800-\u28ff] \d.*\n?$(?![\s\S]*^ π )/m,
  queued: /Up to edit/,
  pasteMenu: { shows: /^│ Esc to paste inline +│\n│ +│\n╰─+╯$(?!\n)/m, keys: ['Escape'] },
  interrupt: ['Escape'],
  // Python, a list to queue, and two short ways to say "go on".
  commands: /^\s*(\$\$?(\s|$)|[-=]>|[.c]$)/,
  dialogs: [
    { ...PERMISSION, subject: /^\s*(?:Reason: [\s\S]*?\n *)?Command: ([\s\S]+)/ },
    { ...PERMISSION, subject: /^\s*(?:Reason: [\s\S]*?\n *)?Path: ([\s\S]+?)\n *Content:/ },
    // A long request pushes its top off the screen.
    { ...PERMISSION, titled: true, asks: /^╭─ Allow tool: |^[^╭]*$/, aboutCall: true },
  ],
};
