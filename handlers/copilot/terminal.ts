// What Copilot's screen shows, and which keys it takes.
import type { DialogShape, Terminal } from '../../src/kit/index.ts';

const PERMISSION: DialogShape = {
  kind: 'permission',
  top: /^╭─/,
  foot: /↑\/↓ to navigate · enter to select · esc to cancel ╰─+╯/,
  ragged: true,
  // Digits do nothing once its text field has been open.
  arrows: true,
  cursor: 'hidden',
  options: [
    { label: /^Yes$/, means: 'yes' },
    { label: /^Yes\b/, means: 'always' },
    // It is a text field.
    { label: /^No, and tell Copilot/, means: 'no', keys: ['Escape'] },
    { label: /^No\b/, means: 'no' },
  ],
};

export const terminal: Terminal = {
  // A command has a box of its own, inside the dialog's. The thick line is the scroll bar.
  frame: /^│( │)?|(│ )?│$|┃$/,
  divider: '│',
  input: {
    above: /^─{8}/,
    prompt: /^❯ /,
    // The field for an answer looks the same, and has no line of keys under it.
    below: /^─{8,}\n/,
    // Its help, the view of a sub-agent, and vim's normal mode.
    unless: /─ [^─]*(any key close help|Esc back to tasks|NORMAL)[^─]*$/,
    showsCursor: true,
  },
  working: /^ [○◎◉●] .* esc (interrupt|edit prompt)/m,
  queued: /\[pending/,
  attached: /^<pasted_content file=/,
  // Two Escapes would take a prompt that has no reply yet out of the conversation.
  interrupt: ['C-c'],
  commands: /^\s*(exit|quit|\$)\s*$/i,
  dialogs: [
    {
      ...PERMISSION,
      kind: 'other',
      asks: /^Confirm folder trust ─.* Do you trust the files in this folder\?$/,
      // Even its plain yes lasts for the session.
      options: [
        { label: /^Yes\b/, means: 'always' },
        { label: /^No\b/, means: 'no' },
      ],
    },
    { ...PERMISSION, subject: /╭─+╮\n([\s\S]+)\n\s*╰─+╯\s+Do\s+you\s+want\s+to\s+run\s+this\s+command\?\s*$/ },
    // The end of a command that is longer than the screen, under the row of tabs.
    { ...PERMISSION, subject: /^.*\n\n([\s\S]+)\n\s*╰─+╯\s+Do\s+you\s+want\s+to\s+run\s+this\s+command\?\s*$/ },
    { ...PERMISSION, subject: /\n\n {2}Do\s+you\s+want\s+to\s+(?:create|edit)\s+((?:.+\n)*.+)\?\s*$/ },
    // A path or a URL that a call needs. A short pane can also hide all of a command.
    { ...PERMISSION, asks: /Do you want to (allow this( access)?|run this command)\?$/, aboutCall: true },
    {
      ...PERMISSION,
      tool: 'exit_plan_mode',
      options: [
        { label: /^Accept plan and continue in Interactive execution mode \(Manual Approval/, means: 'yes' },
        { label: /^Accept plan/, means: 'always' },
        { label: /^Suggest changes$/, means: 'no', keys: ['Escape'] },
      ],
    },
    { ...PERMISSION, asks: /\?$/ },
    {
      kind: 'choice',
      tool: 'ask_user',
      top: /^─{8}/,
      asks: /^Copilot needs information\./,
      // The name of the field that is being filled in.
      listAfter: /^ \S.*:$/,
      foot: /↑\/↓ select · enter accept [^─]*─+( ─+ ❯.* ─+)?/,
      cursor: 'hidden',
      options: [{ label: /^Other \(type your answer/, keys: [] }],
    },
  ],
};
