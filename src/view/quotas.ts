// Shows quota windows: as JSON, in a table, or in a few words.

import { groupBy } from '../model/collections.ts';
import { printable } from '../model/text.ts';
import { epochSeconds, MINUTE } from '../model/time.ts';
import type { JsonObject } from '../model/view.ts';
import type { Quota } from '../queries/quotas.ts';
import type { Today } from '../queries/today.ts';
import { costText, formatDuration, windowName, windowsText } from './format.ts';
import { thisHost } from './json.ts';
import type { Figures } from './status.ts';
import { type Heading, type TableOptions, tableLines } from './table.ts';
import { totalJson } from './usage.ts';

export function quotaJson({ agent, quota, name, usedPercent, minutes, resets, observed, remote }: Quota): JsonObject {
  if (remote) return remote.json;
  return {
    host: thisHost(),
    agent,
    quota,
    // A script that picks "primary" must get the main allowance alone.
    window: quota ? `${quota}/${name}` : name,
    used_percent: usedPercent,
    window_minutes: minutes ?? null,
    resets_at: resets ? epochSeconds(resets) : null,
    observed_at: epochSeconds(observed),
    age_seconds: epochSeconds(Date.now() - observed),
  };
}

export function quotaLines(quotas: readonly Quota[], options: TableOptions): string[] {
  const now = Date.now();
  const headings: Heading[] = [
    { name: 'AGENT' },
    { name: 'WINDOW' },
    { name: 'USED', align: 'right' },
    { name: 'RESETS' },
    { name: 'READING' },
  ];
  const resetText = (resets: number): string =>
    resets > now ? `in ${formatDuration(resets - now)}` : 'has reset since';
  const cells = quotas.map((window) => [
    window.agent,
    windowName(window) + (window.quota ? ` (${window.quota})` : ''),
    `${Number(window.usedPercent.toFixed(1))}%`,
    window.resets ? resetText(window.resets) : null,
    `${formatDuration(now - window.observed)} old`,
  ]);
  return tableLines(headings, cells, options);
}

/** `claude 5h 42% 7d 12%, codex 7d 97%`: the main allowances, without the windows that have begun again since. */
function quotaText(quotas: readonly Quota[], now = Date.now()): string {
  const endOf = ({ resets, observed, minutes = Infinity }: Quota): number => resets ?? observed + minutes * MINUTE;
  const current = quotas.filter((window) => window.quota === null && endOf(window) > now);
  const owners = groupBy(current, ({ agent, remote }) => (remote ? `${remote.host}:${agent}` : agent));
  return printable(Array.from(owners, ([owner, windows]) => `${owner} ${windowsText(windows)}`).join(', '));
}

/** While some of the day is still to be read, the cost ends in `+`. */
export function figuresOf({ spent, quotas, isPartial }: Omit<Today, 'overlaps'>): Figures {
  const cost = costText({ ...spent, cost: spent.cost ?? 0 }) ?? '';
  return { cost_today: isPartial ? cost.replace(/\+?$/, '+') : cost, quota: quotaText(quotas) };
}

export function todayJson({ spent, quotas, isPartial }: Omit<Today, 'overlaps'>): JsonObject {
  return { today: { ...totalJson(spent), complete: !isPartial }, quotas: quotas.map(quotaJson) };
}
