// Lists what the trash holds.

import type { Workspace } from '../config/workspace.ts';
import type { Problem } from '../model/errors.ts';
import type { Entry } from '../storage/trash/entry.ts';
import { expiriesOf } from '../storage/trash/expiry.ts';
import { restoredIds } from '../storage/trash/restored.ts';
import { Trash } from '../storage/trash/trash.ts';
import type { Answer } from './reader.ts';

export interface ListedEntry extends Entry {
  /** Epoch milliseconds. */
  expires: number;
  restored: boolean;
}

export function listTrash({ places, config }: Workspace): Answer<ListedEntry[]> {
  const problems: Problem[] = [];
  const entries = new Trash(places).entries(problems);
  const [expiries, restored] = [expiriesOf(entries, config.trashDays), restoredIds(places.data)];
  const value = entries.map((entry) => ({
    ...entry,
    expires: expiries.get(entry) ?? 0,
    restored: restored.has(entry.id),
  }));
  return { value, problems, unmatched: [] };
}
