// What the tests of each agent's screens and turns compare.
import { sightOf } from '../../src/inventory/screen/sight.ts';
import { screenFrom } from './screens.ts';

/** The input box or the dialog that a handler finds on a screen, in brief. `…` stands for what is out of sight. */
export function seenOn(terminal, text, width) {
  const { input, dialog } = sightOf(screenFrom(text, width), terminal);
  if (!dialog) return input;
  const { shape, pieces, options, selected, isTyping } = dialog;
  return { kind: shape.kind, text: pieces.join('…'), means: options.map(({ means }) => means), selected, isTyping };
}

export const EMPTY = { draft: null, isWorking: false };

export async function lastTurnOf(machine, { id }) {
  return (await machine.json('list')).find(({ session }) => session === id).last_turn;
}
