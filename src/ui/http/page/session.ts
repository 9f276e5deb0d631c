// A session as the API gives it, and the pieces that the list and the detail both draw.
import { asList, asNumber, asObject, asText, asTexts, type Fields } from '../../../kit/json.ts';
import { sum } from '../../../model/collections.ts';
import { STATUSES, type Status } from '../../../model/session.ts';
import { SECOND } from '../../../model/time.ts';
import { formatDuration, costText as markedCost } from '../../../view/format.ts';
import { element } from './dom.ts';

export interface PageSession {
  /** What names it in a route. */
  selector: string;
  id?: string;
  agent: string;
  title: string;
  cwd?: string;
  cwdMissing: boolean;
  /** Absent for one that is not running. */
  status?: Status;
  lastUsed?: number;
  /** For a search hit: plain and matching text by turns. */
  snippets: string[][];
}

/** Epoch milliseconds, from the API's seconds. */
export function timeOf(value: unknown): number | undefined {
  const seconds = asNumber(value);
  return seconds && seconds * SECOND;
}

export function sessionOf(fields: Fields): PageSession {
  const [id, agent] = [asText(fields.session), asText(fields.agent) ?? ''];
  return {
    selector: id ? `${agent}:${id}` : `pid:${asNumber(fields.pid)}`,
    id,
    agent,
    title: asText(fields.title) ?? (id ? 'Untitled' : 'No conversation yet'),
    cwd: asText(fields.cwd),
    cwdMissing: fields.cwd_missing === true,
    status: STATUSES.find((status) => status === fields.status),
    lastUsed: timeOf(fields.last_used ?? fields.started),
    snippets: asList(fields.snippet_parts).map((parts) => asList(parts).map(String)),
  };
}

export const pathOf = (selector: string): string => `sessions/${encodeURIComponent(selector)}`;

export const badge = (status: Status, text: string = status): HTMLElement => element('span', `badge ${status}`, text);

export const ageOf = (time: number): string => `${formatDuration(Date.now() - time)} ago`;

export const dateOf = (time: number): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function tokenCount({ tokens }: Fields): number {
  return sum(Object.values(asObject(tokens)), (count) => asNumber(count) ?? 0);
}

export function costText(total: Fields): string | undefined {
  const [unpricedModels, estimatedModels] = [asTexts(total.unpriced_models), asTexts(total.estimated_models)];
  return markedCost({ cost: asNumber(total.cost_usd) ?? null, unpricedModels, estimatedModels }) ?? undefined;
}
