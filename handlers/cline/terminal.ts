// What Cline's screen shows, and which keys it takes. Its sign of work is far from its input box, so the store tells.
import type * as kit from '../../src/kit/index.ts';

const PERMISSION: kit.DialogShape = {
  kind: 'permission',
  top: /^ Cline needs permission$/,
  // The lines with its model, its directory and its mode.
  foot: /.*Plan . Act.*Auto-approve.*/,
  cursor: 'hidden',
  buttons: ['[y] Approve', '[n] Deny'],
  options: [
    { label: /Approve$/, means: 'yes', keys: ['y'] },
    { label: /Deny$/, means: 'no', keys: ['n'] },
  ],
};

export const terminal: kit.Terminal = {
  input: {
    above: /^ *─{20,}$/,
    prompt: /^ *❯ /,
    below: /^ *─{20,}\n/,
    hint: /Ask anything\.\.\.|What can I do for you\?|Plan something\.\.\./,
    showsCursor: true,
  },
  queued: /Queued messages:/,
  storesLate: true,
  interrupt: ['Escape'],
  dialogs: [
    { ...PERMISSION, subject: /^\s*Approve tool call\?\s+run_commands\s+\$ ([\s\S]+)/, gap: /\n\$ |\.\.\.$|…/m },
    { ...PERMISSION, subject: /^\s*Approve tool call\?\s+editor\s+(\S[\s\S]*)/ },
    { ...PERMISSION, aboutCall: true, scrolls: true },
  ],
};
