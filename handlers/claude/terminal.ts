// What Claude's screen shows, and which keys it takes.
import type { DialogShape, OptionRule, Terminal } from '../../src/kit/index.ts';

const RULE = /^─{8}/;

/** A session that was named in Claude has a rule with its name under each dialog's foot. */
const PERMISSION: DialogShape = {
  kind: 'permission',
  top: /^[─▔]{8}/,
  foot: /(?!.*to navigate)[^─▔]*esc to cancel( · \S+ to \w+)*( ─+ [^─]+ ─)?/i,
  options: [
    { label: /^Yes$/, means: 'yes' },
    { label: /^Yes\b/, means: 'always' },
    { label: /^No\b/, means: 'no' },
  ],
  cursor: 'on mark',
};

const CHOICE: DialogShape = {
  kind: 'choice',
  tool: 'AskUserQuestion',
  top: RULE,
  asks: /^Ask /,
  foot: /↑\/↓ to navigate[^─▔]*esc to cancel( ─+ [^─]+ ─)?/i,
  described: true,
  cursor: 'on mark',
  options: [
    { label: /^(\[.\] )?Type something/, keys: [] },
    { label: /^(Next|Submit)$/, keys: ['Right'], unnumbered: true },
  ],
};

/** The last option is a text field, and Escape turns the plan down as well. */
const PLAN_OPTIONS: OptionRule[] = [
  { label: /^Yes(, manually approve|, and switch to default|$)/, means: 'yes' },
  { label: /^Yes\b/, means: 'always' },
  { label: /^(No\b|Tell Claude)/, means: 'no', keys: ['Escape'] },
];

export const terminal: Terminal = {
  frame: /^ │/,
  input: {
    above: RULE,
    prompt: /^❯\s/,
    below: RULE,
    // The same box starts a new session in the list of agents, and goes to a sub-agent while that is in view.
    unless: /describe a task for a new session|enter to return|^❯ Message @|◯ main\b/,
    clear: ['C-c'],
  },
  working: /^[·✢✳✶✻✽*] \S+…|esc to interrupt/m,
  queued: /⎿\s+Queued|edit queued messages/,
  // In vim mode, the first only leaves insert mode.
  interrupt: ['Escape', 'Escape'],
  commands: /^\s*(exit|quit|:w?q!?)\s*$/i,
  dialogs: [
    { ...CHOICE, asks: /^Ask .*✔ .*Submit .*: /, options: [{ label: /^Cancel$/ }] },
    { ...CHOICE, subject: /\n\n([\s\S]+)/ },
    {
      ...PERMISSION,
      tool: 'ExitPlanMode',
      asks: /^Exit plan mode\?|Would you like to proceed\?$/,
      options: PLAN_OPTIONS,
    },
    { ...PERMISSION, asks: /^(Create|Overwrite|Edit|Write) (file|notebook)/, subject: /^.*\n([^╌]+)╌/ },
    // A long change pushes the path off the screen, and the question has only the file's name.
    {
      ...PERMISSION,
      subject: /╌\s+Do\syou\s+want\s+to\s+(?:create|overwrite|make\s+this\s+edit\s+to)\s+([^╌]+)\?\s*$/,
    },
    { ...PERMISSION, asks: /^(Bash|PowerShell) command/, subject: /╌\n([\s\S]+)\n╌/ },
    { ...PERMISSION, asks: /^Read file/, subject: /╌\n\s*Read\(([\s\S]+)\)\n╌/ },
    { ...PERMISSION, asks: /^Fetch/, subject: /╌\n\s*url:([\s\S]+?)\n\s*prompt:/ },
    // A short pane has no room for the heading, or only for the end of the command.
    { ...PERMISSION, subject: /^(?!\s*Tool use)(?:.*\n){0,2}╌+\n([^╌]+)\n╌+\n\s*Do\s+you\s+want\s+to\s+proceed\?\s*$/ },
    { ...PERMISSION, subject: /^([^╌]+)\n╌+\n\s*Do\s+you\s+want\s+to\s+proceed\?\s*$/ },
    { ...PERMISSION, asks: /\?/ },
    { ...PERMISSION, kind: 'other', asks: /^Trust this folder\?/, list: ['No, exit', 'Yes, I trust this folder'] },
  ],
};
