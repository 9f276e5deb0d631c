import {
  asCount,
  asList,
  asObject,
  asText,
  asTime,
  type Event,
  type Fields,
  fileTranscript,
  listNames,
  message,
  type Reading,
  type Source,
  type Store,
  type Transcript,
  tokensFromTotalInput,
  toolCall,
  unreadLines,
} from '../../src/kit/index.ts';
import { partsOf, telemetryOf, typedPrompt } from './records.ts';
import { subagentsFolderOf } from './store.ts';

export function transcripts(source: Source, store: Store): Transcript[] {
  const folder = subagentsFolderOf(source);
  const delegated = listNames(store, folder).flatMap((name) => {
    const subagent = /^agent-(.+)\.jsonl$/.exec(name)?.[1];
    return subagent ? fileTranscript(store, `${folder}/${name}`, { key: name, subagent }) : [];
  });
  return [{ key: '', path: source.path, stamp: source.stamp, appendOnly: true }, ...delegated];
}

export function* events({ path }: Transcript, reading: Reading): Generator<Event> {
  const { state } = reading;
  // The record before each prompt. A rewind names the one that it goes back to.
  const turns = [...asList(state.turns)];
  state.turns = turns;
  for (const line of unreadLines(path, reading)) {
    const record = line.record();
    if (!record) continue;
    const time = asTime(record.timestamp);
    const version = asText(record.version);
    if (version && version !== state.version) yield { type: 'facts', facts: { version } };
    state.version = version ?? state.version;

    const prompt = message('prompt', time, typedPrompt(record));
    const parent = asText(record.parentUuid) ?? null;
    if (prompt.length > 0) turns.push(parent);
    const rewoundTo = record.subtype === 'rewind' ? turns.indexOf(parent) : -1;
    if (rewoundTo >= 0) yield { type: 'rewind', time, prompts: turns.splice(rewoundTo).length };
    yield* prompt;
    yield* stepsOf(record, time);
    yield* usageOf(record, time);
  }
}

function stepsOf(record: Fields, time: number | undefined): Event[] {
  if (record.subtype === 'chat_compression') return [{ type: 'compaction', time }];
  return partsOf(record).flatMap((part): Event[] => {
    const { id, name, args, response } = asObject(part.functionCall ?? part.functionResponse);
    if (part.functionCall) return [toolCall(name, args, time, id)];
    if (part.functionResponse) {
      const { output, error } = asObject(response);
      const failed = error !== undefined || asObject(record.toolCallResult).status === 'error';
      return [{ type: 'result', time, call: asText(id), text: asText(error) ?? asText(output) ?? '', failed }];
    }
    return record.type === 'assistant' && !part.thought ? message('reply', time, asText(part.text)) : [];
  });
}

/** The main file's telemetry has every request, the sub-agents' too. The counts on replies repeat it. */
function usageOf(record: Fields, time: number | undefined): Event[] {
  const event = telemetryOf(record);
  const request = asText(record.uuid);
  if (event['event.name'] !== 'qwen-code.api_response' || !request) return [];
  // Google's APIs count thoughts apart from the output, and the others within it.
  const isGoogle = event.auth_type === 'gemini' || event.auth_type === 'vertex-ai';
  const output = asCount(event.output_token_count) + (isGoogle ? asCount(event.thoughts_token_count) : 0);
  const tokens = tokensFromTotalInput(event.input_token_count, output, event.cached_content_token_count);
  return [{ type: 'usage', time, request, copy: record.forkedFrom !== undefined, model: asText(event.model), tokens }];
}
