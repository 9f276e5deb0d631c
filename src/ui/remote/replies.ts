// Checks the JSON that a host answers with, and turns it into the values that the local queries give.

import * as z from 'zod/mini';
import type { Host } from '../../config/config.ts';
import { asNumber, asText, type Fields } from '../../kit/json.ts';
import { ORIGINS, type Total } from '../../model/event.ts';
import { MEANINGS, QUESTION_KINDS, showingInvisible } from '../../model/question.ts';
import { STATUSES, TURN_ENDS } from '../../model/session.ts';
import { firstCharacters, toTitle } from '../../model/text.ts';
import { SECOND } from '../../model/time.ts';
import type { JsonObject, SessionView } from '../../model/view.ts';
import type { Counts } from '../../queries/list.ts';
import type { Quota } from '../../queries/quotas.ts';
import type { Today } from '../../queries/today.ts';
import type { UsageRow } from '../../queries/usage.ts';

/** As long as a path can be. One long cell would otherwise pad every line of a table. */
const LONGEST_TEXT = 4096;
const LATEST_SECOND = 8.64e12;
const MOST_PIDS = 1000;

const text = z.string().check(z.overwrite((value) => firstCharacters(value, LONGEST_TEXT)));
const maybeText = z.nullable(text);
const count = z.int().check(z.nonnegative());
const amount = z.number().check(z.gte(-Number.MAX_SAFE_INTEGER), z.lte(Number.MAX_SAFE_INTEGER));
const seconds = z.number().check(z.gt(-LATEST_SECOND), z.lt(LATEST_SECOND));
/** Keys that a newer version has added are passed on, if their values are plain. */
const added = z.catch(z.union([z.string(), z.number(), z.boolean(), z.null()]), null);
const record = <Shape extends z.core.$ZodShape>(shape: Shape) => z.catchall(z.object(shape), added);

const QUESTION = z.object({
  id: text,
  kind: z.catch(z.enum(QUESTION_KINDS), 'other'),
  tool: maybeText,
  // Never cut, since the user may approve it.
  text: z.string().check(z.overwrite(showingInvisible)),
  options: z.array(z.object({ key: text, label: text, means: z.catch(z.nullable(z.enum(MEANINGS)), null) })),
});
const ROW = {
  agent: text,
  handler: text,
  session: maybeText,
  short_id: maybeText,
  session_path: maybeText,
  title: maybeText,
  cwd: maybeText,
  cwd_missing: z.boolean(),
  // Version 0.1.0 does not send it.
  repo: z._default(maybeText, null),
  user: maybeText,
  model: maybeText,
  git_branch: maybeText,
  last_used: z.nullable(seconds),
  live: z.boolean(),
  pid: z.nullable(count),
  pids: z.array(count).check(z.maxLength(MOST_PIDS)),
  daemon_pid: z.nullable(count),
  match: maybeText,
  evidence: maybeText,
  state: maybeText,
  started: z.nullable(seconds),
  rss_bytes: z.nullable(count),
  status: maybeText,
  where: maybeText,
  pane: maybeText,
  pinned: z.boolean(),
  parent: z._default(maybeText, null),
  question: z._default(z.nullable(QUESTION), null),
  last_turn: z._default(maybeText, null),
  unseen: z._default(z.boolean(), false),
  origin: z._default(maybeText, null),
  context_tokens: z._default(z.nullable(amount), null),
  context_window: z._default(z.nullable(amount), null),
  cost_usd: z._default(z.nullable(amount), null),
};
const ROWS = z.array(record(ROW));
const HITS = z.array(record({ ...ROW, snippets: z.array(text) }));
const COUNTS = z.object({
  live: count,
  blocked: count,
  working: count,
  idle: count,
  unknown: count,
  done: z._default(count, 0),
  failed: z._default(count, 0),
});
const TOKENS = record({ input: amount, output: amount, cache_read: amount, cache_write: amount });
const TOTAL = {
  tokens: z.nullable(TOKENS),
  cost_usd: z.nullable(amount),
  unpriced_models: z.array(text),
  estimated_models: z._default(z.array(text), []),
  requests: count,
};
const USAGE = z.object({
  rows: z.array(record({ key: maybeText, ...TOTAL })),
  // Version 0.1.0 has no ledger.
  deleted: z.catch(z.nullable(z.object(TOTAL)), null),
});
const QUOTAS = z.array(
  record({
    agent: text,
    window: text,
    used_percent: amount,
    window_minutes: z.nullable(amount),
    resets_at: z.nullable(seconds),
    observed_at: seconds,
  }),
);
const TODAY = z.object({ today: z.object({ ...TOTAL, complete: z.boolean() }), quotas: z.unknown() });
const OPENING = record({ agent: text, session: maybeText });

function parse<Value>(schema: z.ZodMiniType<Value>, json: unknown): Value {
  const { data, error } = z.safeParse(schema, json);
  if (!error) return data;
  const key = error.issues[0]?.path.findLast((step) => typeof step === 'string');
  throw new Error(key ? `a wrong value in "${key}"` : 'JSON of the wrong shape');
}

/** As the host gave it, but under the name that we know the host by. */
const from = ({ name }: Host, fields: JsonObject): NonNullable<SessionView['remote']> => ({
  host: name,
  json: { ...fields, host: name },
});

const milliseconds = (time: number | null): number | null => (time === null ? null : time * SECOND);

function sessionOf(fields: z.infer<typeof ROWS>[number], host: Host): SessionView {
  const { agent, handler, session: id, title, cwd, repo, pinned, user, model, pids, state, where, pane } = fields;
  const live = {
    ...{ pids, state, where, pane, treePids: [], waitingFor: null, canJoin: false },
    question: fields.question,
    waitingSince: null,
    isUnseen: fields.unseen,
    daemonPid: fields.daemon_pid,
    match: (['exact', 'inferred', 'loose'] as const).find((match) => match === fields.match) ?? null,
    evidence: fields.evidence ?? '',
    started: milliseconds(fields.started),
    rssBytes: fields.rss_bytes,
    status: STATUSES.find((status) => status === fields.status) ?? 'unknown',
  };
  return {
    ...{ agent, handler, id, title, cwd, repo, pinned, user, model, stamp: null },
    key: `${host.name}:\0${agent}\0${id ?? `pid:${pids[0]}`}`,
    remote: from(host, fields),
    path: fields.session_path,
    cwdMissing: fields.cwd_missing,
    repoMissing: fields.cwd_missing && repo === cwd,
    branch: fields.git_branch,
    origin: ORIGINS.find((origin) => origin === fields.origin) ?? null,
    contextTokens: fields.context_tokens,
    contextWindow: fields.context_window,
    spent: { cost: fields.cost_usd, unpricedModels: [], estimatedModels: [] },
    startedFrom: fields.parent,
    lastUsed: milliseconds(fields.last_used),
    lastTurn: TURN_ENDS.find((end) => end === fields.last_turn) ?? null,
    live: fields.live ? live : null,
  };
}

export const readRows = (json: unknown, host: Host): SessionView[] =>
  parse(ROWS, json).map((row) => sessionOf(row, host));

export function readHits(json: unknown, host: Host): { session: SessionView; snippets: string[] }[] {
  return parse(HITS, json).map((hit) => ({ session: sessionOf(hit, host), snippets: hit.snippets }));
}

export const readCounts = (json: unknown): Counts => parse(COUNTS, json);

export const readOpening = (json: unknown, host: Host): JsonObject => from(host, parse(OPENING, json)).json;

function totalOf(fields: NonNullable<z.infer<typeof USAGE>['deleted']>): Total {
  const {
    tokens,
    cost_usd: cost,
    unpriced_models: unpricedModels,
    estimated_models: estimatedModels,
    requests,
  } = fields;
  const counts = tokens && { ...tokens, cacheRead: tokens.cache_read, cacheWrite: tokens.cache_write };
  return { tokens: counts, cost, unpricedModels, estimatedModels, requests };
}

function blockOf({ key, start, end, active, ...pace }: Fields): UsageRow['block'] {
  const [from = 0, to] = [start, end].map((time) => milliseconds(asNumber(time) ?? null) ?? undefined);
  if (to === undefined) return undefined;
  const [tokensPerMinute = null, costPerHour = null, projectedCost = null] = [
    pace.tokens_per_minute,
    pace.cost_per_hour,
    pace.projected_cost_usd,
  ].map(asNumber);
  return {
    name: asText(key) ?? '',
    start: from,
    end: to,
    firstRequest: from,
    pace: active ? { tokensPerMinute, costPerHour, projectedCost } : null,
  };
}

export function readUsage(json: unknown, host: Host): { rows: UsageRow[]; deleted: Total | null } {
  const { rows, deleted } = parse(USAGE, json);
  return {
    rows: rows.map((fields) => ({
      ...totalOf(fields),
      key: fields.key,
      remote: from(host, fields),
      agent: asText(fields.agent) ?? '',
      title: toTitle(asText(fields.title) ?? '') ?? null,
      repo: asText(fields.repo) ?? null,
      block: blockOf(fields),
    })),
    deleted: deleted && totalOf(deleted),
  };
}

export function readQuotaWindows(json: unknown, host: Host): Quota[] {
  return parse(QUOTAS, json).map((fields) => ({
    remote: from(host, fields),
    agent: fields.agent,
    quota: asText(fields.quota) ?? null,
    name: fields.window,
    usedPercent: fields.used_percent,
    minutes: fields.window_minutes ?? undefined,
    resets: milliseconds(fields.resets_at) ?? undefined,
    observed: fields.observed_at * SECOND,
  }));
}

export function readToday(json: unknown, host: Host): Omit<Today, 'overlaps'> {
  const { today, quotas } = parse(TODAY, json);
  return { spent: totalOf(today), quotas: readQuotaWindows(quotas, host), isPartial: !today.complete };
}
