// What Continue's screen shows, and which keys it takes. A question takes the place of the text in its one box.
import type { DialogShape, Terminal } from '../../src/kit/index.ts';

const PERMISSION: DialogShape = {
  kind: 'permission',
  top: /^╭─/,
  asks: /Would you like to continue\?/,
  foot: /[^─]*╰─+╯[^─]*/,
  list: ['Continue (tab)', "Continue + don't ask again", 'No, and tell Continue what to do differently'],
  described: true,
  options: [
    { label: /^Continue \(tab\)/, means: 'yes', keys: ['y'] },
    { label: /^Continue \+/, means: 'always', keys: ['BTab'] },
    { label: /^No/, means: 'no', keys: ['n'] },
  ],
};

export const terminal: Terminal = {
  frame: /^│|│$/,
  input: {
    above: /^╭─/,
    prompt: /^ {2}● /,
    side: /^│/,
    below: /^╰─+╯(?![\s\S]*\n╰)/,
    hint: /▋ ?Ask anything.*/,
    unless: /Would you like to continue\?/,
    parksCursor: true,
  },
  working: /^ [\u2800-\u28ff]{3} /m,
  failed: /^Error: [^●]*\n╭/m,
  interrupt: ['Escape'],
  // Enter makes a new line of a last backslash, even after a space.
  cannotTake: /\\$/,
  dialogs: [
    // It shows the first 60 characters of a command.
    {
      ...PERMISSION,
      subject: /^\s*Bash\([\s\S]*?\n {3}⎿ ?Will run: ([\s\S]+)\n\n *Would you like to continue\?/,
      gap: /\.\.\.$/,
    },
    { ...PERMISSION, aboutCall: true, scrolls: true },
  ],
};
