// Decodes the messages of all generations into one shape. Every query here goes through an index.

import { basename } from 'node:path';
import type { Event, Fields, MessageTable, Tokens } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asNumber, asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';
import { messageFiles, messageInFile } from './files.ts';
import type { OpencodeSource } from './store.ts';

export interface OpencodeMessage extends kit.StoredMessage {
  id: unknown;
  created: number | undefined;
  data: Fields;
  /** Its texts and tool calls. Before 2.x they are stored apart, and read when first asked for. */
  parts(): Fields[];
}

const TABLE_1 = { name: 'message', order: ['time_created', 'id'] };
const TABLE_2 = { name: 'session_message', order: ['seq'] };

export const MESSAGES: MessageTable<OpencodeMessage, OpencodeSource> = {
  table: ({ generation }) => (generation === 2 ? TABLE_2 : TABLE_1),
  decode({ id, type, time_created, data: json }, { path, generation }) {
    const data = kit.parseObject(json);
    const partRows = (): Fields[] =>
      kit
        .query(path, 'SELECT id, data FROM part WHERE message_id = ? ORDER BY id', id)
        .map((part) => ({ ...kit.parseObject(part.data), id: part.id }));
    if (generation !== 2) return toMessage({ id, data, parts: partRows }, asTime(time_created));
    return toMessage({ id, data, parts: () => asObjects(data.content) }, asTime(time_created), type);
  },
};

function toMessage(
  { id, data, parts: read }: Pick<OpencodeMessage, 'id' | 'data' | 'parts'>,
  stored?: number,
  type?: unknown,
): OpencodeMessage {
  const role = type ?? data.role;
  const { created, completed } = asObject(data.time);
  const time = kit.latestOf(asTime(completed), stored ?? asTime(created));
  let parts: Fields[] | undefined;
  const item: OpencodeMessage = {
    id,
    role,
    data,
    created: asTime(created) ?? time,
    time: isConversation(role) ? time : undefined,
    model: role === 'assistant' ? (asText(data.modelID) ?? asText(asObject(data.model).id)) : undefined,
    parts() {
      parts ??= read();
      return parts;
    },
    events: () => stepsOf(item, item.parts()),
    turnEnd: () => turnEndOf(item),
    contextTokens: () => contextAfter(item),
  };
  return item;
}

function* readFiles({ path }: OpencodeSource, files: readonly string[]): Generator<OpencodeMessage> {
  for (const file of files) yield toMessage(messageInFile(path, file));
}

export function allMessages(source: OpencodeSource): Iterable<OpencodeMessage> {
  return source.generation === 0 ? readFiles(source, messageFiles(source.path)) : kit.allMessages(MESSAGES, source);
}

export function latestMessages(source: OpencodeSource): Iterable<OpencodeMessage> {
  if (source.generation !== 0) return kit.latestMessages(MESSAGES, source);
  return readFiles(source, messageFiles(source.path).reverse());
}

const isConversation = (role: unknown): boolean => role === 'user' || role === 'assistant';

export function tokensOf({ input, output, reasoning, cache }: Fields): Tokens {
  const { read, write } = asObject(cache);
  return kit.asTokens(input, kit.asCount(output) + kit.asCount(reasoning), read, write);
}

const isCompaction = ({ role, data }: OpencodeMessage): boolean =>
  role === 'compaction' ? data.status !== 'failed' : data.summary === true;

/** opencode shows all the tokens of the last request, with its output. Those of a compaction are the old size. */
function contextAfter(item: OpencodeMessage): number | null | undefined {
  if (isCompaction(item)) return null;
  return (item.role === 'assistant' && kit.countTokens(tokensOf(asObject(item.data.tokens)))) || undefined;
}

const OUTCOMES = new Map<unknown, kit.TurnEnd>([
  ['succeeded', 'done'],
  ['failed', 'failed'],
  ['interrupted', 'interrupted'],
]);

function turnEndOf(item: OpencodeMessage): kit.TurnEnd | null | undefined {
  const { outcome, time, finish, error } = item.data;
  if (item.role === 'idle') return OUTCOMES.get(outcome);
  if (item.role !== 'assistant') return item.role === 'user' ? null : undefined;
  if (!asObject(time).completed) return null;
  const { name, type } = asObject(error);
  if (error) return name === 'MessageAbortedError' || type === 'aborted' ? 'interrupted' : 'failed';
  if (finish !== 'tool-calls') return 'done';
  return isTurnedDown(item) ? 'interrupted' : null;
}

/** A refusal that comes with feedback is worded otherwise, and the turn then goes on. */
const REFUSAL =
  /^The user (rejected permission to use this specific tool call\.|declined this tool call|dismissed this question)$/;

/** Whether the user has refused a call of this message. That ends the turn, and only the call records it. */
export function isTurnedDown({ role, data, parts }: OpencodeMessage): boolean {
  if (role !== 'assistant' || !asObject(data.time).completed) return false;
  // Kilo records a dismissed question as no error.
  const isRefused = (state: Fields): boolean =>
    REFUSAL.test(errorOf(state) ?? '') || asObject(state.metadata).dismissed === true;
  return parts().some(({ state }) => isRefused(asObject(state)));
}

const errorOf = ({ error }: Fields): string | undefined => asText(error) ?? asText(asObject(error).message);

/** The last message of the user or the assistant. */
export function lastMessage(source: OpencodeSource): OpencodeMessage | undefined {
  for (const item of latestMessages(source)) if (isConversation(item.role)) return item;
  return undefined;
}

/** A `synthetic` text is only for the model, and an `ignored` one is a notice from a plugin or an editor. */
const isText = ({ type, synthetic, ignored }: Fields): boolean => type === 'text' && !synthetic && !ignored;

const FEEDBACK =
  /^(?:Error: )?The user rejected permission to use this specific tool call with the following feedback: (.+)/s;

/** What the user said in refusing a call. 2.x records those words bare, under the type that a rule's refusal has too. */
function feedbackIn(state: Fields): string | undefined {
  const error = errorOf(state) ?? '';
  if (asObject(state.error).type !== 'permission.rejected') return FEEDBACK.exec(error)?.[1];
  return error.startsWith('Permission denied') || REFUSAL.test(error) ? undefined : error;
}

export function* stepsOf(item: OpencodeMessage, parts: readonly Fields[]): Generator<Event> {
  const { role, data, created: time } = item;
  if (role === 'user') yield* kit.message('prompt', time, unquoted(asText(data.text) ?? typedIn(parts)));
  if (isCompaction(item)) yield { type: 'compaction', time };
  if (role !== 'assistant' || data.summary === true) return;
  const feedback = new Set<string | undefined>();
  for (const part of parts) {
    if (isText(part)) yield* kit.message('reply', time, asText(part.text));
    if (part.type !== 'tool') continue;
    const { status, input, output, content, metadata } = asObject(part.state);
    const call = asText(part.callID) ?? asText(part.id);
    yield kit.toolCall(part.tool ?? part.name, input, time, call);
    if (status !== 'completed' && status !== 'error') continue;
    const error = errorOf(asObject(part.state));
    const failed = status === 'error' || (asNumber(asObject(metadata).exit) ?? 0) !== 0;
    yield kit.toolResult(call, error ?? asText(output) ?? kit.textOf(content), failed, time);
    feedback.add(feedbackIn(asObject(part.state)));
  }
  for (const words of feedback) yield* kit.message('prompt', time, words);
}

/** 1.x records a skill that was called as a command with its whole text, and the arguments after this. */
const END_OF_SKILL = /\nBase directory for this skill: (.+)\nRelative paths in this skill .*base directory\.\s*/;

/** A command that runs in a sub-agent has no text. Its arguments are within the task that it was expanded to. */
function typedIn(parts: readonly Fields[]): string | undefined {
  const texts = parts.flatMap((part) => {
    if (part.type === 'subtask')
      return { text: `${part.command ? `/${asText(part.command)}\n` : ''}${asText(part.prompt) ?? ''}` };
    return isText(part) ? part : [];
  });
  const text = kit.textOf(texts);
  const skill = text && END_OF_SKILL.exec(text);
  return skill ? `/${basename(skill[1] ?? '')} ${text.slice(skill.index + skill[0].length)}`.trim() : text;
}

/** `opencode run "two words"` stores the quotes too. */
export function unquoted(prompt: string | undefined): string | undefined {
  if (!prompt?.startsWith('"') || !prompt.endsWith('"') || !prompt.includes(' ')) return prompt;
  const inner = prompt.slice(1, -1);
  return /(?<!\\)"/.test(inner) ? prompt : inner.replaceAll('\\"', '"');
}
