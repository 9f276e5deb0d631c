// The names that the user has given to sessions.
import { readList, writeList } from './kept-lists.ts';

/** A name goes with the conversation, whichever instance holds it. */
export interface Name {
  handler: string;
  session: string;
  name: string;
}

export const readNames = (dataDir: string): Name[] => readList(dataDir, 'names', ['handler', 'session', 'name']);
export const writeNames = (dataDir: string, names: readonly Name[]): void => writeList(dataDir, 'names', names);
