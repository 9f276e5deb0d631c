import { basename, dirname } from 'node:path';
import {
  asList,
  asNumber,
  asObject,
  asObjects,
  asText,
  asTime,
  type Event,
  type Fields,
  type Message,
  message,
  type Reading,
  readOptionalObject,
  type Store,
  stampOf,
  statFile,
  type Transcript,
  textOf,
  toolCall,
  unreadLines,
} from '../../src/kit/index.ts';
import type { GrokSource } from './store.ts';
import { chunkOf, hasUpdates, typedChunk, typedInChat, type Update, updateOf } from './updates.ts';
import { isBilledByParent, usageOf } from './usage.ts';

export interface GrokTranscript extends Transcript {
  parentFolder?: string;
}

/**
 * These are read whole: a reading that went on from the middle of a reply would split a word, or a secret.
 * Whether a sub-agent's usage counts is settled in its parent's file.
 */
export function transcripts({ path, stamp, parentFolder }: GrokSource, store: Store): GrokTranscript[] {
  const parent = parentFolder && statFile(store, `${parentFolder}/updates.jsonl`);
  return [{ key: '', path, stamp: parent ? `${stamp}+${stampOf(parent)}` : stamp, parentFolder }];
}

/** Someone who follows the conversation wants each piece of a reply as it comes. */
export function lineage({ path, stamp }: GrokSource): GrokTranscript[] {
  return [{ key: '', path, stamp, appendOnly: hasUpdates(path) }];
}

export function* events({ path, parentFolder }: GrokTranscript, reading: Reading): Generator<Event> {
  const folder = dirname(path);
  yield { type: 'facts', facts: { began: asTime(readOptionalObject(`${folder}/summary.json`).created_at) } };
  if (!hasUpdates(path)) {
    for (const line of unreadLines(path, reading)) yield* fromChat(line.record() ?? {});
    return;
  }
  const isBilledElsewhere = parentFolder !== undefined && isBilledByParent(basename(folder), parentFolder);
  for (const event of fromUpdates(path, reading)) if (event.type !== 'usage' || !isBilledElsewhere) yield event;
}

/** A message comes as a run of lines: a prompt block by block, and a reply in pieces of any size. */
function* fromUpdates(path: string, reading: Reading): Generator<Event> {
  const { state } = reading;
  let open: Message | undefined;
  const close = (): Event[] => {
    const closed = open ? message(open.type, open.time, open.text) : [];
    open = undefined;
    return closed;
  };
  for (const line of unreadLines(path, reading)) {
    const update = updateOf(line.record());
    const { kind, meta, time } = update;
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
      const others = otherEvents(update, `${path} ${line.offset}`, state);
      if (others.length > 0 || kind === 'turn_completed') yield* close();
      yield* others;
    }
  }
  yield* close();
}

function otherEvents(update: Update, place: string, state: Reading['state']): Event[] {
  const { kind, body, meta, time } = update;
  if (kind === 'turn_completed') return usageOf(update, place, asText(state.model));
  if (kind === 'tool_call')
    return [toolCall(asObject(meta['x.ai/tool']).name ?? body.title, body.rawInput, time, body.toolCallId)];
  if (kind === 'tool_call_update' && (body.status === 'completed' || body.status === 'failed')) {
    const text = textOf(asObjects(body.content).map(({ content }) => content)) ?? '';
    return [{ type: 'result', time, call: asText(body.toolCallId), text, failed: body.status === 'failed' }];
  }
  if (kind !== 'rewind_marker') return [];
  const turns = asList(state.turns);
  const kept = turns.filter((turn) => (asNumber(turn) ?? 0) < (asNumber(body.target_prompt_index) ?? Infinity));
  state.turns = kept;
  return kept.length < turns.length ? [{ type: 'rewind', time, prompts: turns.length - kept.length }] : [];
}

function* fromChat(record: Fields): Generator<Event> {
  const text = textOf(record.content);
  yield* message('prompt', undefined, typedInChat(record));
  if (record.type === 'assistant') yield* message('reply', undefined, text);
  for (const call of asObjects(record.tool_calls)) yield toolCall(call.name, call.arguments, undefined, call.id);
  if (record.type === 'tool_result')
    yield { type: 'result', call: asText(record.tool_call_id), text: text ?? '', failed: false };
}
