// The sessions that the user has brought back from the trash. An unattended sweep never takes one again.
import { readList, writeList } from './kept-lists.ts';

export interface Restored {
  handler: string;
  session: string;
}

export const readRestored = (dataDir: string): Restored[] => readList(dataDir, 'restored', ['handler', 'session']);

export const writeRestored = (dataDir: string, sessions: readonly Restored[]): void =>
  writeList(dataDir, 'restored', sessions);
