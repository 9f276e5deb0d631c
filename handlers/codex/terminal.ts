// What Codex's screen shows, and which keys it takes.
import type { DialogShape, Terminal } from '../../src/kit/index.ts';

/** While a side conversation shares the screen, no rule spans it, and nothing is typed. */
const RULE = /^─{8,}$/m;

const PERMISSION: DialogShape = {
  kind: 'permission',
  top: /^ {2}(Would you like|Do you want) to /,
  // No border sets a command apart, so its lines can pass for the heading. Only the store has all of it for sure.
  scrolls: true,
  gap: /\[… \d+ lines?\].*/,
  // The arrow stands for the options that a short pane has no room for.
  foot: /(↓ )?Press enter to confirm or esc to cancel[^─›]*/,
  options: [
    { label: /^Yes, (proceed|just this once)( \(\w+\))?$/, means: 'yes' },
    { label: /^Yes\b/, means: 'always' },
    { label: /^No, (?!and block)/, means: 'no' },
  ],
};

export const terminal: Terminal = {
  input: {
    above: RULE,
    prompt: /^› /,
    below: RULE,
    showsCursor: true,
    // The view of a sub-agent, a side conversation, the help, and vim's normal mode, whose name a first Escape hides.
    unless: /^› (Viewing sub-agent[^─]*|Ask a follow-up question )─|(esc close|NORMAL|to edit previous message)$/,
  },
  working: /^\S.* \(\d[\dhms ]* • esc to interrupt\)/m,
  queued: /Messages to be submitted|Queued follow-up/,
  interrupt: ['Escape'],
  dialogs: [
    { ...PERMISSION, subject: /(?:^|\n)\n {2}\$ ([\s\S]+)/ },
    // Its first file is enough to find the call.
    { ...PERMISSION, subject: /^ {2}Destination:\s+([\s\S]+?)\s*(?:Destination:|$(?![\s\S]))/m },
    { ...PERMISSION, titled: true, asks: /^(Would you like|Do you want) to / },
    {
      kind: 'permission',
      top: /^ {2}Field \d+\/\d+$/,
      asks: /^Allow the \S+ MCP server to run tool/,
      foot: /enter to submit (\| )?esc to cancel/,
      // A description follows each label on its line.
      options: [
        { label: /^Allow Run the tool and continue/, means: 'yes' },
        { label: /^(Allow|Always)/, means: 'always' },
        { label: /^Cancel/, means: 'no' },
      ],
    },
    {
      kind: 'choice',
      tool: 'request_user_input',
      top: /^ {2}Question \d+\/\d+/,
      subject: /([\s\S]+)/,
      foot: /(─+ ›.* ─+ )?tab (to add|or esc to clear) notes (\| )?enter to submit[^─›]*/,
      cursor: 'hidden',
    },
    {
      kind: 'permission',
      tool: 'plan',
      top: /^ {2}Implement this plan\?$/,
      titled: true,
      asks: /^Implement this plan\?$/,
      foot: /enter select · esc back/,
      options: [
        { label: /^Yes, implement this plan/, means: 'yes' },
        { label: /^No, stay in Plan mode/, means: 'no' },
      ],
    },
    {
      kind: 'other',
      top: /^ {2}Folder access$/,
      asks: /Trust this folder\?/,
      foot: /enter continue · [^─›]*/,
      arrows: true,
      options: [
        { label: /^Trust and continue/, means: 'always' },
        { label: /^(Back|Quit)/, means: 'no' },
      ],
    },
  ],
};
