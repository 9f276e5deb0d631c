// What a handler's terminal makes of a screen, in a form that fits a table.
import { sightOf } from '../../../src/inventory/screen/sight.ts';
import { screenFrom } from '../../support/screens.ts';

export const RULE = '─'.repeat(30);

/** Lines in a box with round corners. */
export const boxed = (...lines) => [`╭${RULE}╮`, ...lines.flat().map((line) => `│ ${line} │`), `╰${RULE}╯`];

/** `…` stands where some of a dialog's text may be left out. */
export function seen(terminal, lines) {
  const screen = screenFrom(lines.flat().join('\n'));
  // These agents draw down to the last line.
  const { input, dialog } = sightOf({ ...screen, lines: screen.lines.slice(0, -1) }, terminal);
  if (input) return input.draft === null ? (input.isWorking ? 'working' : 'ready') : `draft ${input.draft}`;
  if (!dialog) return 'unknown';
  if (dialog.isTyping) return 'typing';
  const meanings = dialog.options.map(({ means }) => means ?? '-').join(' ');
  return `${dialog.shape.kind} [${meanings}] ${dialog.pieces.join('…')}`;
}
