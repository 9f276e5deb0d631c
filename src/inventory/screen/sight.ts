// What an agent's screen shows: its input box, a dialog, or nothing that its handler knows.
import type { Terminal } from '../../kit/terminal.ts';
import { columnAt, crop, type Screen, textOf } from '../../model/screen.ts';
import { type Dialog, findDialog } from './dialog.ts';
import { findInput, type Input, withCursorInBox, withRulesAroundBand } from './input-box.ts';

export interface Sight {
  screen: Screen;
  input: Input | null;
  dialog: Dialog | null;
}

/** While the input box has the keyboard, whatever looks like a dialog was only printed. */
export function sightOf(drawn: Screen, terminal: Terminal): Sight {
  const ruled = terminal.input.painted ? withRulesAroundBand(drawn, terminal) : drawn;
  const whole = terminal.input.parksCursor ? withCursorInBox(ruled, terminal) : ruled;
  const main = terminal.divider ? afterDivider(whole, terminal.divider) : whole;
  const screen = terminal.sideBar ? withoutSideBar(main, terminal.sideBar) : main;
  const input = findInput(screen, terminal);
  if (input) return { screen, input, dialog: null };
  // The strip beside a side bar can also be blank by chance, with the end of a dialog beyond it.
  const dialog = findDialog(screen, terminal) ?? (screen === main ? null : findDialog(main, terminal));
  return { screen, input, dialog };
}

/** So many columns are blank on each side of a side bar's edge. A row of tabs on the first line may cross them. */
const PADDING = 2;

function withoutSideBar(screen: Screen, width: number): Screen {
  const edge = screen.width - width;
  const isThere = edge > width && textOf(crop(screen, [edge - PADDING, 1], [edge + PADDING, Infinity])).length === 0;
  return isThere ? crop(screen, [0, 0], [edge, Infinity]) : screen;
}

function afterDivider(screen: Screen, divider: string): Screen {
  const first = screen.lines[0]?.text ?? '';
  if (!first.includes(divider)) return screen;
  const x = columnAt(first, first.indexOf(divider));
  const isThere = x > 0 && crop(screen, [x, 0], [x + 1, Infinity]).lines.every(({ text }) => text === divider);
  return isThere ? crop(screen, [x + 1, 0], [screen.width, Infinity]) : screen;
}
