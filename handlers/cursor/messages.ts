// The messages that the CLI's store and the transcripts have in common.
import { fileURLToPath } from 'node:url';
import {
  asObjects,
  asText,
  asTime,
  type Event,
  type Fields,
  jsonOf,
  type Message,
  message,
  textOf,
  toolCall,
} from '../../src/kit/index.ts';

const QUERY = /<user_query>([\s\S]*)<\/user_query>/;
/** Such as "Monday, Mar 2, 2026, 9:05 AM (UTC+1)". */
const TIMESTAMP = /<timestamp>([^<(]+)\((UTC[^)]*)\)<\/timestamp>/;

/** A remote workspace has no path here. */
export function localPath(uri: unknown): string | undefined {
  try {
    return fileURLToPath(asText(uri) ?? '');
  } catch {
    return undefined;
  }
}

/** Content that is a plain string is context which Cursor added. */
export function promptOf({ role, content }: Fields): Message | undefined {
  const whole = role === 'user' ? (textOf(asObjects(content)) ?? '') : '';
  const text = QUERY.exec(whole)?.[1]?.trim();
  return text ? { type: 'prompt', time: asTime(TIMESTAMP.exec(whole)?.slice(1).join('')), text } : undefined;
}

export function* eventsOf(item: Fields): Generator<Event> {
  const prompt = promptOf(item);
  if (prompt) yield prompt;
  for (const part of asObjects(item.content)) {
    if (part.type === 'text' && item.role === 'assistant') {
      // A transcript has this mark where the model's reasoning was.
      yield* message('reply', undefined, asText(part.text)?.replaceAll('[REDACTED]', '').trim());
    } else if (part.type === 'tool_use') yield toolCall(part.name, part.input);
    else if (part.type === 'tool-call') yield toolCall(part.toolName, part.args, undefined, part.toolCallId);
    else if (part.type === 'tool-result') {
      const text = asText(part.result) ?? jsonOf(part.result);
      yield { type: 'result', call: asText(part.toolCallId), text, failed: part.isError === true };
    }
  }
}
