import { basename, dirname } from 'node:path';
import {
  asCount,
  asNumber,
  asObject,
  asText,
  asTime,
  type Event,
  type Fields,
  message,
  type Reading,
  type Transcript,
  tokensFromTotalInput,
  toolCall,
  unreadLines,
} from '../../src/kit/index.ts';
import { isDelegated, typedPrompt, typeOf } from './records.ts';

export function* events({ path }: Transcript, reading: Reading): Generator<Event> {
  const session = basename(dirname(path));
  for (const line of unreadLines(path, reading)) {
    const record = typeOf(line) === 'system.message' ? undefined : line.record();
    if (record?.type === 'session.usage_record') yield* usageOf(record, session);
    else if (record && !isDelegated(record)) yield* conversationOf(record);
  }
}

/** A fork copies records with their ids. The totals in `session.shutdown` only repeat these. */
function usageOf({ id, timestamp, data }: Fields, session: string): Event[] {
  const usage = asObject(asObject(data).usage);
  const request = asText(id);
  if (!request) return [];
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = usage;
  return [
    {
      type: 'usage',
      time: asTime(timestamp),
      request,
      copy: (asObject(usage.accounting).sourceSessionId ?? session) !== session,
      model: asText(usage.model),
      tokens: tokensFromTotalInput(inputTokens, asCount(outputTokens), cacheReadTokens, cacheWriteTokens),
    },
  ];
}

function conversationOf(record: Fields): Event[] {
  const time = asTime(record.timestamp);
  const data = asObject(record.data);
  switch (record.type) {
    case 'session.start':
      return [{ type: 'facts', facts: { version: asText(data.copilotVersion), began: asTime(data.startTime) } }];
    case 'session.mode_changed':
      return [{ type: 'facts', facts: { permissionMode: asText(data.newMode) } }];
    case 'session.compaction_complete':
      return data.success === false ? [] : [{ type: 'compaction', time }];
    case 'user.message':
      return message('prompt', time, typedPrompt(record));
    case 'assistant.message':
      return message('reply', time, asText(data.content));
    case 'tool.execution_start':
      return [toolCall(data.toolName, data.arguments, time, data.toolCallId)];
    case 'tool.execution_complete': {
      const text = asText(asObject(data.result).content) ?? asText(asObject(data.error).message) ?? '';
      const failed = data.success === false || (asNumber(asObject(data.shellExecution).exitCode) ?? 0) !== 0;
      return [{ type: 'result', time, call: asText(data.toolCallId), text, failed }];
    }
    default:
      return [];
  }
}
