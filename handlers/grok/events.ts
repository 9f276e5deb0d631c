// Streams a Grok session: its steps, its rewinds and what each turn cost.
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Event, Fields, Reading, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asList, asNumber, asObject, asObjects, asText, asTime, isObject } from '../../src/kit/index.ts';
import {
  CHAT_KINDS,
  chatKindOf,
  chunkOf,
  hasUpdates,
  typedChunk,
  typedInChat,
  UPDATE_KINDS,
  type Update,
  updateOf,
} from './records.ts';
import { type GrokSource, summaryFile } from './store.ts';

export interface GrokTranscript extends kit.Transcript {
  parentFolder?: string;
}

/**
 * These are read whole: a reading that went on from the middle of a reply would split a word, or a secret.
 * Whether a sub-agent's usage counts is settled in its parent's file.
 */
export function transcripts({ path, stamp, parentFolder }: GrokSource, store: Store): GrokTranscript[] {
  const parent = parentFolder && kit.statFile(store, `${parentFolder}/updates.jsonl`);
  return [{ key: '', path, stamp: parent ? `${stamp}+${kit.stampOf(parent)}` : stamp, parentFolder }];
}

export function* events({ path, parentFolder }: GrokTranscript, reading: Reading): Generator<Event> {
  const folder = dirname(path);
  yield { type: 'facts', facts: { began: asTime(summaryFile(folder).created_at) } };
  if (!hasUpdates(path)) {
    for (const line of kit.unreadLines(path, reading)) {
      const record = line.record();
      if (record) yield* fromChat(record);
    }
    return;
  }
  const isBilledElsewhere = parentFolder !== undefined && isBilledByParent(basename(folder), parentFolder);
  for (const event of fromUpdates(path, reading)) if (event.type !== 'usage' || !isBilledElsewhere) yield event;
}

/** A message comes as a run of lines: a prompt block by block, and a reply in pieces of any size. */
function* fromUpdates(path: string, reading: Reading): Generator<Event> {
  const { state } = reading;
  let open: kit.Message | undefined;
  const close = (): Event[] => {
    const closed = open ? kit.message(open.type, open.time, open.text) : [];
    open = undefined;
    return closed;
  };
  for (const line of kit.unreadLines(path, reading)) {
    const record = line.record();
    if (!record) continue;
    const update = updateOf(record);
    const { kind, meta, time } = update;
    yield* UPDATE_KINDS(kind ? update.body : record);
    const typed = typedChunk(update);
    state.model = asText(meta.modelId) ?? state.model;
    if (kind === 'agent_message_chunk') {
      if (open?.type !== 'reply') yield* close();
      open ??= { type: 'reply', time, text: '' };
      open.text += chunkOf(update);
    } else if (typed) {
      // For each prompt that stands, the index of its turn. One that was typed during a turn has none of its own.
      const turns = asList(state.turns);
      const turn = asNumber(meta.promptIndex) ?? turns.at(-1) ?? 0;
      if (open?.type === 'prompt' && meta.promptIndex === turns.at(-1)) open.text += `\n${typed}`;
      else {
        yield* close();
        open = { type: 'prompt', time, text: typed };
        state.turns = [...turns, turn];
      }
    } else {
      const others = otherEvents(update, state);
      if (others.length > 0 || kind === 'turn_completed') yield* close();
      yield* others;
    }
  }
  yield* close();
}

function otherEvents(update: Update, state: Reading['state']): Event[] {
  const { kind, body, meta, time } = update;
  if (kind === 'turn_completed') return usageOf(update, asText(state.model));
  if (kind === 'tool_call') {
    const name = asObject(meta['x.ai/tool']).name ?? body.title;
    return [kit.toolCall(name, body.rawInput, time, body.toolCallId), ...resultIn(update)];
  }
  if (kind === 'tool_call_update') return resultIn(update);
  if (kind === 'compaction_checkpoint') return [{ type: 'compaction', time }];
  if (kind !== 'rewind_marker') return [];
  const turns = asList(state.turns);
  const kept = turns.filter((turn) => (asNumber(turn) ?? 0) < (asNumber(body.target_prompt_index) ?? Infinity));
  state.turns = kept;
  return kept.length < turns.length ? [{ type: 'rewind', time, prompts: turns.length - kept.length }] : [];
}

/** A command that exits with an error is `completed` too. */
function resultIn({ body, time }: Update): Event[] {
  if (body.status !== 'completed' && body.status !== 'failed') return [];
  const { type, exit_code, output_for_prompt } = asObject(body.rawOutput);
  const text = kit.textOf(asObjects(body.content).map(({ content }) => content)) ?? asText(output_for_prompt);
  // To a search, 1 means that nothing was found.
  const hasError = (asNumber(exit_code) ?? 0) !== 0 && !(type === 'GrepSearch' && exit_code === 1);
  return [kit.toolResult(body.toolCallId, text, body.status === 'failed' || hasError, time)];
}

/** Only its words tell that a call in the chat has failed, or was refused. */
const FAILURE =
  /^(exit: (?!0\b)|Error\b|Failed to |User (rejected|cancelled) |The user elected to avoid |Tool `[^`]*` (was not executed|failed)|The string to replace was (not found|found multiple))/;

function* fromChat(record: Fields): Generator<Event> {
  const [kind, text] = [chatKindOf(record), kit.textOf(record.content)];
  yield* CHAT_KINDS(record);
  yield* kit.message('prompt', undefined, typedInChat(record));
  if (kind === 'assistant') yield* kit.message('reply', undefined, text);
  for (const call of asObjects(record.tool_calls)) {
    const called = asObject(call.function ?? call);
    yield kit.toolCall(called.name, called.arguments, undefined, call.id);
  }
  if (kind === 'tool_result') yield kit.toolResult(record.tool_call_id, text, FAILURE.test(text ?? ''));
}

const TICKS_PER_USD = 1e10;

/** A turn's tokens, model by model. A fork's copy of the turn keeps its prompt id, which a client may use again. */
function usageOf({ body, time }: Update, lastModel: string | undefined): kit.Usage[] {
  if (!isObject(body.usage)) return [];
  const { modelUsage, usageIsIncomplete, costUsdTicks: wholeCost, costIsPartial: isWholePartial } = body.usage;
  const split = Object.entries(asObject(modelUsage));
  const parts = split.length > 0 ? split : [[lastModel, body.usage] as const];
  return parts.map(([model, part]) => {
    const { inputTokens, outputTokens, cachedReadTokens, cacheCreationTokens, ...bill } = asObject(part);
    const tokens = kit.tokensFromTotalInput(inputTokens, asCount(outputTokens), cachedReadTokens, cacheCreationTokens);
    const ticks = asNumber(bill.costUsdTicks ?? (parts.length === 1 && !isWholePartial ? wholeCost : undefined)) ?? 0;
    return {
      type: 'usage',
      time,
      request: [asText(body.prompt_id) ?? time, model, ...Object.values(tokens)].join(' '),
      model,
      tokens,
      requests: asCount(bill.modelCalls) || undefined,
      costUsd: ticks > 0 && !bill.costIsPartial && !usageIsIncomplete ? ticks / TICKS_PER_USD : undefined,
    };
  });
}

/** A turn's usage includes that of the sub-agents which finished within it. Otherwise it is marked incomplete. */
function isBilledByParent(child: string, parentFolder: string): boolean {
  const path = `${parentFolder}/updates.jsonl`;
  if (!existsSync(path)) return false;
  return kit.withLines(path, (file) => {
    let turn: unknown;
    for (const line of file.head(Infinity)) {
      if (!line.includes(turn === undefined ? '"subagent_spawned"' : '"turn_completed"')) continue;
      const { kind, body } = updateOf(line.record());
      if (kind === 'subagent_spawned' && body.child_session_id === child) turn = body.parent_prompt_id;
      if (kind === 'turn_completed' && body.prompt_id === turn)
        return isObject(body.usage) && !body.usage.usageIsIncomplete;
    }
    return false;
  });
}
