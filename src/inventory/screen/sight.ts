// What an agent's screen shows: its input box, a dialog, or nothing that its handler knows.
import type { Terminal } from '../../kit/terminal.ts';
import { crop, type Screen, textOf } from '../../model/screen.ts';
import { type Dialog, findDialog } from './dialog.ts';
import { findInput, type Input } from './input-box.ts';

export interface Sight {
  screen: Screen;
  input: Input | null;
  dialog: Dialog | null;
}

/** While the input box has the keyboard, whatever looks like a dialog was only printed. */
export function sightOf(whole: Screen, terminal: Terminal): Sight {
  const screen = terminal.sideBar ? withoutSideBar(whole, terminal.sideBar) : whole;
  const input = findInput(screen, terminal);
  return { screen, input, dialog: input ? null : findDialog(screen, terminal) };
}

/** So many columns are blank on each side of a side bar's edge. A row of tabs on the first line may cross them. */
const PADDING = 2;

function withoutSideBar(screen: Screen, width: number): Screen {
  const edge = screen.width - width;
  const isThere = edge > width && textOf(crop(screen, [edge - PADDING, 1], [edge + PADDING, Infinity])).length === 0;
  return isThere ? crop(screen, [0, 0], [edge, Infinity]) : screen;
}
