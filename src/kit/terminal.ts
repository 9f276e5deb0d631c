// How a handler describes its agent's terminal interface: what the screen shows, and which keys it takes.
// It is all data. The core reads the screen, makes the checks and types.
import type { Meaning, Question } from '../model/question.ts';

/** Keys have tmux's names: `Enter`, `Escape`, `C-u`, `y`. */
export type Keys = readonly string[];

export interface Terminal {
  /** Borders and scroll bars. They count as spaces, except to `above`, `below`, `box` and `top`. */
  frame?: RegExp;
  /** The width of a side bar that it may draw at the right. That is left out while a blank strip sets it apart. */
  sideBar?: number;
  /** The character that it draws from top to bottom after a side bar at the left. That side bar is left out. */
  divider?: string;
  input: InputBox;
  /** The questions that it asks. The first that fits counts. Leave out the menus that a user opens. */
  dialogs?: readonly DialogShape[];
  /** What it shows just above its input box, as its hint, or anywhere below it while a turn runs, and at no other time. */
  working?: RegExp;
  /** What it shows just above its input box after a turn that failed, where it does not record that. */
  failed?: RegExp;
  /** What it shows while a prompt waits for the running turn. */
  queued?: RegExp;
  /** What it records in the place of a long prompt, which it keeps in a file. */
  attached?: RegExp;
  /** True when it stores a prompt only with the reply. The screen then tells that a prompt has arrived. */
  storesLate?: boolean;
  /** A menu that a long paste opens, and the keys that make it take the text as it is. */
  pasteMenu?: { shows: RegExp; keys: Keys };
  /** The prompts that Enter would not send. */
  cannotTake?: RegExp;
  /** Stops the running turn. */
  interrupt?: Keys;
  /** The prompts that it would run as commands of its own, other than those that begin with `/` or `!`. */
  commands?: RegExp;
  /** True when it runs a `/command` only from its list of completions, which a space would close. */
  picksCommands?: boolean;
}

/** Where prompts are typed. It has the keyboard only while the cursor is in it. */
export interface InputBox {
  /** The line before its first. */
  above: RegExp;
  /** How its first line begins, up to where the text goes. */
  prompt: RegExp;
  /**
   * The line after its last, and as much of the rest of the screen as it takes to tell. Leave it out for a box that ends
   * the screen as a shell's prompt does, and is there only while the agent is at rest.
   */
  below?: RegExp;
  /** How each of its lines begins, frame and all. */
  side?: RegExp;
  /** All that it holds while it is empty. Dim text needs no mention. */
  hint?: RegExp;
  /** Some text below it that has the colour of its hints, for an agent whose hints can be any text. */
  hintsLike?: RegExp;
  /** What it or the lines below it show while it takes something other than a prompt for this session. */
  unless?: RegExp;
  /** True when the agent shows the terminal's own cursor there, and hides it when the keyboard is elsewhere. */
  showsCursor?: boolean;
  /**
   * True when the agent keeps the terminal's cursor hidden under all that it draws. The box then has the keyboard
   * while it is there at all, so `below` must fit only the last one, and nothing that is merely printed.
   */
  parksCursor?: boolean;
  /** True when it can be a band of colour with a blank line at each end. Those two then count as lines of `─`. */
  painted?: boolean;
  /** Empties it, for an agent that puts an interrupted prompt back. */
  clear?: Keys;
}

/** A dialog is a body, then its options, then a foot that ends the screen. Most need only a few of these members. */
export interface DialogShape extends DialogText, DialogOptions {
  kind: Question['kind'];
  /** The line before its body. A long body may have pushed it off the screen. No line of a command may fit it. */
  top: RegExp;
  /** True when that line is the first of its body. */
  titled?: boolean;
  /** For a dialog that is drawn over other text: its top border. All that is outside the box is left out. */
  box?: RegExp;
  /** What its body must hold. The body is given as one line, with single spaces. */
  asks?: RegExp;
  /** All that follows the options, as one line. This keeps a dialog that was only printed from passing for one. */
  foot: RegExp;
  /** What its options or its foot show while a text field has the keyboard. */
  typing?: RegExp;
  /** Where the cursor is, unless a text field has the keyboard: on the mark of the selected option, or hidden. */
  cursor?: 'on mark' | 'hidden';
}

/** Where the question's text comes from. By default it is the dialog's body. */
export interface DialogText {
  /** Its group is the command, path or question, from the body's own lines. It must agree with the store. */
  subject?: RegExp;
  /** True when the subject is the inside of a JSON string, which the terminal breaks at its right edge. */
  quoted?: boolean;
  /** What stands for text that the agent left out of the subject. By default `…`. */
  gap?: RegExp;
  /** True when it may leave out the end of its subject or body, and show no sign of that. */
  scrolls?: boolean;
  /** The tool that it is about. Without a `subject`, its text is that of this tool's pending call. */
  tool?: string;
  /** True when it is about a pending call and has no `subject`. Its text is that call's, if there is just one. */
  aboutCall?: boolean;
  /** True when it asks for more than that call. Its body then follows the call's text. */
  grantsMore?: boolean;
}

/** How its options are drawn and picked. By default they are a numbered list, and a digit picks one. */
export interface DialogOptions {
  /** The first rule that fits a label counts. */
  options?: readonly OptionRule[];
  /** For options that stand side by side with no numbers: their labels. */
  buttons?: readonly string[];
  /** For options that stand under each other with no numbers: their labels. */
  list?: readonly string[];
  /** For options with no numbers and with any labels: the line before the first. Each takes one line. */
  listAfter?: RegExp;
  /** True when numbers and wrapped labels do not line up. Blank lines must then set the options apart. */
  ragged?: boolean;
  /** True when an option has a description under its label, or a label of a `list` may wrap. */
  described?: boolean;
  /** True when a digit does not pick a numbered option, so that it takes the arrows and Enter. */
  arrows?: boolean;
  /** True when it follows a `no`, which takes effect only with this one's. `answer` then gives both. */
  confirmsNo?: boolean;
}

export interface OptionRule {
  label: RegExp;
  /** `yes` allows this once. Whatever allows more, or is remembered, is `always`. */
  means?: Meaning;
  /** What picks it, in the place of its digit. No keys for one that opens a text field. */
  keys?: Keys;
  /** True for one that follows the numbered options on a line of its own. */
  unnumbered?: boolean;
}
