// Today's spend, the quotas, and who is writing the same files. These come from a small index of the latest sessions,
// so that a status bar never waits for the whole history to be read.

import type { Workspace } from '../config/workspace.ts';
import { takeInventory } from '../inventory/inventory.ts';
import { select } from '../inventory/select.ts';
import type { Total } from '../model/event.ts';
import { EVERYTHING, type Selection } from '../model/selection.ts';
import { DAY, parseMoment, SECOND } from '../model/time.ts';
import { withIndex } from './indexed.ts';
import { type Overlaps, overlapsIn } from './overlaps.ts';
import { accountQuotas, type Quota } from './quotas.ts';
import { totalOf } from './spending.ts';
import { ALL_BILLED, ofAnyRequest, selectSpending } from './usage.ts';

export interface Today {
  /** Deleted sessions count. */
  spent: Total;
  quotas: Quota[];
  overlaps: Overlaps;
  /** True where some of today has not been read yet. The next look goes on with it. */
  isPartial: boolean;
}

const PATIENCE = SECOND;
/** So many of each store's latest sessions are read however old they are, for the quota that they last saw. */
const LATEST = 3;

export async function readToday(workspace: Workspace, selection: Selection = EVERYTHING): Promise<Today> {
  const since = parseMoment('today', Date.now()) ?? 0;
  const scope = { writtenSince: since, orLatest: LATEST, listing: true, counting: true, questionsOf: () => false };
  const all = await takeInventory(workspace, scope);
  // A copy or a restore renews a file's time. A sub-agent may have gone on after its session's last record.
  const latest = (agent: string): typeof all.rows =>
    all.rows
      .filter(({ instance, session }) => session && instance.name === agent)
      .sort((a, b) => (b.session?.lastUsed ?? 0) - (a.session?.lastUsed ?? 0))
      .filter(({ session, live }, at) => live || at < LATEST || (session?.lastUsed ?? 0) >= since - DAY);
  const inventory = { ...all, rows: all.scan.instances.flatMap(({ name }) => latest(name)) };

  return withIndex(workspace, inventory, { since, patience: PATIENCE }, (index) => {
    const { selectors, filters } = selection;
    const { rows } = select(inventory.rows, ofAnyRequest(selection), ALL_BILLED);
    const { spending } = selectSpending(
      index,
      { selectors, filters: { ...filters, since, olderThan: undefined } },
      rows,
    );
    const instances = all.scan.instances.filter(({ name }) => filters.agents?.includes(name) ?? true);
    return {
      spent: totalOf(spending),
      quotas: accountQuotas(index, instances, workspace.places),
      overlaps: overlapsIn(index, inventory),
      isPartial: index.unread > 0,
    };
  });
}
