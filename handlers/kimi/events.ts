// A wire file has each prompt three times and each reply twice. One form of each is read.
import {
  asCount,
  asObject,
  asObjects,
  asText,
  asTime,
  type Event,
  type Fields,
  fileTranscript,
  message,
  type Reading,
  type Store,
  type Transcript,
  textOf,
  toolCall,
  unreadLines,
} from '../../src/kit/index.ts';
import { modelOf, permissionModeOf, recordOf, typedPrompt } from './records.ts';
import { agentsOf, type KimiSource, MAIN_AGENT, stateOf, wireOf } from './store.ts';

export interface KimiTranscript extends Transcript {
  /** When its session was forked. What is older is a copy. */
  forked?: number;
}

export function transcripts({ folder }: KimiSource, store: Store): KimiTranscript[] {
  const { forkedFrom, createdAt } = stateOf(folder);
  const subagents = agentsOf(folder, store).filter((agent) => agent !== MAIN_AGENT);
  return [
    ...fileTranscript(store, wireOf(folder)),
    ...subagents.flatMap((subagent) => fileTranscript(store, wireOf(folder, subagent), { subagent })),
  ].map((transcript) => ({ ...transcript, forked: forkedFrom ? asTime(createdAt) : undefined }));
}

export function* events({ path, forked }: KimiTranscript, reading: Reading): Generator<Event> {
  const { state } = reading;
  if (forked && reading.offset === 0) yield { type: 'facts', facts: { began: forked } };
  for (const line of unreadLines(path, reading)) {
    const record = recordOf(line);
    if (!record) continue;
    const time = asTime(record.time);
    const permissionMode = permissionModeOf(record);
    state.model = modelOf(record) ?? state.model;
    const { type, uuid } = asObject(record.event);
    if (type === 'step.begin') state.step = asText(uuid);
    if (permissionMode) yield { type: 'facts', facts: { permissionMode, began: forked ?? time } };
    if (record.type === 'usage.record') yield usageOf(record, reading, forked);
    else yield* stepsOf(record, time);
  }
}

function stepsOf(record: Fields, time: number | undefined): Event[] {
  switch (record.type) {
    case 'context.append_loop_event':
      return loopSteps(asObject(record.event), time);
    case 'context.append_message':
      return importedSteps(asObject(record.message));
    case 'context.apply_compaction':
      return [{ type: 'compaction', time }];
    case 'context.undo':
      return [{ type: 'rewind', time, prompts: asCount(record.count) }];
    default:
      return message('prompt', time, typedPrompt(record));
  }
}

function loopSteps({ type, part, name, args, toolCallId, result }: Fields, time: number | undefined): Event[] {
  if (type === 'content.part') return message('reply', time, asText(asObject(part).text));
  if (type === 'tool.call') return [toolCall(name, args, time, toolCallId)];
  if (type !== 'tool.result') return [];
  const { output, isError } = asObject(result);
  return [{ type: 'result', time, call: asText(toolCallId), text: textOf(output) ?? '', failed: isError === true }];
}

/** What `kimi migrate` wrote, in protocol 1.0. It has no times. */
function importedSteps({ role, content, toolCalls, toolCallId, isError }: Fields): Event[] {
  const text = textOf(content);
  if (role === 'tool')
    return [{ type: 'result', call: asText(toolCallId), text: text ?? '', failed: isError === true }];
  if (role !== 'assistant') return [];
  const calls = asObjects(toolCalls).map((call) => {
    const called = asObject(call.function ?? call);
    return toolCall(called.name, called.arguments, undefined, call.id);
  });
  return [...message('reply', undefined, text), ...calls];
}

/** A request has no id, but the step before it has, and a copy keeps that and the time. */
function usageOf(record: Fields, { state }: Reading, forked = 0): Event {
  const time = asTime(record.time);
  const usage = asObject(record.usage);
  const tokens = {
    input: asCount(usage.inputOther),
    output: asCount(usage.output),
    cacheRead: asCount(usage.inputCacheRead),
    cacheWrite: asCount(usage.inputCacheCreation),
  };
  const request = `${asText(state.step)} ${time}`;
  return { type: 'usage', time, request, copy: (time ?? Infinity) < forked, model: asText(state.model), tokens };
}
