// What Kimi's screen shows, and which keys it takes. A dialog takes the place of the input box, between two rules.
import type { DialogShape, Terminal } from '../../src/kit/index.ts';

const RULE = /^ ─{8}/;

const APPROVAL: DialogShape = {
  kind: 'permission',
  top: RULE,
  // Only the status lines follow its rule. An input box there would make it a quotation.
  foot: /(↑\/↓ select|Type feedback) [^─]* ─+ [^─]*/,
  options: [
    { label: /^Approve( once)?$/, means: 'yes' },
    { label: /^Approve for this session$/, means: 'always' },
    { label: /^Reject$/, means: 'no' },
    { label: /^(Reject with feedback|Revise)\b/, keys: [] },
  ],
  typing: /Type feedback ·/,
};

const CHOICE: DialogShape = {
  kind: 'choice',
  tool: 'AskUserQuestion',
  top: RULE,
  foot: /(↑↓ select|type answer) [^─]* ─+ [^─]*/,
  described: true,
  options: [{ label: /^Other(:|$)/, keys: [] }],
  typing: /type answer ↵ save/,
};

export const terminal: Terminal = {
  frame: /^ │|│$/,
  input: {
    // Shell mode and a side question (/btw) put their names into this border.
    above: /^ ╭─+(?: ↑ \d+ more ─+)?╮/,
    side: /^ │/,
    prompt: /^ {3}> /,
    below: /^ ╰─/,
  },
  working: /^ +(?:[🌑-🌘]|[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] )|^ +↑ to edit · /mu,
  queued: /↑ to edit · /,
  interrupt: ['Escape'],
  dialogs: [
    { ...APPROVAL, tool: 'ExitPlanMode', asks: /^▶ Ready to build with this plan\?/ },
    {
      ...APPROVAL,
      asks: /^▶ (Write this file|Apply these edits)\?/,
      // An edit counts its lines before the path, and a narrow pane cuts the path off.
      subject: /\n\n *(?:[+-]\d+ )*(.+)/,
      gap: /\.\.\.$|…/,
      scrolls: true,
    },
    // Each line of a command has a sign. The rest of a wrapped line has none, and nor has the description after it.
    { ...APPROVAL, subject: /^ {3}[$·] ?([\s\S]*^ {3}·.*|.*)/m, gap: /^· ?/m, scrolls: true },
    // A short pane has no room for the path above a change.
    { ...APPROVAL, foot: /↑\/↓ select [^─]* preview ─+ [^─]*/, aboutCall: true, scrolls: true },
    APPROVAL,
    { ...CHOICE, tool: undefined, asks: /Ready to submit your answers\?$/ },
    { ...CHOICE, subject: /^ +\? (.+(?:\n(?! +Type your answer).+)*)/m },
    {
      kind: 'other',
      top: RULE,
      asks: /^Trust this folder\?/,
      foot: /[^─]* ─+/,
      list: ['Trust this folder', "Don't trust"],
      described: true,
      options: [
        { label: /^Trust/, means: 'always' },
        { label: /^Don't/, means: 'no' },
      ],
    },
  ],
};
