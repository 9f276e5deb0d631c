// What is noted of a restore. None of it is in the entries, which a restore leaves as they are.

import type { Places } from '../../config/places.ts';
import { readOptionalObject } from '../../kit/files.ts';
import { asTexts } from '../../kit/json.ts';
import { groupBy } from '../../model/collections.ts';
import { errorMessage, type Problem } from '../../model/errors.ts';
import { writeAtomically } from '../../platform/writing.ts';
import { conversationKey, readRestored, writeRestored } from '../lists.ts';
import type { Entry } from './entry.ts';
import { Trash } from './trash.ts';

const marksPath = (dataDir: string): string => `${dataDir}/restored-entries.json`;

/** The ids of the entries that have been restored. They are only for show, so a damaged file has none. */
export const restoredIds = (dataDir: string): Set<string> =>
  new Set(asTexts(readOptionalObject(marksPath(dataDir)).entries));

function markEntries(places: Places, entries: readonly Entry[]): void {
  const marked = new Set([...restoredIds(places.data), ...entries.map(({ id }) => id)]);
  const ids = new Trash(places).folders().flatMap(({ id }) => (marked.has(id) ? id : []));
  writeAtomically(marksPath(places.data), `${JSON.stringify({ format: 1, entries: ids })}\n`, { durable: false });
}

function listSessions({ data: dataDir }: Places, entries: readonly Entry[]): void {
  const added = entries
    .filter(({ revision }) => !revision)
    .map(({ handler, session, birth }) => ({ handler, session, birth }));
  if (added.length === 0) return;
  const all = groupBy([...readRestored(dataDir), ...added], conversationKey);
  writeRestored(
    dataDir,
    Array.from(all.values(), ([first]) => first),
  );
}

/** Needs the lock. The restore stands whatever becomes of this, so it returns warnings. */
export function noteRestored(places: Places, entries: readonly Entry[]): Problem[] {
  const notes = [
    { write: listSessions, effect: '"delete --orphans" may take what was restored again' },
    { write: markEntries, effect: '"trash" will not mark what was restored' },
  ];
  return notes.flatMap(({ write, effect }) => {
    try {
      if (entries.length > 0) write(places, entries);
      return [];
    } catch (error) {
      return { agent: null, message: `${effect}: ${errorMessage(error)}`, incomplete: false };
    }
  });
}
