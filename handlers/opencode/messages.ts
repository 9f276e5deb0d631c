// Decodes the messages of both generations into one shape. Every query here goes through an index.

import type { Event, Fields, MessageTable, SqliteTranscript, Summary, Tokens } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asNumber, asObject, asObjects, asText, asTime, asTokens } from '../../src/kit/index.ts';
import { type OpencodeSource, sessionRow } from './store.ts';

export interface OpencodeMessage extends kit.StoredMessage {
  created: number | undefined;
  data: Fields;
  /** Its texts and tool calls. In 1.x they take a query. */
  parts(): Fields[];
}

const TABLES = {
  1: { name: 'message', order: ['time_created', 'id'] },
  2: { name: 'session_message', order: ['seq'] },
};

export const MESSAGES: MessageTable<OpencodeMessage, OpencodeSource> = {
  table: ({ generation }) => TABLES[generation],
  decode(row, { path, generation }) {
    const data = kit.parseObject(row.data);
    const role = generation === 2 ? (row.type ?? data.role) : data.role;
    const { created, completed } = asObject(data.time);
    const time = kit.latestOf(asTime(completed), asTime(row.time_created));
    const partRows = (): Fields[] => kit.query(path, 'SELECT data FROM part WHERE message_id = ? ORDER BY id', row.id);
    const item: OpencodeMessage = {
      role,
      data,
      created: asTime(created) ?? time,
      time: isConversation(role) ? time : undefined,
      model: role === 'assistant' ? (asText(data.modelID) ?? asText(asObject(data.model).id)) : undefined,
      parts: () => (generation === 2 ? asObjects(data.content) : partRows().map((part) => kit.parseObject(part.data))),
      events: () => eventsOf(item, generation),
      turnEnd: () => turnEndOf(item),
    };
    return item;
  },
};

const isConversation = (role: unknown): boolean => role === 'user' || role === 'assistant';

const OUTCOMES = new Map<unknown, kit.TurnEnd>([
  ['succeeded', 'done'],
  ['failed', 'failed'],
  ['interrupted', 'interrupted'],
]);

function turnEndOf(item: OpencodeMessage): kit.TurnEnd | null | undefined {
  const { outcome, time, finish, error } = item.data;
  if (item.role === 'idle') return OUTCOMES.get(outcome);
  if (item.role !== 'assistant') return item.role === 'user' ? null : undefined;
  if (!asObject(time).completed) return null;
  const { name, type } = asObject(error);
  if (error) return name === 'MessageAbortedError' || type === 'aborted' ? 'interrupted' : 'failed';
  if (finish !== 'tool-calls') return 'done';
  return isTurnedDown(item) ? 'interrupted' : null;
}

/** A refusal that comes with feedback is worded otherwise, and the turn then goes on. */
const REFUSAL =
  /^The user (rejected permission to use this specific tool call\.|declined this tool call|dismissed this question)$/;

/** Whether the user has refused a call of this message. That ends the turn, and only the call records it. */
export function isTurnedDown({ role, data, parts }: OpencodeMessage): boolean {
  if (role !== 'assistant' || !asObject(data.time).completed) return false;
  // Kilo records a dismissed question as no error.
  const isRefused = (state: Fields): boolean =>
    REFUSAL.test(errorOf(state) ?? '') || asObject(state.metadata).dismissed === true;
  return parts().some(({ state }) => isRefused(asObject(state)));
}

const errorOf = ({ error }: Fields): string | undefined => asText(error) ?? asText(asObject(error).message);

/** The last message of the user or the assistant. */
export function lastMessage(source: OpencodeSource): OpencodeMessage | undefined {
  for (const item of kit.latestMessages(MESSAGES, source)) if (isConversation(item.role)) return item;
  return undefined;
}

/** The plus keeps SQLite to the index of times. */
const LATEST_DATED = `SELECT * FROM session_message WHERE session_id = ? AND +type IN ('user', 'assistant')
  ORDER BY time_created DESC LIMIT 1`;

/** Adds to a summary what the last messages may not tell. The order of those of 2.x is not that of the clock. */
export function completeSummary(summary: Summary, source: OpencodeSource): Summary {
  const [latest] = source.generation === 2 ? kit.query(source.path, LATEST_DATED, source.id) : [];
  const lastUsed = kit.latestOf(summary.lastUsed, latest && MESSAGES.decode(latest, source).time);
  return {
    ...summary,
    model: summary.model ?? asText(kit.parseObject(sessionRow(source).model).id),
    lastUsed: lastUsed ?? kit.latestOf(source.modified, asTime(sessionRow(source).time_created)),
  };
}

function* eventsOf({ role, data, created: time, parts }: OpencodeMessage, generation: 1 | 2): Generator<Event> {
  const isText = ({ type, synthetic }: Fields): boolean => type === 'text' && !synthetic;
  if (role === 'user')
    yield* kit.message(
      'prompt',
      time,
      unquoted(generation === 2 ? asText(data.text) : kit.textOf(parts().filter(isText))),
    );
  if (role === 'compaction' ? data.status !== 'failed' : data.summary === true) yield { type: 'compaction', time };
  if (role !== 'assistant' || data.summary === true) return;
  for (const part of parts()) {
    if (isText(part)) yield* kit.message('reply', time, asText(part.text));
    if (part.type !== 'tool') continue;
    const { status, input, output, content, metadata } = asObject(part.state);
    const call = asText(part.callID) ?? asText(part.id);
    yield kit.toolCall(part.tool ?? part.name, input, time, call);
    if (status !== 'completed' && status !== 'error') continue;
    const text = errorOf(asObject(part.state)) ?? asText(output) ?? kit.textOf(content);
    const failed = status === 'error' || (asNumber(asObject(metadata).exit) ?? 0) !== 0;
    yield kit.toolResult(call, text, failed, time);
  }
}

/** `opencode run "two words"` stores the quotes too. */
function unquoted(prompt: string | undefined): string | undefined {
  if (!prompt?.startsWith('"') || !prompt.endsWith('"') || !prompt.includes(' ')) return prompt;
  const inner = prompt.slice(1, -1);
  return /(?<!\\)"/.test(inner) ? prompt : inner.replaceAll('\\"', '"');
}

/** A session's events, with its requests. To tell which of those are copies takes the session's own row. */
export function* events({ source }: SqliteTranscript<OpencodeSource>): Generator<Event> {
  const session = sessionRow(source);
  const began = asTime(session.time_created);
  yield { type: 'facts', facts: { began, version: asText(session.version), permissionMode: asText(session.agent) } };

  const counted = kit.noTokens();
  let model: string | undefined;
  for (const item of kit.allMessages(MESSAGES, source)) {
    model = item.model ?? model;
    yield* item.events();
    if (!item.data.tokens) continue;
    const [time, tokens] = [item.created, tokensOf(asObject(item.data.tokens))];
    // A fork copies messages under new ids, and keeps their times.
    const copy = (time ?? 0) < (began ?? 0);
    const request = [time, item.model, ...Object.values(tokens)].join(' ');
    yield { type: 'usage', time, request, copy, model, tokens };
    if (!(copy && session.fork_session_id)) kit.addTokens(counted, tokens);
  }
  const rest = source.generation === 2 ? uncountedTokens(session, counted) : kit.noTokens();
  if (kit.countTokens(rest) > 0) yield { type: 'usage', time: began, request: source.id, model, tokens: rest };
}

function tokensOf({ input, output, reasoning, cache }: Fields): Tokens {
  const { read, write } = asObject(cache);
  return asTokens(input, asCount(output) + asCount(reasoning), read, write);
}

/** In 2.x the session's columns also count requests that have no row: its title, and a migrated compaction. */
function uncountedTokens(session: Fields, counted: Tokens): Tokens {
  return asTokens(
    asCount(session.tokens_input) - counted.input,
    asCount(session.tokens_output) + asCount(session.tokens_reasoning) - counted.output,
    asCount(session.tokens_cache_read) - counted.cacheRead,
    asCount(session.tokens_cache_write) - counted.cacheWrite,
  );
}
