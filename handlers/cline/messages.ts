// Decodes Cline's files. Each is one document, which it writes whole.
import { existsSync } from 'node:fs';
import type { Event, Fields } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';
import { filesOf } from './store.ts';

interface Conversation extends kit.Document {
  /** A fork's messages are copies up to this time. */
  forkedAt: number;
}

const ORIGINS = new Map<unknown, kit.Origin>([
  ['desktop', 'desktop'],
  ['kanban', 'background'],
  ...['vscode', 'jetbrains', 'neovim', 'ide'].map((source) => [source, 'editor'] as const),
]);

export function messagesOf(path: string): Fields {
  const { messages } = filesOf(path);
  const whole = existsSync(messages) ? kit.parseJson(kit.readText(messages)) : {};
  if (!kit.isObject(whole)) throw new kit.NotUnderstood('not a JSON object');
  return whole;
}

/** A compaction leaves the messages alone, and puts its summary in a file of its own. */
function withCompaction(messages: readonly Fields[], path: string): Fields[] {
  const { messages: kept, source_message_count } = kit.readOptionalObject(filesOf(path).compaction);
  const ts = asTime(asObject(asObjects(kept)[0]?.metadata).generatedAt);
  return ts ? messages.toSpliced(kit.asCount(source_message_count), 0, { role: 'compaction', ts }) : [...messages];
}

function read({ path }: { path: string }): Conversation {
  const [whole, manifest] = [messagesOf(path), kit.readOptionalObject(filesOf(path).manifest)];
  const messages = asObjects(whole.messages);
  const { title, git, fork } = asObject(manifest.metadata);
  const began = asTime(manifest.started_at);
  const usual = manifest.interactive === undefined ? undefined : manifest.interactive ? 'terminal' : 'headless';
  // A prompt is stored only with its reply, so during the first turn the manifest alone has it.
  const name = asText(title) ?? (messages.length === 0 ? typedIn(asText(manifest.prompt)) : undefined);
  return {
    records: withCompaction(messages, path),
    forkedAt: asTime(asObject(fork).forkedAt) ?? 0,
    summary: {
      title: name,
      cwd: asText(manifest.cwd) ?? asText(manifest.workspace_root),
      model: asText(lastModelIn(messages).id) ?? asText(manifest.model),
      branch: asText(asObject(git).branch),
      forkedFrom: asText(asObject(fork).forkedFromSessionId),
      lastUsed: began,
      lastTurn: turnEndOf(messages.at(-1), manifest.status),
      hidden: messages.length === 0 && !name ? 'empty' : undefined,
    },
    facts: { began, version: asText(asObject(whole.origin).version), origin: ORIGINS.get(manifest.source) ?? usual },
  };
}

export const lastModelIn = (messages: readonly Fields[]): Fields =>
  asObject(messages.findLast(({ modelInfo }) => modelInfo)?.modelInfo);

function turnEndOf(last: Fields | undefined, status: unknown): kit.TurnEnd | undefined {
  if (!last || status === 'running' || status === 'pending') return undefined;
  if (asObject(last.metadata).displayRole === 'error') return 'failed';
  const isAnswered = last.role === 'assistant' && !asObjects(last.content).some(({ type }) => type === 'tool_use');
  // A run without a terminal ends with a call that submits its work.
  if (isAnswered || (status === 'completed' && !promptOf(last))) return 'done';
  return status === 'failed' ? 'failed' : 'interrupted';
}

/** Cline wraps what was typed, and puts a command's whole text in the place of its name. */
function typedIn(text: string | undefined): string | undefined {
  const typed = text
    ?.replace(/<mode_notice>.*?<\/mode_notice>\s*/, '')
    .replace(/^\s*<user_input\b[^>]*>([\s\S]*)<\/user_input>[\s\S]*$/, '$1')
    .replace(/^<user_command slash="([^"]*)">[\s\S]*<\/user_command>/, '/$1');
  return text?.startsWith('[SYSTEM]') ? undefined : asText(typed);
}

const blocksOf = ({ content }: Fields): Fields[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : asObjects(content);
const textsOf = (message: Fields): string[] =>
  blocksOf(message).flatMap(({ type, text }) => (type === 'text' && asText(text)) || []);

function isNotice({ metadata }: Fields): boolean {
  const { displayOnly, displayRole, userRunSpan } = asObject(metadata);
  return displayOnly === true || displayRole === 'system' || displayRole === 'status' || userRunSpan === 0;
}

function promptOf(message: Fields): string | undefined {
  const texts = message.role === 'user' && !isNotice(message) ? textsOf(message) : [];
  const wrapped = texts.filter((text) => text.includes('<user_input'));
  return asText((wrapped.length > 0 ? wrapped : texts).flatMap((text) => typedIn(text) ?? []).join('\n'));
}

/** The mode in which the last prompt was given. */
export function lastModeIn(messages: readonly Fields[]): string | undefined {
  return /<user_input mode="(\w+)"/.exec(textsOf(messages.findLast(promptOf) ?? {}).join())?.[1];
}

function decode(message: Fields, time: number | undefined, { forkedAt }: Conversation): Event[] {
  const { id, role, modelInfo, metrics } = message;
  if (role === 'compaction') return [{ type: 'compaction', time }];
  const reply = role === 'assistant' && !isNotice(message) ? textsOf(message).join('\n') : undefined;
  const events = [...kit.message('prompt', time, promptOf(message)), ...kit.message('reply', time, reply)];
  for (const block of blocksOf(message)) {
    if (block.type === 'tool_use') events.push(callOf(block, time));
    if (block.type === 'tool_result') events.push(resultOf(block, time));
  }
  if (!kit.isObject(metrics)) return events;
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, cost } = metrics;
  return events.concat({
    type: 'usage',
    time,
    request: `${asText(id)} ${time}`,
    copy: (time ?? Infinity) < forkedAt,
    model: asText(asObject(modelInfo).id),
    provider: asText(asObject(modelInfo).provider),
    tokens: kit.tokensFromTotalInput(inputTokens, kit.asCount(outputTokens), cacheReadTokens, cacheWriteTokens),
    costUsd: kit.asNumber(cost) || undefined,
  });
}

/** Most tools take a list. An item is a text, or an object with the text under this key. */
function itemsOf(list: unknown, key: string): string[] {
  return [list].flat().flatMap((item) => {
    const words = kit.asTexts([asText(item) ?? asObject(item)[key], ...kit.asList(asObject(item).args)]);
    return asText(words.join(' ')) ?? [];
  });
}

function callOf({ id, name, input }: Fields, time: number | undefined): kit.ToolCall {
  const call = kit.toolCall(name, input, time, id);
  const { commands, files, file_paths, queries, requests, task } = asObject(input);
  const about = (items: string[]): string | undefined => asText(items.join('\n')) ?? call.subject;
  switch (name) {
    case 'run_commands':
      return { ...call, activity: 'running', subject: about(itemsOf(commands, 'command')) };
    case 'read_files':
      return { ...call, activity: 'reading', paths: call.paths ?? itemsOf(files ?? file_paths, 'path') };
    case 'search_codebase':
      return { ...call, activity: 'searching', subject: about(itemsOf(queries, 'query')) };
    case 'fetch_web_content':
      return { ...call, activity: 'browsing', subject: about(itemsOf(requests, 'url')) };
    case 'editor':
      return { ...call, activity: 'writing' };
    default:
      return { ...call, subject: call.subject ?? asText(task) };
  }
}

/** The content is a text, or one outcome for each item of the call, or the JSON of those. */
function resultOf({ tool_use_id, content, is_error }: Fields, time: number | undefined): kit.ToolResult {
  const outcomes = asObjects([kit.parseJson(content) ?? content].flat());
  const texts = outcomes.flatMap(({ result, error, text }) => kit.asTexts([result, error, text]));
  const failed = is_error === true || outcomes.some(({ success }) => success === false);
  return kit.toolResult(tool_use_id, asText(texts.join('\n')) ?? asText(content), failed, time);
}

export const decoding = kit.document({
  read,
  timeOf: ({ ts }) => asTime(ts),
  decode,
  kinds: kit.kinds(
    `user assistant compaction part/text part/thinking part/redacted_thinking part/image part/media part/file
     part/tool_use part/tool_result`,
    (message) => [message.role, ...blocksOf(message).map(({ type }) => `part/${asText(type) ?? 'untyped'}`)],
  ),
});
