// What Gemini's screen shows, and which keys it takes.
import type { DialogShape, Terminal } from '../../src/kit/index.ts';

const BOX = { top: /^ ?╭─/, foot: /╰─+╯/ };

const PERMISSION: DialogShape = {
  ...BOX,
  kind: 'permission',
  gap: /\.\.\. .*hidden.* \.\.\.|…/,
  options: [
    { label: /^Allow once$/, means: 'yes' },
    { label: /^Allow\b/, means: 'always' },
    { label: /^No\b/, means: 'no' },
    { label: /^Modify with external editor/, keys: [] },
  ],
};

const CHOICE: DialogShape = {
  ...BOX,
  kind: 'choice',
  tool: 'ask_user',
  asks: /^Answer Questions/,
  foot: /(▼ )?Enter to (select|submit) · [^╰]*╰─+╯/,
  typing: /Enter to submit ·/,
  described: true,
  options: [{ label: /^(\[.\] )?Enter a custom value/, keys: [] }],
};

export const terminal: Terminal = {
  // A command or a change has a box of its own, inside the dialog's.
  frame: /^ ?│( │)?|(│ )?│$/,
  input: {
    // Rules stand in for the half blocks where it paints no background.
    above: /^[▄─]{8}/,
    // It has the half blocks only in a terminal with true colour.
    painted: true,
    // The star is YOLO mode's.
    prompt: /^ [>*] /,
    below: /^[▀─]{8}/,
    hint: /Type your message or @path\/to\/file|Press 'Esc' for NORMAL mode\./,
    unless: /^[>*] Press 'i' for INSERT mode\. [▀─]|[▀─] [^▀─]*\[NORMAL\]/,
  },
  working: /\(esc to cancel, \d/,
  queued: /Queued \(press/,
  interrupt: ['Escape'],
  dialogs: [
    { ...PERMISSION, asks: /Allow execution of \[/, subject: /╭─+╮\n([\s\S]+)\n\s*╰─+╯\s+Allow\s+execution/ },
    {
      ...PERMISSION,
      subject: /^\s*\? (?:WriteFile\s*Writing to |Edit\s*)(.+?)(?:: .*| {2,}\d+ of \d+)?\n/,
      gap: /…|\.\.\./,
    },
    // A short pane can hide all of a command, or the path.
    { ...PERMISSION, asks: /Allow execution of \[|Apply this change\?/, aboutCall: true, scrolls: true },
    { ...PERMISSION, asks: /^Action Required.* \? WebFetch/, tool: 'web_fetch' },
    { ...PERMISSION, asks: /\?/ },
    {
      ...CHOICE,
      kind: 'permission',
      tool: 'exit_plan_mode',
      asks: /^Ready to start implementation\?/,
      gap: PERMISSION.gap,
      options: [
        { label: /^Yes, manually/, means: 'yes' },
        { label: /^Yes\b/, means: 'always' },
        { label: /^Type your feedback/, means: 'no', keys: ['Escape'] },
      ],
    },
    // Several questions have a row of tabs, and end in a review.
    {
      ...BOX,
      kind: 'choice',
      asks: /^Answer Questions .* Review your answers:/,
      buttons: ['Enter to submit'],
      foot: /· [^╰]*╰─+╯/,
      options: [{ label: /^Enter/, keys: ['Enter'] }],
    },
    { ...CHOICE, subject: /\n\n(?:\s*←[^→]*→\n\n)?([\s\S]+?)\s*(?:\(Select all that apply\))?\s*▲?\s*$/ },
    { ...BOX, kind: 'other', asks: /^\? A potential loop was detected/ },
    {
      ...BOX,
      kind: 'other',
      asks: /^Do you trust the files in this folder\?/,
      options: [
        { label: /^Trust/, means: 'always' },
        { label: /^Don't trust/, means: 'no' },
      ],
    },
  ],
};
