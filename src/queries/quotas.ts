// The quota windows that agents last recorded, in their transcripts or through `statusline`.

import type { Instance } from '../config/instances.ts';
import type { Places } from '../config/places.ts';
import { compareText } from '../model/collections.ts';
import type { QuotaWindow } from '../model/event.ts';
import type { Selection } from '../model/selection.ts';
import type { SessionView } from '../model/view.ts';
import { latestOfEach, notedQuotas, type QuotaReading } from '../storage/quotas.ts';
import { readingsIn } from './bookkeeping.ts';
import type { Index } from './indexed.ts';
import { type Answer, answerOf, type Reader } from './reader.ts';
import { ALL_BILLED, ofAnyRequest } from './usage.ts';
import { storeKeyOf } from './wanted.ts';

export interface Quota extends QuotaWindow {
  agent: string;
  /** The allowance that it is a window of. Null for the account's main one. */
  quota: string | null;
  /** When the agent was told this. */
  observed: number;
  remote?: SessionView['remote'];
}

/** Each instance's main allowance comes before its others. */
function windowsOf(readings: QuotaReading[], instances: readonly Instance[]): Quota[] {
  const latest = latestOfEach(readings).sort((a, b) => compareText(a.quota ?? '', b.quota ?? ''));
  return instances.flatMap((instance) =>
    latest
      .filter(({ store }) => store === storeKeyOf(instance))
      .flatMap(({ quota, observed, windows }) =>
        windows.map((it) => ({ ...it, agent: instance.name, quota, observed })),
      ),
  );
}

export function accountQuotas({ database, wanted }: Index, instances: readonly Instance[], places: Places): Quota[] {
  return windowsOf([...readingsIn(database, wanted), ...notedQuotas(places)], instances);
}

/** A selection of more than agents gets only what its own sessions recorded. */
export function readQuotas(reader: Reader, selection: Selection): Promise<Answer<Quota[]>> {
  const { selectors, filters } = ofAnyRequest(selection);
  const { agents, places, ...others } = filters;
  const isNarrow = selectors.length + places.length > 0 || Object.values(others).some(Boolean);
  return reader.withIndex({ selectors, filters }, ALL_BILLED, (index, choice) => {
    const instances = choice.inventory.scan.instances.filter(({ name }) => agents?.includes(name) ?? true);
    if (!isNarrow) return answerOf(choice, accountQuotas(index, instances, reader.workspace.places));
    const selected = new Set(choice.rows);
    const readings = readingsIn(index.database, index.wanted, (row) => selected.has(row));
    return answerOf(choice, windowsOf(readings, instances));
  });
}
