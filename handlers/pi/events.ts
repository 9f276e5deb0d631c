import {
  asCount,
  asNumber,
  asObject,
  asObjects,
  asText,
  asTime,
  countTokens,
  type Event,
  type Fields,
  message,
  type Reading,
  type Transcript,
  textOf,
  toolCall,
  unreadLines,
} from '../../src/kit/index.ts';
import { messageOf, typedPrompt } from './records.ts';
import { Tree } from './tree.ts';

export function* events({ path }: Transcript, reading: Reading): Generator<Event> {
  const { state } = reading;
  const tree = new Tree(path);
  for (const line of unreadLines(path, reading)) {
    const record = line.record();
    if (!record) continue;
    const time = asTime(record.timestamp);
    if (record.type === 'session') {
      if (record.parentSession) state.forked = time;
      yield { type: 'facts', facts: { began: time } };
      continue;
    }
    // Format 1 has no ids, and is linear.
    if (state.leaf !== undefined && record.parentId !== undefined && record.parentId !== state.leaf) {
      const { withdrawn, regained } = tree.jump(state.leaf, record.parentId, line.offset);
      if (withdrawn > 0) yield { type: 'rewind', time, prompts: withdrawn };
      yield* regained.flatMap(stepsOf);
    }
    state.leaf = asText(record.id);
    state.model = asText(record.modelId) ?? asText(messageOf(record).model) ?? state.model;
    yield* stepsOf(record);
    yield* usageOf(record, time, reading);
  }
}

function stepsOf(record: Fields): Event[] {
  const time = asTime(record.timestamp);
  if (record.type === 'compaction') return [{ type: 'compaction', time }];
  const { role, content, toolCallId, isError } = messageOf(record);
  if (role === 'toolResult') {
    return [{ type: 'result', time, call: asText(toolCallId), text: textOf(content) ?? '', failed: isError === true }];
  }
  if (role !== 'assistant') return message('prompt', time, typedPrompt(messageOf(record)));
  return asObjects(content).flatMap((block) =>
    block.type === 'toolCall'
      ? toolCall(block.name, block.arguments, time, block.id)
      : message('reply', time, asText(block.text)),
  );
}

/** A compaction and a branch's summary are requests too. A fork copies each entry with its id and its time. */
function usageOf(record: Fields, time: number | undefined, { state }: Reading): Event[] {
  const usage = asObject(messageOf(record).usage ?? record.usage);
  const tokens = {
    input: asCount(usage.input),
    output: asCount(usage.output),
    cacheRead: asCount(usage.cacheRead),
    cacheWrite: asCount(usage.cacheWrite),
  };
  if (countTokens(tokens) === 0) return [];
  return [
    {
      type: 'usage',
      time,
      request: `${asText(record.id)} ${time}`,
      copy: (time ?? Infinity) < (asNumber(state.forked) ?? 0),
      model: asText(record.model) ?? asText(state.model),
      tokens,
      cacheWriteHour: asCount(usage.cacheWrite1h),
    },
  ];
}
