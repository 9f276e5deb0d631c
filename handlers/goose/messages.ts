// Decodes Goose's messages.
import type { Event, Fields } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asText } from '../../src/kit/index.ts';
import { timeOf } from './store.ts';

/** A command and its outcome are stored as a prompt and a reply that the model is not shown. */
const COMMAND = /^\/[a-z][\w-]*(\s|$)/;
const COMMAND_OUTCOME = /^(Compaction complete|Conversation cleared)$/;
const COMPACTED = /^(Your context was compacted|The previous message contains a summary)/;
/** Goose writes this as the model when a turn is stopped, though not always. */
const INTERRUPTION = /^Yes [—-] what would you like me to do\?$/;
const FAILURE = /^(Ran into this error: |Network error: |The provider refused this request)/;

export const MESSAGES: kit.MessageTable = {
  table: () => ({ name: 'messages', order: ['id'] }),
  kinds: kit.kinds(
    `user assistant part/text part/image part/document part/thinking part/redactedThinking part/reasoning
     part/toolRequest part/toolResponse part/frontendToolRequest part/toolConfirmationRequest part/actionRequired
     part/systemNotification part/error part/contextLengthExceeded part/summarizationRequested
     part/conversationCompacted`,
    ({ role, content_json }) => [
      role,
      ...asObjects(kit.parseJson(content_json)).map(({ type }) => `part/${asText(type) ?? 'untyped'}`),
    ],
  ),
  decode({ role, content_json, metadata_json, created_timestamp }) {
    const [parts, metadata] = [asObjects(kit.parseJson(content_json)), kit.parseObject(metadata_json)];
    const time = timeOf(created_timestamp);
    const events = eventsOf(role, parts, metadata, time);
    const hasFailed = parts.some(({ type, text }) => type === 'error' || FAILURE.test(asText(text) ?? ''));
    return {
      role,
      time,
      model: asText(asObject(metadata.inference).requestedModel),
      events: () => events,
      turnEnd() {
        if (role === 'assistant' && hasFailed) return 'failed';
        if (role === 'assistant' && INTERRUPTION.test(kit.textOf(parts) ?? '')) return 'interrupted';
        const last = events.findLast(({ type }) => type !== 'compaction');
        return last && (last.type === 'reply' ? 'done' : null);
      },
    };
  },
};

function eventsOf(role: unknown, parts: readonly Fields[], metadata: Fields, time: number | undefined): Event[] {
  const text = kit.textOf(parts.filter((part) => part.type === 'text' && isFor('user', part))) ?? '';
  // A compaction hides every message from the model, so only `userVisible` tells what is Goose's own.
  if (metadata.userVisible === false)
    return role === 'assistant' && COMPACTED.test(text) ? [{ type: 'compaction', time }] : [];
  if (metadata.agentVisible === false && (role === 'user' ? COMMAND : COMMAND_OUTCOME).test(text)) return [];
  const isNotice = role !== 'user' && (FAILURE.test(text) || INTERRUPTION.test(text));
  return [
    ...kit.message(role === 'user' ? 'prompt' : 'reply', time, isNotice ? '' : text),
    ...parts.flatMap((part): Event | [] => {
      if (part.type === 'toolRequest' || part.type === 'frontendToolRequest') return callOf(part, time);
      return part.type === 'toolResponse' ? resultOf(part, time) : [];
    }),
  ];
}

function isFor(reader: string, { annotations }: Fields): boolean {
  const { audience } = asObject(annotations);
  return !Array.isArray(audience) || audience.includes(reader);
}

function callOf({ id, toolCall }: Fields, time: number | undefined): kit.ToolCall {
  const { name, arguments: input } = asObject(asObject(toolCall).value);
  const { command, instructions } = asObject(input);
  // Older versions put the extension before the name, and have one tool for all that is done to a file.
  const tool = asText(name)?.replace(/^developer__/, '');
  const call = kit.toolCall(tool, input, time, id);
  if (tool === 'text_editor')
    return { ...call, subject: undefined, activity: command === 'view' ? 'reading' : 'writing' };
  if (tool === 'delegate') return { ...call, subject: asText(instructions), activity: 'delegating' };
  return tool === 'tree' ? { ...call, activity: 'reading' } : call;
}

function resultOf({ id, toolResult }: Fields, time: number | undefined): kit.ToolResult {
  const { status, value, error } = asObject(toolResult);
  const { content = value, isError } = asObject(value);
  // An output can be there twice: for the model, and for the user.
  const text = kit.textOf(asObjects(content).filter((part) => isFor('assistant', part))) ?? asText(error);
  return kit.toolResult(id, text, status === 'error' || isError === true, time);
}
