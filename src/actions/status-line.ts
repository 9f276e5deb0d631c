// Records what an agent tells its status line.

import { distinctStores, isStoreOf } from '../config/instances.ts';
import type { Workspace } from '../config/workspace.ts';
import type { StatusReport } from '../kit/handler.ts';
import type { Fields } from '../kit/json.ts';
import { UsageError } from '../model/errors.ts';
import type { QuotaWindow } from '../model/event.ts';
import { isWithin } from '../model/paths.ts';
import { toLabel } from '../model/text.ts';
import { storeKeyOf } from '../queries/wanted.ts';
import { noteContext } from '../storage/contexts.ts';
import { notedQuotas, noteQuota } from '../storage/quotas.ts';

/** An idle session repeats what it heard at its last request. Use only grows within a window. */
function isBehind(windows: readonly QuotaWindow[], noted: readonly QuotaWindow[]): boolean {
  return windows.some(({ name, resets, usedPercent }) => {
    const known = noted.find((other) => other.name === name);
    return (
      known?.resets && resets && (resets < known.resets || (resets === known.resets && usedPercent < known.usedPercent))
    );
  });
}

export function recordStatus({ instances, places }: Workspace, input: Fields): StatusReport {
  const readings = instances.flatMap((instance) => {
    const report = instance.handler.statusReport?.(input);
    return report ? { instance, report } : [];
  });
  // Without a path, the store is the one that the agent's environment names. That is the default instance's.
  const chosen = readings.find(({ instance, report }) => isWithin(report.path ?? '', instance.dir)) ?? readings[0];
  if (!chosen) throw new UsageError('no agent gives its status line such input');
  const { instance, report } = chosen;
  const { session, contextTokens: tokens = null, contextWindow: window = null, windows } = report;

  const store = storeKeyOf(
    distinctStores(instances).find((it) => isStoreOf(it, instance.handler, instance.dir)) ?? instance,
  );
  const noted = notedQuotas(places).find((reading) => reading.store === store && reading.quota === null);
  const isStale = noted !== undefined && noted.session !== session && isBehind(windows, noted.windows);
  if (windows.length > 0 && !isStale) noteQuota(places, { store, quota: null, session, observed: Date.now(), windows });
  if (session && (tokens ?? window))
    noteContext(places, { session, time: Date.now(), model: toLabel(report.model) ?? null, tokens, window });
  return report;
}
