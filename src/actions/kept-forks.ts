// A fork in the trash, or among the pinned copies, still needs the session that it continues.
import type { Workspace } from '../inventory/workspace.ts';
import { shortId } from '../model/ids.ts';
import { pinnedCopies } from './pins/copies.ts';
import { Refusal } from './plan.ts';
import { keysOfBases, newestWholes } from './trash/bases.ts';
import { Trash } from './trash/trash.ts';

/** Why a session must not be destroyed, by its `sessionKey`. */
export type KeptForks = ReadonlyMap<string, Refusal>;

/** A fork does not count where its base was saved with it or after it, since `restore` brings that copy along. */
export function keptForks({ places }: Workspace): KeptForks {
  const refusals = new Map<string, Refusal>();
  const trash = new Trash(places);
  for (const folder of [pinnedCopies(places.data), trash]) {
    const entries = folder.entries();
    const saved = newestWholes(entries);
    for (const fork of entries.filter(({ revision }) => !revision)) {
      for (const key of keysOfBases(fork)) {
        const base = saved.get(key);
        // A pin copies a base again only when it has changed.
        if (base && (folder !== trash || base.order >= fork.order)) continue;
        const [place, wayOut] = folder === trash ? ['the trash', 'empty the trash'] : ['a pinned copy', 'unpin that'];
        const reason = `holds history that ${shortId(fork.session)} in ${place} continues`;
        refusals.set(key, new Refusal('needed', `${reason}: delete it without --purge, or ${wayOut} first`));
      }
    }
  }
  return refusals;
}
