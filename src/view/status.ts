// The lines that `status` and `statusline` print.

import type { StatusReport } from '../kit/handler.ts';
import { UsageError } from '../model/errors.ts';
import { STATUSES } from '../model/session.ts';
import { printable } from '../model/text.ts';
import { contextShare, type JsonObject } from '../model/view.ts';
import type { Counts } from '../queries/list.ts';
import { formatCost, windowsText } from './format.ts';

export const COUNTED = ['live', ...STATUSES, 'done', 'failed'] as const;

export function statusLine(counts: Counts): string {
  const parts = STATUSES.filter((status) => counts[status] > 0).map((status) => `${counts[status]} ${status}`);
  return parts.join(', ') || 'none running';
}

/** These two need more than a look at what is running. Each is empty where there is nothing to say. */
export type Figures = Record<'cost_today' | 'quota', string>;

const FIGURES = ['cost_today', 'quota'] as const;
const NAMES = [...COUNTED, ...FIGURES];
/** `{name}`, or `{name?text}`. Other braces stay, since tmux and zsh have their own uses for them. */
const FIELD = new RegExp(`\\{(${NAMES.join('|')})(?:\\?((?:[^{}]|\\{[^{}]*\\})*))?\\}`, 'g');

export const needsFigures = (format: string): boolean => FIGURES.some((name) => format.includes(`{${name}`));

export function parseFormat(format: string): (values: Counts & Partial<Figures>) => string {
  if (format.search(FIELD) < 0)
    throw new UsageError(`--format shows no count: put in ${NAMES.map((name) => `{${name}}`).join(', ')}`);
  const fill = (text: string, values: Counts & Partial<Figures>): string =>
    text.replace(FIELD, (_field, name: (typeof NAMES)[number], unlessZero: string | undefined) => {
      if (unlessZero === undefined) return String(values[name] ?? '');
      return values[name] && values[name] !== formatCost(0) ? fill(unlessZero, values) : '';
    });
  return (values) => fill(format, values);
}

export function reportJson({
  session,
  model,
  contextTokens,
  contextWindow,
  costUsd,
  windows,
}: StatusReport): JsonObject {
  return {
    session: session ?? null,
    model: model ?? null,
    context_tokens: contextTokens ?? null,
    context_window: contextWindow ?? null,
    cost_usd: costUsd ?? null,
    windows: windows.map(({ name, usedPercent }) => ({ window: name, used_percent: usedPercent })),
  };
}

/** `claude-opus-5 | context 42% | $1.20 | 5h 42% 7d 12%` */
export function reportLine({ model, contextTokens = 0, contextWindow = 0, costUsd, windows }: StatusReport): string {
  const share = contextShare({ contextTokens, contextWindow });
  const parts = [
    model,
    share !== null && `context ${Math.round(share * 100)}%`,
    costUsd && formatCost(costUsd),
    windowsText(windows),
  ];
  return printable(parts.filter(Boolean).join(' | ') || 'agentps');
}
