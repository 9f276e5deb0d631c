// What Goose's screen shows, and which keys it takes. It prints line after line, and has an input box only at rest.
import type * as kit from '../../src/kit/index.ts';

const REQUEST: kit.DialogShape = {
  kind: 'permission',
  top: /^ {2}Tool approval request$/,
  // A question that has been answered has ◇ instead.
  asks: /◆ (Goose would like|Do you allow)[^◇]*$/,
  foot: /└/,
  cursor: 'hidden',
  options: [
    { label: /^Allow$/, means: 'yes' },
    { label: /^Always Allow$/, means: 'always' },
    { label: /^Deny$/, means: 'no' },
  ],
};

/** The call is not stored yet, so its JSON on the screen is all that there is. A line can end inside an escape. */
const COMMAND =
  /^ {4}\{\n {6}"tool_name": "(?:developer__)?shell",\n {6}"arguments": \{\n(?: {8}"\w+": \d+,\n)? {8}"command": "((?:[^"\\]|\\\n?.)*)"/;
const CALL = /^( {4}\{\n {6}"tool_name": "[\s\S]*\n {4}\})\n/;

/** A call that it finds suspicious cannot be allowed always. */
const LISTS = [
  ['Allow', 'Always Allow', 'Deny', 'Cancel'],
  ['Allow', 'Deny', 'Cancel'],
];

export const terminal: kit.Terminal = {
  frame: /^│ {2}(?:○|(?=●))/,
  input: {
    // The gauge of its context.
    above: /^ {2}[━╌]+ +\d+% /,
    prompt: /^> /,
    hint: /Enter to send.*|Interrupted, what should goose work on instead\?/,
    // Its sign of work stands under the prompt that it works on.
    unless: /\(Ctrl\+C to interrupt\)/,
    showsCursor: true,
  },
  commands: /^\s*(exit|quit)\s*$/i,
  dialogs: LISTS.flatMap((list): kit.DialogShape[] => [
    { ...REQUEST, list, subject: COMMAND, quoted: true, tool: 'shell' },
    { ...REQUEST, list, subject: CALL },
    { ...REQUEST, list, scrolls: true },
  ]),
};
