import {
  addTokens,
  asCount,
  asNumber,
  asObject,
  asText,
  asTime,
  countTokens,
  type Event,
  type Fields,
  message,
  noTokens,
  query,
  type Tokens,
  type Transcript,
  textOf,
  toolCall,
} from '../../src/kit/index.ts';
import { type OpencodeSource, SESSION_TABLES } from './database.ts';
import { allMessages, type Message, modelOf, partsOf, typedPrompt } from './messages.ts';

export interface OpencodeTranscript extends Transcript {
  source: OpencodeSource;
}

export function transcripts(source: OpencodeSource): OpencodeTranscript[] {
  return [{ key: '', path: source.path, stamp: source.stamp, source }];
}

export function* events({ source }: OpencodeTranscript): Generator<Event> {
  const [session = {}] = query(
    source.path,
    `SELECT * FROM ${SESSION_TABLES[source.generation]} WHERE id = ?`,
    source.id,
  );
  const began = asTime(session.time_created);
  yield { type: 'facts', facts: { began, version: asText(session.version), permissionMode: asText(session.agent) } };

  const inColumns = noTokens();
  let model: string | undefined;
  for (const item of allMessages(source)) {
    const time = asTime(asObject(item.data.time).created) ?? item.time;
    model = modelOf(item) ?? model;
    yield* conversationOf(source, item, time);
    const tokens = tokensOf(asObject(item.data.tokens));
    if (!item.data.tokens) continue;
    // A fork copies messages under new ids, and keeps their times.
    const copy = (time ?? 0) < (began ?? 0);
    yield {
      type: 'usage',
      time,
      request: [time, modelOf(item), ...Object.values(tokens)].join(' '),
      copy,
      model,
      tokens,
    };
    if (!(copy && session.fork_session_id)) addTokens(inColumns, tokens);
  }
  const rest = source.generation === 2 ? beyond(session, inColumns) : noTokens();
  if (countTokens(rest) > 0) yield { type: 'usage', time: began, request: source.id, model, tokens: rest };
}

function tokensOf({ input, output, reasoning, cache }: Fields): Tokens {
  const { read, write } = asObject(cache);
  return {
    input: asCount(input),
    output: asCount(output) + asCount(reasoning),
    cacheRead: asCount(read),
    cacheWrite: asCount(write),
  };
}

/** In 2.x the session's columns also count requests that have no row: its title, and a migrated compaction. */
function beyond(session: Fields, counted: Tokens): Tokens {
  const excess = (known: number, ...columns: unknown[]): number =>
    asCount(columns.map(asCount).reduce((a, b) => a + b) - known);
  return {
    input: excess(counted.input, session.tokens_input),
    output: excess(counted.output, session.tokens_output, session.tokens_reasoning),
    cacheRead: excess(counted.cacheRead, session.tokens_cache_read),
    cacheWrite: excess(counted.cacheWrite, session.tokens_cache_write),
  };
}

function* conversationOf(source: OpencodeSource, item: Message, time: number | undefined): Generator<Event> {
  yield* message('prompt', time, typedPrompt(source, item));
  if (item.role === 'compaction' ? item.data.status !== 'failed' : item.data.summary === true)
    yield { type: 'compaction', time };
  if (item.role !== 'assistant' || item.data.summary === true) return;
  for (const part of partsOf(source, item)) {
    if (part.type === 'text' && !part.synthetic) yield* message('reply', time, asText(part.text));
    if (part.type !== 'tool') continue;
    const { status, input, output, content, error, metadata } = asObject(part.state);
    const call = asText(part.callID) ?? asText(part.id);
    yield toolCall(part.tool ?? part.name, input, time, call);
    if (status !== 'completed' && status !== 'error') continue;
    const text = asText(error) ?? asText(asObject(error).message) ?? asText(output) ?? textOf(content) ?? '';
    yield {
      type: 'result',
      time,
      call,
      text,
      failed: status === 'error' || (asNumber(asObject(metadata).exit) ?? 0) !== 0,
    };
  }
}
