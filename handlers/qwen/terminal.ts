// What Qwen's screen shows, and which keys it takes.
import type { DialogShape, Terminal } from '../../src/kit/index.ts';

/** A call's own line is the last at the margin. A spinner follows the dialog, and then the list of sub-agents. */
const UNDER_CALL = { top: /^ {2}\S/, foot: /(Press ctrl-s to show more lines ?)?([\u2800-\u28ff][^─]*)?/ };

const PERMISSION: DialogShape = {
  ...UNDER_CALL,
  kind: 'permission',
  gap: /\.\.\. .* hidden \.\.\.|…/,
  options: [
    { label: /^Yes, (allow once|and manually approve edits)$/, means: 'yes' },
    { label: /^(Yes|Allow|Always)\b/, means: 'always' },
    { label: /^No\b/, means: 'no' },
    { label: /^Modify with external editor/, keys: [] },
  ],
};

/** Qwen cuts off the end of each full line of a command, with no sign of it. */
const COMMAND: DialogShape = { ...PERMISSION, gap: /\n|\.\.\. .* hidden \.\.\./, scrolls: true };

const CHOICE: DialogShape = {
  ...UNDER_CALL,
  kind: 'choice',
  tool: 'ask_user_question',
  // Several questions have a row of tabs.
  subject: /\n(?:[^\n]*▸[^\n]*\n\n)?([\s\S]+)/,
  foot: /↑\/↓: Navigate \|[^─]*/,
  typing: /\d\. > /,
  described: true,
  options: [{ label: /^Type something/, keys: [] }],
};

export const terminal: Terminal = {
  // The scroll bar, the arrow at the call that asks, the border of the question about trust, and check boxes.
  frame: /(← *)?[│█]$|←$|^ {3}│|(?<=^ {3}[❯ ] )\[.\]/,
  input: {
    above: /^─/,
    // The star is YOLO mode's.
    prompt: /^[>*] /,
    below: /^─{8}/,
    hint: /Type your message or @path\/to\/file|Press 'i' for INSERT mode and 'Esc' for NORMAL mode\./,
    // After a turn it suggests a next prompt.
    hintsLike: /\(shift \+ tab|\? for shortcuts/,
    // The cursor stays in the box while the list of sub-agents has the keyboard.
    unless: /─ [^─]*(-- NORMAL --|Esc back)[^─]*$/,
    showsCursor: true,
    clear: ['C-c'],
  },
  working: /^ {2}Enter to steer|· esc to cancel\)$/m,
  queued: /to edit queued messages/,
  interrupt: ['Escape'],
  commands: /^\s*(\?|(exit|quit|:w?q!?)\s*$)/,
  dialogs: [
    // The call's own lines are indented less than the command, and a warning may follow that.
    { ...COMMAND, subject: /(?:^|\n)\n?((?: {5}.*\n|\n)+?)(?:\n {5}⚠[\s\S]*)?\n {3}Allow execution of:/ },
    { ...COMMAND, subject: /^ {5}Approval requested by [^:]+:\n([\s\S]+)\n\s*Do you want to proceed\?/m },
    { ...PERMISSION, titled: true, subject: /^ {2}\? (?:WriteFile Writing to|Edit) ([\s\S]+?)\n\n/, gap: /…|\.\.\./ },
    // A long change pushes the path off the screen.
    { ...PERMISSION, asks: /Apply this change\?$/, aboutCall: true, scrolls: true },
    { ...PERMISSION, titled: true, asks: /^\? (ReadFile|WebFetch) /, aboutCall: true },
    { ...PERMISSION, asks: /Would you like to proceed\?$/, tool: 'exit_plan_mode' },
    { ...PERMISSION, titled: true, asks: /\?$/ },
    { ...CHOICE, asks: /Ready to submit your answers\?$/, tool: undefined, subject: undefined, arrows: true },
    // Where several options may be ticked, a digit only moves the mark.
    { ...CHOICE, foot: /↑\/↓: Navigate \|[^─]*Space: Toggle[^─]*/, options: [{ label: /^/, keys: [] }] },
    CHOICE,
    {
      kind: 'other',
      top: /^ {3}╭─/,
      asks: /^Do you trust this folder\?/,
      foot: /╰─+/,
      options: [
        { label: /^Trust/, means: 'always' },
        { label: /^Don't trust/, means: 'no' },
      ],
    },
  ],
};
