// What Cline's screen shows, and which keys it takes. Its sign of work is far from its input box, so the store tells.
import type * as kit from '../../src/kit/index.ts';

/** Its model, its mode and its directory, once. A dialog that was quoted has a real one or the input box after it. */
const FOOT =
  /(?!.*(?:[❯─]|Cline is asking|Cline needs))(?!.*Plan . Act.*Plan . Act).{1,100}Plan . Act.*Auto-approve all.{1,25}/;

const PERMISSION: kit.DialogShape = {
  kind: 'permission',
  top: /^ Cline needs permission$/,
  asks: /Approve tool call\?/,
  foot: FOOT,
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
    {
      kind: 'choice',
      top: /^ Cline is asking a question$/,
      titled: true,
      subject: /^ Cline is asking a question\s+(\S[\s\S]*)/,
      tool: 'ask_question',
      listAfter: /^$/,
      foot: FOOT,
      cursor: 'hidden',
      // Its text field draws a cursor of its own.
      typing: /> .*\| .*Plan . Act/,
      options: [{ label: /^Type a response/, keys: [] }],
    },
  ],
};
