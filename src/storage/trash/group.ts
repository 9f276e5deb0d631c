// Saves many sessions with one wait for the disk, where saving each by itself has several.
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { PRIVATE_FILE } from '../../platform/writing.ts';
import { type Entry, type EntryLabel, manifestPath, manifestText, type OwnedData } from './entry.ts';
import type { Trash } from './trash.ts';

/** Well below the usual limit on open files. */
const AT_ONCE = 32;

const draftOf = ({ dir }: Entry): string => `${dir}/manifest.draft`;

/** The file system serves flushes that wait together with one commit. */
async function flushAll(paths: readonly string[]): Promise<void> {
  const waiting = paths.values();
  const work = async (): Promise<void> => {
    for (const path of waiting) {
      const file = await open(path, 'r');
      await file.sync().finally(() => file.close());
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}

/**
 * Every entry that this resolves to is complete and on the disk, as after `Trash.save`. If anything fails there are
 * none, and saving the sessions one by one will tell which of them is at fault.
 */
export async function saveGroup(
  trash: Trash,
  sessions: readonly { label: EntryLabel; owned: OwnedData }[],
): Promise<Entry[]> {
  const entries: Entry[] = [];
  try {
    for (const { label, owned } of sessions) {
      const entry = trash.fill(label, owned);
      entries.push(entry);
      const { id: _id, dir: _dir, ...manifest } = entry;
      writeFileSync(draftOf(entry), manifestText(manifest), { mode: PRIVATE_FILE });
    }
    await flushAll(entries.map(draftOf));
    for (const entry of entries) renameSync(draftOf(entry), manifestPath(entry.dir));
    await flushAll([...entries.map(({ dir }) => dir), trash.dir, dirname(trash.dir)]);
    return entries;
  } catch {
    for (const { dir } of entries) rmSync(dir, { recursive: true, force: true });
    return [];
  }
}
