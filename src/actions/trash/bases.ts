// Which entries hold the sessions that an entry's own session continues.
import { groupBy } from '../../model/collections.ts';
import type { Entry, Label } from './entry.ts';

export const sessionKey = ({ store, session }: Pick<Label, 'store' | 'session'>): string => `${store}\0${session}`;

export const keysOfBases = ({ store, needs }: Entry): string[] =>
  needs.map((session) => sessionKey({ store, session }));

/** The first entry of each session, by `sessionKey`. */
export function firstOfEach(entries: readonly Entry[]): Map<string, Entry> {
  return new Map(Array.from(groupBy(entries, sessionKey), ([key, [first]]) => [key, first]));
}

/** The same, among those that hold a whole session. The entry of a move or a compaction holds only what changed. */
export function newestWholes(newestFirst: readonly Entry[]): Map<string, Entry> {
  return firstOfEach(newestFirst.filter(({ revision }) => !revision));
}
