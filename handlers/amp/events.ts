import {
  asCount,
  asNumber,
  asObject,
  asObjects,
  asText,
  asTime,
  type Event,
  type Fields,
  isObject,
  message,
  type Reading,
  type ToolResult,
  type Transcript,
  toolCall,
  type Usage,
  unreadLines,
} from '../../src/kit/index.ts';
import type { AmpSource } from './store.ts';
import { environmentOf, readThread, timeOf, typedPrompt } from './thread.ts';

export interface AmpTranscript extends Transcript {
  files: string[];
}

const ENDED_BADLY = new Set<unknown>(['error', 'cancelled', 'rejected-by-user']);

export function transcripts({ path, stamp, files }: AmpSource): AmpTranscript[] {
  const isStored = files.some((file) => file.endsWith('.json'));
  const lacks = isStored ? undefined : 'has its conversation on Amp\'s server: get it with "agentps index --fetch amp"';
  return [{ key: '', path, stamp, files, lacks }];
}

export function* events({ files }: AmpTranscript, reading: Reading): Generator<Event> {
  const thread = readThread(files);
  if (thread) yield* fromThread(thread);
  else for (const log of files.filter((path) => path.endsWith('.log'))) yield* fromLog(log, reading);
}

function* fromLog(path: string, reading: Reading): Generator<Event> {
  for (const line of unreadLines(path, reading)) {
    const record = line.includes('onToolLease') ? line.record() : undefined;
    const { toolName, args } = asObject(record?.data);
    if (toolName) yield toolCall(toolName, args, asTime(record?.['@timestamp']));
  }
}

/** The `usageLedger` of some old files only repeats what the messages say. */
function* fromThread(thread: Fields): Generator<Event> {
  const version = asText(asObject(environmentOf(thread).platform).clientVersion);
  yield { type: 'facts', facts: { began: asTime(thread.created), version } };
  let time: number | undefined;
  for (const [at, item] of asObjects(thread.messages).entries()) {
    time = timeOf(item) ?? time;
    yield* message('prompt', time, typedPrompt(item));
    for (const block of asObjects(item.content)) {
      if (block.type === 'text' && item.role === 'assistant') yield* message('reply', time, asText(block.text));
      else if (block.type === 'tool_use') yield toolCall(block.name, block.input, time, block.id);
      else if (block.type === 'tool_result') yield resultOf(block, time);
    }
    if (isObject(item.usage)) yield usageOf(item, item.usage, `${asText(thread.id)} ${at}`, time);
  }
}

function resultOf({ toolUseID, run }: Fields, time: number | undefined): ToolResult {
  const { status, result, error } = asObject(run);
  const { output, summary, exitCode } = asObject(result);
  const text = [result, output, summary, asObject(error).message].map(asText).find(Boolean) ?? '';
  const failed = ENDED_BADLY.has(status) || (asNumber(exitCode) ?? 0) !== 0;
  return { type: 'result', time, call: asText(toolUseID), text, failed };
}

function usageOf({ protocolMessageID }: Fields, usage: Fields, place: string, time: number | undefined): Usage {
  const tokens = {
    input: asCount(usage.inputTokens),
    output: asCount(usage.outputTokens),
    cacheRead: asCount(usage.cacheReadInputTokens),
    cacheWrite: asCount(usage.cacheCreationInputTokens),
  };
  // Older messages are only numbered. A fork's copy of one has the same time and counts.
  const request = asText(protocolMessageID) ?? [asText(usage.timestamp) ?? place, ...Object.values(tokens)].join(' ');
  return { type: 'usage', time, request, model: asText(usage.model), tokens };
}
