// What Letta's screen shows, and which keys it takes. Only its own rules begin at the margin.
import type { DialogShape, Terminal } from '../../src/kit/index.ts';

const PERMISSION: DialogShape = {
  kind: 'permission',
  top: /^─{8}/,
  foot: /(Enter to (select|submit)|Type reason) · Esc to (cancel|clear)/,
  typing: /(Enter to submit|Type reason) · /,
  options: [
    { label: /^Yes$/, means: 'yes' },
    { label: /^Yes, /, means: 'always' },
    // The option itself is a text field.
    { label: /^No, /, means: 'no', keys: ['Escape'] },
  ],
};

export const terminal: Terminal = {
  input: {
    above: /^─{8}/,
    prompt: /^›( |$)/,
    side: /^(›| {2}|$)/,
    below: /^─{8,}\n(?!(?:.*\n)*─{8})/,
    unless: /Enter to (select|submit)|Esc to cancel/,
    parksCursor: true,
  },
  working: /^[\u2800-\u28ff] .*…|^press ↑ to edit queued/m,
  failed: /^⚠ Something went wrong\?[^›]*\n─{8}/m,
  queued: /to edit queued message/,
  interrupt: ['Escape'],
  commands: /^\s*(exit|quit)\s*$/i,
  dialogs: [
    {
      ...PERMISSION,
      // It shows three lines of a command, each cut to the pane's width, and then the model's own description.
      subject: /^Run this command\?\n\n {2}\$ (.*(?:\n {4}.*|\n(?=\n {4}))*(?:\n {2}… .*)?)/,
      gap: /…(?: \+\d+ more lines| output clipped)?/,
    },
    { ...PERMISSION, subject: /^(?:Write to|Overwrite|Update|Edit|Delete) ([\s\S]+?)\?\n/ },
    // A long change pushes the path off the screen.
    { ...PERMISSION, asks: /^Apply patch|╌{8}$/, aboutCall: true },
    { ...PERMISSION, asks: /^(?!Run this command)[A-Z][^?]*\?/ },
  ],
};
