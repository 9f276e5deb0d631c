// The line that `status` prints.

import { UsageError } from '../model/errors.ts';
import { STATUSES } from '../model/session.ts';
import type { Counts } from '../queries/list.ts';

export const COUNTED = ['live', ...STATUSES, 'done', 'failed'] as const;

export function statusLine(counts: Counts): string {
  const parts = STATUSES.filter((status) => counts[status] > 0).map((status) => `${counts[status]} ${status}`);
  return parts.join(', ') || 'none running';
}

/** `{name}`, or `{name?text}`. Other braces stay, since tmux and zsh have their own uses for them. */
const FIELD = new RegExp(`\\{(${COUNTED.join('|')})(?:\\?((?:[^{}]|\\{[^{}]*\\})*))?\\}`, 'g');

export function parseFormat(format: string): (counts: Counts) => string {
  if (format.search(FIELD) < 0)
    throw new UsageError(`--format shows no count: put in ${COUNTED.map((name) => `{${name}}`).join(', ')}`);
  const fill = (text: string, counts: Counts): string =>
    text.replace(FIELD, (_field, name: keyof Counts, unlessZero: string | undefined) => {
      if (unlessZero === undefined) return String(counts[name]);
      return counts[name] > 0 ? fill(unlessZero, counts) : '';
    });
  return (counts) => fill(format, counts);
}
