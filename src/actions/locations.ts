// Where the sessions of some trash entries are now.
import { readSessions } from '../inventory/sessions.ts';
import type { Workspace } from '../inventory/workspace.ts';
import { realPath } from '../kit/files.ts';
import type { Problem } from '../model/errors.ts';
import { Refusal } from './plan.ts';
import { sessionKey } from './trash/bases.ts';
import type { Entry } from './trash/entry.ts';
import { isInPlace } from './trash/revision.ts';

export interface Locations {
  /** The main file or database of each session in those entries' stores, by `sessionKey`. */
  paths: Map<string, string>;
  /** The stores that were looked at, each with what could not be read there. */
  stores: Map<string, Problem[]>;
}

export async function locationsOf({ instances, places }: Workspace, entries: readonly Entry[]): Promise<Locations> {
  const found: Locations = { paths: new Map(), stores: new Map() };
  for (const instance of instances) {
    const store = instance.dir;
    if (!entries.some((entry) => entry.agent === instance.name && entry.store === store)) continue;
    const problems: Problem[] = [];
    for (const { id, source } of await readSessions(instance, places.cache, problems))
      found.paths.set(sessionKey({ store, session: id }), source.path);
    found.stores.set(
      store,
      problems.filter(({ incomplete }) => incomplete),
    );
  }
  return found;
}

export const pathsOf = ({ files, rows }: Entry): string[] => [
  ...files.map(({ path }) => path),
  ...rows.map(({ database }) => database),
];

/** Throws where the entry would come back as a double, and might hide the session's newer turns. */
export function checkNotElsewhere(entry: Entry, { paths }: Locations): void {
  const path = paths.get(sessionKey(entry));
  if (path === undefined) return;
  const { revision, dir } = entry;
  if (revision ? isInPlace(entry, revision) : pathsOf(entry).map(realPath).includes(realPath(path))) return;
  throw new Refusal('conflict', `is now at ${path}, so both versions stay: the older is in ${dir}`);
}
