import type { Row } from '../inventory/row.ts';
import type { Workspace } from '../inventory/workspace.ts';
import { DAY } from '../model/time.ts';
import { holdingsOf, labelFor } from './holdings.ts';
import { compareEntry, newId, Trash } from './trash/trash.ts';

/** Keeps a copy of a session in the trash, unless today's copy of it is there already. Returns the entry's id. */
export async function backUp({ places, config }: Workspace, row: Row): Promise<string> {
  const trash = new Trash(places);
  const holdings = await holdingsOf(row);
  return trash.locked(async () => {
    const last = trash.entries().find(({ session, store }) => session === row.id && store === row.instance.dir);
    const isCurrent =
      last &&
      Math.abs(Date.now() - last.created) < DAY &&
      last.bytes === holdings.bytes &&
      compareEntry(last) === 'same';
    return isCurrent
      ? last.id
      : (
          await trash.save(
            { ...labelFor(row), batch: newId(), reason: 'backup', needs: [], days: config.trashDays },
            holdings,
          )
        ).id;
  });
}
