// When entries expire. Wherever there is doubt, about the clock or the configuration, they stay.
import type { Workspace } from '../../config/workspace.ts';
import { readOptional } from '../../kit/files.ts';
import type { Problem } from '../../model/errors.ts';
import { DAY } from '../../model/time.ts';
import { writeAtomically } from '../../platform/writing.ts';
import { type Entry, keysOfBases, newestWholes } from './entry.ts';
import { Trash } from './trash.ts';

/** An entry that is overdue by more than this more likely met a clock that was wrong by a year, or by decades. */
const LONGEST_OVERDUE = 300 * DAY;

/** Holds the time at which an entry's own date was found to be unbelievable. */
const noticedPath = ({ dir }: Entry): string => `${dir}/noticed`;

/** Null where its days have yet to begin. The entry's own date counts again as soon as the clock agrees with it. */
function believableExpiry(entry: Entry, span: number, now: number): number | null {
  const isBelievable = (start: number): boolean => start <= now + DAY && now - start - span <= LONGEST_OVERDUE;
  const own = entry.notBefore ?? entry.created;
  const start = isBelievable(own) ? own : Number.parseInt(readOptional(noticedPath(entry)), 10);
  return isBelievable(start) ? start + span : null;
}

const spanOf = (entry: Entry, trashDays: number): number => Math.max(entry.days ?? 0, trashDays) * DAY;

/** When each entry expires. A base stays for as long as a fork that needs it, and those that are `held` for good. */
export function expiriesOf(
  entries: readonly Entry[],
  trashDays: number,
  isHeld: (entry: Entry) => boolean = () => false,
): Map<Entry, number> {
  const now = Date.now();
  const own = entries.map((entry) => {
    const span = spanOf(entry, trashDays);
    return { entry, time: isHeld(entry) ? Infinity : (believableExpiry(entry, span, now) ?? now + span) };
  });
  const bases = newestWholes(entries);
  const expiries = new Map<Entry, number>();
  for (const { entry, time } of own.sort((a, b) => b.time - a.time)) {
    const lineage = [entry];
    for (const member of lineage) {
      if (expiries.has(member)) continue;
      expiries.set(member, time);
      if (!member.revision) lineage.push(...keysOfBases(member).flatMap((key) => bases.get(key) ?? []));
    }
  }
  return expiries;
}

/** Destroys what has expired. `isSpared` is true of the entries that this run has given the user cause to restore. */
export async function expire({ places, config }: Workspace, isSpared: (entry: Entry) => boolean): Promise<Problem[]> {
  const trash = new Trash(places);
  const look = (): { undated: Entry[]; expired: Entry[] } => {
    const [entries, unfinished, now] = [trash.entries(), new Set(trash.unfinishedIds()), Date.now()];
    // An unfinished entry may hold the only copy of a part of a session that is still listed.
    const expiries = expiriesOf(entries, config.trashDays, (entry) => isSpared(entry) || unfinished.has(entry.id));
    return {
      undated: entries.filter((entry) => believableExpiry(entry, spanOf(entry, config.trashDays), now) === null),
      expired: entries.filter((entry) => (expiries.get(entry) ?? now) < now),
    };
  };
  const seen = look();
  if (config.trashInDoubt) {
    const message = `nothing in the trash expires while ${config.path} has a key that may be meant for trash.days`;
    return seen.expired.length > 0 ? [{ agent: null, message, incomplete: false }] : [];
  }
  if (seen.expired.length + seen.undated.length === 0) return [];
  await trash.locked(() => {
    const { undated, expired } = look();
    for (const entry of expired) trash.destroy(entry);
    try {
      for (const entry of undated) writeAtomically(noticedPath(entry), `${Date.now()}\n`, { durable: false });
    } catch {
      // On a full disk, their days begin with a later run.
    }
  });
  return [];
}
