// The sessions that the user has pinned.
import { readList, writeList } from './kept-lists.ts';
import type { Row } from './row.ts';

/** A pin goes with the conversation, whichever instance holds it. */
export interface Pin {
  handler: string;
  session: string;
  /** Where it was pinned, and where it is missed if it goes. */
  store: string;
}

export const readPins = (dataDir: string): Pin[] => readList(dataDir, 'pins', ['handler', 'session', 'store']);
export const writePins = (dataDir: string, pins: readonly Pin[]): void => writeList(dataDir, 'pins', pins);

export function isPinOf({ handler, session }: Pin, { instance, id }: Row): boolean {
  return session === id && handler === instance.handler.name;
}
