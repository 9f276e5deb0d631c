// The tables and the JSON of `usage`.

import type { Tokens } from '../model/event.ts';
import { abbreviateHome } from '../model/paths.ts';
import { shortId } from '../model/session.ts';
import { printable } from '../model/text.ts';
import { epochSeconds, MINUTE } from '../model/time.ts';
import type { JsonObject } from '../model/view.ts';
import type { Quota, Total, UsageReport, UsageRow } from '../queries/usage.ts';
import { formatCost, formatDuration, formatShortCount } from './format.ts';
import { thisHost } from './json.ts';
import { type Heading, type TableOptions, tableLines } from './table.ts';
import { bar } from './theme.ts';
import { pad, widthOf } from './width.ts';

const NUMBER_HEADINGS = ['INPUT', 'OUTPUT', 'CACHE_R', 'CACHE_W', 'COST'].map(
  (name): Heading => ({ name, align: 'right' }),
);
const BAR = { least: 8, most: 40 };

function tokensJson(tokens: Tokens | null | undefined): JsonObject | null {
  return tokens
    ? { input: tokens.input, output: tokens.output, cache_read: tokens.cacheRead, cache_write: tokens.cacheWrite }
    : null;
}

export function totalJson(total: Total | null): JsonObject {
  const cost = total?.cost ?? null;
  return {
    tokens: tokensJson(total?.tokens),
    cost_usd: cost === null ? null : Number(cost.toFixed(6)),
    unpriced_models: total?.unpricedModels ?? [],
    requests: total?.requests ?? null,
  };
}

export function usageJson({ by, rows, total }: UsageReport): JsonObject {
  const rowJson = ({ key, agent, title, remote, ...sum }: UsageRow): JsonObject =>
    remote?.json ?? { key, [by]: key, ...(by === 'session' && { agent, title }), ...totalJson(sum) };
  return { by, rows: rows.map(rowJson), total: totalJson(total) };
}

/** A `+` marks a cost that leaves out a model with no price. */
export function costText({ cost, unpricedModels }: Total): string | null {
  return cost === null ? null : formatCost(cost) + (unpricedModels.length > 0 ? '+' : '');
}

export function usageLines({ by: grouping, rows, total }: UsageReport, home: string, options: TableOptions): string[] {
  const isTerminal = options.width !== Infinity;
  const count = isTerminal ? formatShortCount : String;
  const numbers = (sum: Total): (string | null)[] => [
    ...(sum.tokens
      ? [sum.tokens.input, sum.tokens.output, sum.tokens.cacheRead, sum.tokens.cacheWrite].map((tokens) =>
          count(tokens),
        )
      : ['', '', '', '']),
    costText(sum),
  ];
  const label = ({ key, title }: UsageRow): string | null => {
    if (grouping === 'session') return `${shortId(key ?? '')} ${title ?? ''}`;
    return grouping === 'project' && key && isTerminal ? abbreviateHome(key, home) : key;
  };
  const headings = [
    { name: grouping.toUpperCase(), keep: grouping === 'project' ? 'end' : 'start' } as const,
    ...NUMBER_HEADINGS,
  ];
  const cells = [...rows.map((row) => [label(row), ...numbers(row)]), ['total', ...numbers(total)]];
  const [header = '', ...lines] = tableLines(headings, cells, { ...options, width: options.width - BAR.least - 2 });
  const totalLine = options.theme.paint.bold(lines.pop() ?? '');
  // The bars stand beside COST, so they show nothing else.
  const costs = rows.map(({ cost }) => cost ?? 0);
  return [header, ...(isTerminal && total.cost ? withBars(lines, costs, options) : lines), totalLine];
}

function withBars(lines: readonly string[], sizes: readonly number[], { width, theme }: TableOptions): string[] {
  const used = lines.reduce((widest, line) => Math.max(widest, widthOf(line)), 0) + 2;
  const room = Math.max(0, Math.min(BAR.most, width - used));
  const most = sizes.reduce((a, b) => Math.max(a, b), Number.MIN_VALUE);
  return lines.map((line, at) => pad(line, used) + theme.paint.cyan(bar((sizes[at] ?? 0) / most, room, theme)));
}

export function usageNotes({ unpricedModels }: Total): string[] {
  const unpriced = `No price for ${printable(unpricedModels.join(', '))}: set one under [prices] in the configuration.`;
  return ['Costs are estimates at API list prices, and not a bill.', ...(unpricedModels.length > 0 ? [unpriced] : [])];
}

export function quotaJson({ agent, name, usedPercent, minutes, resets, observed, remote }: Quota): JsonObject {
  if (remote) return remote.json;
  return {
    host: thisHost(),
    agent,
    window: name,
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
  const cells = quotas.map(({ agent, name, usedPercent, minutes, resets, observed }) => [
    agent,
    minutes ? formatDuration(minutes * MINUTE) : name,
    `${usedPercent}%`,
    resets ? resetText(resets) : null,
    `${formatDuration(now - observed)} old`,
  ]);
  return tableLines(headings, cells, options);
}
