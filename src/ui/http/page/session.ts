// A session and its figures, from the API's JSON.
import { asList, asNumber, asObject, asObjects, asText, asTexts, type Fields } from '../../../kit/json.ts';
import { sum } from '../../../model/collections.ts';
import { MEANINGS, QUESTION_KINDS, type Question } from '../../../model/question.ts';
import { STATUSES } from '../../../model/session.ts';
import { SECOND } from '../../../model/time.ts';
import { contextShare, type Standing, standingOf } from '../../../model/view.ts';
import { costText } from '../../../view/format.ts';

export interface Session {
  /** What names it in a route. */
  selector: string;
  id?: string;
  /** False until its agent has written something of it. */
  isStored: boolean;
  agent: string;
  title: string;
  cwd?: string;
  cwdMissing: boolean;
  repo?: string;
  branch?: string;
  pids: number[];
  hasPane: boolean;
  /** Absent for one that is not running. */
  standing?: Standing;
  isUnseen: boolean;
  question?: Question;
  lastUsed?: number;
  /** How full its context is, from 0 to 1. */
  context: number | null;
  /** These two come with the inbox. */
  waitingSince?: number;
  lastReply?: string;
  /** For a search hit: plain and matching text by turns. */
  snippets: string[][];
}

/** Epoch milliseconds, from the API's seconds. */
export function timeOf(value: unknown): number | undefined {
  const seconds = asNumber(value);
  return seconds && seconds * SECOND;
}

function questionOf({ id, kind, tool, text, options }: Fields): Question | undefined {
  if (typeof id !== 'string') return undefined;
  return {
    id,
    kind: QUESTION_KINDS.find((known) => known === kind) ?? 'other',
    tool: asText(tool) ?? null,
    text: asText(text) ?? '',
    options: asObjects(options).map(({ key, label, means }) => ({
      key: String(key),
      label: String(label),
      means: MEANINGS.find((known) => known === means) ?? null,
    })),
  };
}

export function sessionOf(fields: Fields): Session {
  const [id, agent, isStored] = [asText(fields.session), asText(fields.agent) ?? '', Boolean(fields.session_path)];
  const [status, isUnseen] = [STATUSES.find((known) => known === fields.status), fields.unseen === true];
  return {
    selector: id ? `${agent}:${id}` : `pid:${asNumber(fields.pid)}`,
    id,
    isStored,
    agent,
    title: asText(fields.title) ?? (isStored ? 'Untitled' : 'No conversation yet'),
    cwd: asText(fields.cwd),
    cwdMissing: fields.cwd_missing === true,
    repo: asText(fields.repo),
    branch: asText(fields.git_branch),
    pids: asList(fields.pids).flatMap((pid) => asNumber(pid) ?? []),
    hasPane: Boolean(fields.pane),
    standing:
      status && standingOf({ live: { status, isUnseen }, lastTurn: fields.last_turn === 'failed' ? 'failed' : null }),
    isUnseen,
    question: questionOf(asObject(fields.question)),
    lastUsed: timeOf(fields.last_used ?? fields.started),
    context: contextShare({
      contextTokens: asNumber(fields.context_tokens) ?? null,
      contextWindow: asNumber(fields.context_window) ?? null,
    }),
    waitingSince: timeOf(fields.waiting_since),
    lastReply: asText(fields.last_reply),
    snippets: asList(fields.snippet_parts).map((parts) => asList(parts).map(String)),
  };
}

export const routeOf = (selector: string): string => `sessions/${encodeURIComponent(selector)}`;

export const tokenCount = ({ tokens }: Fields): number =>
  sum(Object.values(asObject(tokens)), (count) => asNumber(count) ?? 0);

/** Nothing where no request is on record. */
export function costOf(total: Fields): string | undefined {
  const [unpricedModels, estimatedModels] = [asTexts(total.unpriced_models), asTexts(total.estimated_models)];
  const cost = costText({ cost: asNumber(total.cost_usd) ?? null, unpricedModels, estimatedModels });
  return cost ?? (unpricedModels.length > 0 ? 'no price' : undefined);
}

/** What the marks on a cost mean. */
export function costNotes(total: Fields): string[] {
  const [unpriced, estimated] = [total.unpriced_models, total.estimated_models].map((all) => asTexts(all).join(', '));
  const leftOut = total.cost_usd === null ? '' : ', so a sum with + leaves that out';
  return [
    ...(unpriced ? [`There is no price for ${unpriced}${leftOut}. Set one under [prices] in the configuration.`] : []),
    ...(estimated
      ? [`A sum with ~ is a guess from a similar model or tier. No price is listed for ${estimated}.`]
      : []),
  ];
}
