// Decodes the messages of a chat. The CLI's database and the transcripts have them in much the same form.

import { fileURLToPath } from 'node:url';
import type { Event, Fields, Message } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';

const QUERY = /<user_query>([\s\S]*)<\/user_query>/;
/** Cursor sends these as queries when a background task has ended. */
const NUDGE = /^(Briefly inform the user about the task result|Perform any necessary follow-up actions)/;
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

export const cursorOptions = ({ providerOptions }: Fields): Fields => asObject(asObject(providerOptions).cursor);

/** Content that is a plain string is context which Cursor added. So is any text in tags, other than the query's. */
export function promptOf(item: Fields): Message | undefined {
  const { isSummary, loopReminder } = cursorOptions(item);
  if (item.role !== 'user' || isSummary || loopReminder) return undefined;
  const whole = kit.textOf(asObjects(item.content)) ?? '';
  const text = (QUERY.exec(whole)?.[1] ?? (/^\s*[<[]/.test(whole) ? '' : whole)).trim();
  if (!text || NUDGE.test(text)) return undefined;
  return { type: 'prompt', time: asTime(TIMESTAMP.exec(whole)?.slice(1).join('')), text };
}

const kinds = kit.kinds(
  'system user assistant tool turn_ended text image file reasoning redacted-reasoning thinking tool_use tool-call tool-result',
  ({ role, content }) => [role, ...asObjects(content).map(({ type }) => type)],
);

export function* eventsOf(item: Fields): Generator<Event> {
  yield* kinds(item);
  if (cursorOptions(item).isSummary) yield { type: 'compaction' };
  const prompt = promptOf(item);
  if (prompt) yield prompt;
  for (const part of asObjects(item.content)) {
    if (part.type === 'text' && item.role === 'assistant') {
      // A transcript has this mark where the model's reasoning was.
      yield* kit.message('reply', undefined, asText(part.text)?.replaceAll('[REDACTED]', '').trim());
    } else if (part.type === 'tool_use') yield kit.toolCall(part.name, part.input);
    else if (part.type === 'tool-call') yield kit.toolCall(part.toolName, part.args, undefined, part.toolCallId);
    else if (part.type === 'tool-result')
      yield kit.toolResult(part.toolCallId, asText(part.result) ?? kit.jsonOf(part.result), hasFailed(part, item));
  }
}

const BAD_OUTCOMES = ['error', 'failure', 'rejected', 'permissionDenied'];

/** How a call ended is beside its result, and a command's status is at the head of its output. */
function hasFailed(part: Fields, item: Fields): boolean {
  const outcome = asObject(cursorOptions(item).highLevelToolCallResult);
  const output = asObject(outcome.output);
  if ([part, outcome, output].some(({ isError }) => isError === true)) return true;
  return BAD_OUTCOMES.some((key) => output[key]) || /^Exit code: -?[1-9]/.test(asText(part.result) ?? '');
}
