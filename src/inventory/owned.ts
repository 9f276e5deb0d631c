// Lists the files and database rows that a session owns.
import { existsSync } from 'node:fs';
import { directoriesOf, strictStoreOf } from '../config/instances.ts';
import { realPath } from '../kit/files.ts';
import { sum } from '../model/collections.ts';
import { Refusal } from '../model/plan.ts';
import type { EntryLabel, OwnedData } from '../storage/trash/entry.ts';
import { isInsideStore, listFiles, lstatIfThere } from '../storage/trash/files.ts';
import { measureRows } from '../storage/trash/rows.ts';
import type { Row } from './row.ts';

/** Asks the handler, and keeps only what really lies inside the store. */
export async function ownedDataOf({ instance, session }: Row): Promise<OwnedData> {
  if (!session || !instance.handler.owns)
    throw new Refusal('unsupported', `cannot be deleted: ${instance.name} has no way to`);
  const belongings = await instance.handler.owns(session, strictStoreOf(instance));
  const { paths, rows = [], lines = [], storeDir, caveat } = belongings;
  const directories = [...directoriesOf(instance), ...(storeDir ? [storeDir] : [])];
  const isInside = (path: string): boolean => directories.some((dir) => isInsideStore(path, dir));
  // Most of the side files that a session may have are not there, and resolving a path is slow.
  const present = paths.filter(lstatIfThere);
  const inside = present.filter(isInside);
  const main = session.source.path;
  // A symlink to a file can go without its target. Rows can only be removed through it.
  if (!isInside(paths.includes(main) ? main : realPath(main))) {
    throw new Refusal('outside_store', `lies outside ${instance.dir}, behind a symlink, where nothing is removed`);
  }
  const files = listFiles(inside, belongings.keepsTimes);
  const measured = rows.map((group) => ({ group, bytes: measureRows(group) })).filter(({ bytes }) => bytes > 0);
  return {
    files,
    rows: measured.map(({ group }) => group),
    lines: lines.filter((log) => log.lines.length > 0),
    bytes: sum(files, ({ size }) => size) + sum(measured, ({ bytes }) => bytes),
    reachesOutside: present.some((path) => existsSync(path) && !isInside(realPath(path))),
    complete: belongings.complete === true,
    caveat,
  };
}

/** How the trash names the session. */
export function labelFor({ instance, id, birth, title, cwd }: Row): Omit<EntryLabel, 'batch' | 'reason' | 'needs'> {
  return {
    agent: instance.name,
    handler: instance.handler.name,
    store: instance.dir,
    session: id ?? '',
    birth,
    title,
    cwd,
  };
}
