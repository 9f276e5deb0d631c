// What Crush's screen shows, and which keys it takes.
import type * as kit from '../../src/kit/index.ts';

const PERMISSION: kit.DialogShape = {
  kind: 'permission',
  box: /╭─{30,}╮/,
  top: /^╭/,
  asks: /^Permission Required/,
  foot: /←\/→ choose .*/,
  buttons: ['Allow', 'Allow for Session', 'Deny'],
  options: [
    { label: /^Allow$/, means: 'yes', keys: ['a'] },
    { label: /^Allow/, means: 'always', keys: ['s'] },
    { label: /^Deny$/, means: 'no', keys: ['d'] },
  ],
};

/** A command or an address follows the lines that name the tool, its directory and its purpose. */
const CONTENT = /^.*\n\s*Tool (?:bash|fetch)\n(?:.+\n)+\s+(\S[\s\S]*)/;

export const terminal: kit.Terminal = {
  // The sides of a dialog, its scroll bar, and what begins the further lines of the input box.
  frame: /^│|(?:[┃│] )?│$|^ :::/,
  input: {
    // A blank line, but for the side bar.
    above: /^(?:$| {40})/,
    // The first line has a sign of its own in yolo mode. Attachments stand on a line before it.
    side: /^(?: {3}>| {2}\S| :::)/,
    prompt: /^(?: {3}> | {2}! {2}| +(?=\S))/,
    below: /^\n/,
    hint: /(Ready|Working|Br+|Pr+|Processing|Thinking|Yolo mode)[.!?]+|Ready for instructions/,
    showsCursor: true,
  },
  // A notice can take the place of the keys at the foot, and yolo mode that of the hint.
  working: /^(Working|Br+|Pr+|Processing|Thinking)[.!]+$|^ esc +(cancel|clear queue|press again)/m,
  queued: /\d+ Queued/,
  // It takes two, and one more to empty its queue first.
  interrupt: ['Escape', 'Escape', 'Escape'],
  commands: /^\s*(exit|quit)\s*$/,
  dialogs: [
    { ...PERMISSION, subject: CONTENT, foot: /←\/→ choose .* scroll/, scrolls: true },
    { ...PERMISSION, subject: CONTENT },
    { ...PERMISSION, subject: /^.*\n\s*Tool (?:write|edit|multiedit|view)\n(?:.+\n)+? *File +(.+(?:\n.+)*)/ },
    { ...PERMISSION, aboutCall: true, scrolls: true },
    {
      kind: 'other',
      top: /^ +╱{4}/,
      asks: /^Would you like to initialize this project\?/,
      foot: /ctrl\+c quit.*/,
      buttons: ['Yep!', 'Nope'],
      options: [
        { label: /^Yep/, keys: ['y'] },
        { label: /^Nope/, means: 'no', keys: ['n'] },
      ],
    },
  ],
};
