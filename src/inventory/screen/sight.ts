// What an agent's screen shows: its input box, a dialog, or nothing that its handler knows.
import type { Terminal } from '../../kit/terminal.ts';
import type { Screen } from '../../model/screen.ts';
import { type Dialog, findDialog } from './dialog.ts';
import { findInput, type Input } from './input-box.ts';

export interface Sight {
  screen: Screen;
  input: Input | null;
  dialog: Dialog | null;
}

/** While the input box has the keyboard, whatever looks like a dialog was only printed. */
export function sightOf(screen: Screen, terminal: Terminal): Sight {
  const input = findInput(screen, terminal);
  return { screen, input, dialog: input ? null : findDialog(screen, terminal) };
}
