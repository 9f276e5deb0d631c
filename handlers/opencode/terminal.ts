// What the screen of opencode and its forks shows, and which keys it takes. The input box and every dialog stand at
// the foot of the screen, in a panel with a bar down its left side.
import type { DialogShape, OptionRule, Terminal } from '../../src/kit/index.ts';

/** After a plan, Kilo 7.7.7 leaves a stray brace in the margin. */
const BAR = /^[ }]*┃/;
/** The line before a panel. A heading would not do, since a command can quote that. */
const OUTSIDE = /^(?![ }]*┃)/;

/** Only a narrow pane puts these on a line of their own, and it may cut them off. */
const BUTTON_HINTS = /(\S+ (fullscreen|minimize) )?⇆ select( e\w*( c\w*)?)?/;

const ONCE: OptionRule = { label: /^Allow once$/, means: 'yes' };
const ALWAYS: OptionRule = { label: /^(Allow always|Always allow|Confirm)$/, means: 'always' };
const REJECT: OptionRule = { label: /^Reject$/, means: 'no', keys: ['Escape'] };

const PERMISSION: DialogShape = {
  kind: 'permission',
  top: OUTSIDE,
  asks: /^△ Permission required/,
  foot: BUTTON_HINTS,
};

const FIRST_GENERATION: DialogShape = {
  ...PERMISSION,
  buttons: ['Allow once', 'Allow always', 'Reject'],
  options: [ONCE, ALWAYS, REJECT],
};

/** Selecting "Always allow" shows what it would allow, which makes that a second step. */
const SECOND_GENERATION: DialogShape = {
  ...PERMISSION,
  buttons: ['Allow once', 'Always allow', 'Reject'],
  options: [ONCE, { ...ALWAYS, keys: ['Right'] }, REJECT],
};

/** What a request can be about. The first line of each body is its heading. */
const REQUESTS: Partial<DialogShape>[] = [
  // A command of more than a few lines may go on out of sight.
  { subject: /^\n.*\n(?: *# .*\n)?\s*\$ ((?:.+\n+){4}.[\s\S]*)/, scrolls: true },
  { subject: /^\n.*\n(?: *# .*\n)?\s*\$ ([\s\S]+)/ },
  // 2.x lists the parts of a sub-agent's command.
  { subject: /^\n.*\n\s*(- [\s\S]+)/, gap: /^- /m, scrolls: true },
  { subject: /^\n.*\n *[→%] (?:Edit|Read|List|WebFetch)\s+(.+(?:\n.+)*)/ },
  { asks: /^△ Permission required (← Access external|⟳ Continue)/, aboutCall: true, grantsMore: true },
  { asks: /^△ Permission required (⚙ Call tool|[✱◈] )/, aboutCall: true },
  { scrolls: true },
];

const SECOND_STEPS: DialogShape[] = [
  { ...PERMISSION, asks: /^△ Always allow/, buttons: ['Confirm', 'Cancel'], options: [ALWAYS] },
  {
    ...SECOND_GENERATION,
    asks: /^△ Permission required ([→←%✱⚙◈] .* )?This will always allow/,
    options: [{ label: ONCE.label, keys: ['Left'] }, ALWAYS, REJECT],
  },
];

/** Refusing a sub-agent, or anything in Kilo, opens a field for the reason. It is left alone once it has text. */
const REASON: DialogShape = {
  ...PERMISSION,
  asks: /^△ Reject permission Tell \w+ what to do differently$/,
  confirmsNo: true,
  foot: /(?:)/,
  buttons: ['enter confirm', 'esc cancel'],
  options: [
    { label: /confirm/, means: 'no', keys: ['Enter'] },
    { label: /cancel/, keys: ['Escape'] },
  ],
};

const CHOICE: DialogShape = {
  kind: 'choice',
  tool: 'question',
  top: OUTSIDE,
  foot: /(⇆ tab )?(↑↓ select )?enter \w+ esc (dismiss|close)/,
  described: true,
  // While the last option is selected, 2.x takes a digit for the start of an answer.
  arrows: true,
  options: [{ label: /^(\[.\] )?Type your own answer$/, keys: [] }],
};

/** It follows the heading of 2.x, and the row of tabs that several questions have. */
const QUESTION =
  /^\s*(?:Questions\n\s*)?(?:.* {2}(?:Confirm|Submit)\n\s*)?([\s\S]+?)(?:\s\(select\s+all\s+that\s+apply\))?\s*$/;

const CHOICES: DialogShape[] = [
  {
    ...CHOICE,
    tool: undefined,
    foot: /(?:)/,
    asks: /\b(Confirm Review|Submit) /,
    buttons: ['⇆ tab', 'enter submit', 'esc dismiss'],
    options: [
      { label: /tab/, keys: ['Tab'] },
      { label: /submit/, keys: ['Enter'] },
      { label: /dismiss/, keys: ['Escape'] },
    ],
  },
  // 1.x opens its text field under the last option, and 2.x changes its hints.
  { ...CHOICE, subject: QUESTION, typing: /Type your own answer (?![⇆↑])|esc close$/ },
];

export const terminal: Terminal = {
  frame: BAR,
  sideBar: 42,
  input: {
    above: OUTSIDE,
    side: BAR,
    // On the home screen the box is centred, and is never blank.
    prompt: /^ +(?=\S)|^ {4,5}(?= )/,
    // The agent and the model, and the lower edge. Shell mode puts its name in their place.
    below: /^[ }]*┃\n(?:[ }]*┃ +(?!Shell\b)\S.*\n){1,3}[ }]*╹/,
    hint: /Ask anything(…|\.\.\.) ".*"/,
    showsCursor: true,
  },
  // The spinner, or what stands for it when animations are off.
  working: /╹▀+\n[ }]*([⬝■]{3}|\[⋯\]|.*esc (again|interrupt))/,
  queued: /\bQUEUED\b/,
  interrupt: ['Escape', 'Escape'],
  commands: /^\s*(exit|quit|:q)\s*$/,
  picksCommands: true,
  dialogs: [
    ...SECOND_STEPS,
    REASON,
    ...[FIRST_GENERATION, SECOND_GENERATION].flatMap((shape) => REQUESTS.map((request) => ({ ...shape, ...request }))),
    ...CHOICES,
  ],
};
