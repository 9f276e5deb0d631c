// The tables and the JSON of `usage`.

import { basename } from 'node:path';
import type { Tokens, Total } from '../model/event.ts';
import { abbreviateHome } from '../model/paths.ts';
import { shortId } from '../model/session.ts';
import { plural, printable } from '../model/text.ts';
import { epochSeconds } from '../model/time.ts';
import type { JsonObject } from '../model/view.ts';
import type { Grouping, UsageReport, UsageRow } from '../queries/usage.ts';
import { costText, formatCost, formatLongDuration, formatShortCount } from './format.ts';
import { dollarsJson } from './json.ts';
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
  return {
    tokens: tokensJson(total?.tokens),
    cost_usd: dollarsJson(total?.cost),
    unpriced_models: total?.unpricedModels ?? [],
    estimated_models: total?.estimatedModels ?? [],
    requests: total?.requests ?? null,
  };
}

/** What a row has beside its key and its sum. */
function particularsJson({ agent, title, repo, block }: UsageRow, by: Grouping): JsonObject {
  if (!block) return by === 'session' ? { agent, title } : by === 'branch' ? { repo } : {};
  const { start, end, pace } = block;
  return {
    agent,
    start: epochSeconds(start),
    end: epochSeconds(end),
    active: pace !== null,
    tokens_per_minute: pace?.tokensPerMinute ?? null,
    cost_per_hour: dollarsJson(pace?.costPerHour),
    projected_cost_usd: dollarsJson(pace?.projectedCost),
  };
}

export function usageJson({ by, rows, total, deleted }: UsageReport): JsonObject {
  const rowJson = (row: UsageRow): JsonObject =>
    row.remote?.json ?? { key: row.key, [by]: row.key, ...particularsJson(row, by), ...totalJson(row) };
  return { by, rows: rows.map(rowJson), total: totalJson(total), deleted: totalJson(deleted) };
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
  const isPath = grouping === 'project' || grouping === 'repo';
  const label = ({ key, title, agent, repo, block }: UsageRow): string | null => {
    if (grouping === 'session') return key === null ? `(purged, of ${agent})` : `${shortId(key)} ${title ?? ''}`;
    if (grouping === 'branch') return repo ? `${key ?? '-'} (${basename(repo)})` : key;
    if (block) return `${key} ${agent}${block.pace ? ' (now)' : ''}`;
    return isPath && key && isTerminal ? abbreviateHome(key, home) : key;
  };
  const headings = [{ name: grouping.toUpperCase(), keep: isPath ? 'end' : 'start' } as const, ...NUMBER_HEADINGS];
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

export function deletedNotes({ deleted, hasDeleted }: UsageReport): string[] {
  if (!deleted || deleted.requests === 0) return [];
  const spent = costText(deleted) ?? plural(deleted.requests, 'request');
  return [
    hasDeleted ? `Of this, deleted sessions spent ${spent}.` : `Deleted sessions spent ${spent} more: add --all.`,
  ];
}

function paceNotes({ agent, block }: UsageRow): string[] {
  if (!block?.pace) return [];
  const { tokensPerMinute, costPerHour, projectedCost } = block.pace;
  const figures = [
    `ends in ${formatLongDuration(block.end - Date.now())}`,
    tokensPerMinute !== null && `${formatShortCount(tokensPerMinute)} tokens a minute`,
    costPerHour !== null && `${formatCost(costPerHour)} an hour`,
    projectedCost !== null && `${formatCost(projectedCost)} by its end`,
  ];
  return [`The current block of ${printable(agent)} ${figures.filter(Boolean).join(', ')}.`];
}

export function usageNotes(report: UsageReport): string[] {
  const [unpriced, estimated] = [report.total.unpricedModels, report.total.estimatedModels].map((models) =>
    printable(models.join(', ')),
  );
  return [
    ...report.rows.flatMap(paceNotes),
    ...deletedNotes(report),
    ...(report.onlyTotals ?? []).map(
      (agent) => `${agent} records only a session's total, which counts for the time and model of its last reply.`,
    ),
    'Costs are estimates at API list prices, and not a bill.',
    ...(estimated
      ? [`~ is a guess from a similar model or tier. No price is listed for ${estimated}: try --update-prices.`]
      : []),
    ...(unpriced ? [`No price for ${unpriced}: set one under [prices] in the configuration.`] : []),
  ];
}
