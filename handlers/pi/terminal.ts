// What pi's screen shows, and which keys it takes. The input box is bare text between two rules, and every menu and
// dialog takes its place there. pi asks for no permission, but an extension may.
import type { DialogShape, Terminal } from '../../src/kit/index.ts';

const QUESTION: DialogShape = {
  kind: 'other',
  top: /^─{8}/,
  foot: /↑↓ navigate [^─]* ─+[^─]*/,
};

export const terminal: Terminal = {
  input: {
    above: /^──/,
    side: /^(?!──)/,
    // There is none, but for the padding that the user may have set.
    prompt: /^ *(?=\S)|^ {0,3}(?= )/,
    // An extension's editor looks the same, but has a blank line after it.
    below: /^──.*(?:\n(?!\n)|$)/,
    // The search field of a menu. Any menu that is missed here passes for a draft.
    unless: /(?:escape\/ctrl\+c|Esc) (?:to )?cancel ─{8}|^Resume Session \(/i,
  },
  // A spinner in the upper rule.
  working: /^── [⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] /m,
  queued: /to edit all queued messages/,
  // It puts queued prompts back into the box. They stay there, since they may be the user's.
  interrupt: ['Escape'],
  dialogs: [
    // What an extension does with a yes is not known.
    { ...QUESTION, list: ['Yes', 'No'], options: [{ label: /^No$/, means: 'no' }] },
    {
      ...QUESTION,
      asks: /^Trust project folder\?/,
      list: [
        'Trust',
        'Trust parent folder',
        'Trust (this session only)',
        'Do not trust',
        'Do not trust (this session only)',
      ],
      // The parent folder's path may wrap.
      described: true,
      options: [
        { label: /^Trust($| parent)/, means: 'always' },
        { label: /^Do not trust \(/, means: 'no' },
      ],
    },
  ],
};
