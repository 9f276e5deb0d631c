// Decodes the records of a transcript into events. Most lines are never parsed, since indexing reads gigabytes of them.

import type { Event, Facts, Fields, Line, Origin, Reading, Transcript, TurnEnd } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asObject, asObjects, asText, asTime, asTokens } from '../../src/kit/index.ts';

// The bulk of a transcript, told by the first bytes of a line as Claude writes it. Any other line gets parsed.
export const BOILERPLATE =
  /"type":"(api-request|file-history-|call-started)|"attachment":\{"type":"(?!queued_command)\w+"/;
export const TOOL_RESULT = /"tool_use_id":"|"type":"tool_result"/;

const NOT_TYPED =
  /^\s*(<(command-(name|message)>|local-command-|bash-|task-notification>|system-reminder>|ide_(opened_file|selection)>)|\[Request interrupted)/;

/** Claude puts these around a long paste. */
const PASTE_MARK = /\n{0,2}<\/?pasted_content id="\w+">\n?/g;

function typedText(content: unknown): string | undefined {
  const blocks = typeof content === 'string' ? [{ text: content }] : asObjects(content);
  if (blocks.some((block: Fields) => block.type === 'tool_result')) return undefined;
  const typed = kit.textOf(blocks.filter(({ text }) => !NOT_TYPED.test(asText(text) ?? '')));
  return typed?.includes('<pasted_content') ? asText(typed.replace(PASTE_MARK, '\n').trim()) : typed;
}

/** What a person typed, if this record is that. A prompt typed while a tool runs is stored as an attachment. */
export function typedPrompt(record: Fields): string | undefined {
  if (record.type === 'attachment') {
    const { type, origin, prompt } = asObject(record.attachment);
    return type === 'queued_command' && asObject(origin).kind === 'human' ? typedText(prompt) : undefined;
  }
  if (record.type !== 'user' || record.isMeta || record.isCompactSummary || record.promptSource === 'system') {
    return undefined;
  }
  return typedText(asObject(record.message).content);
}

/** API errors are recorded as replies from the model `<synthetic>`. */
export function modelOf(record: Fields): string | undefined {
  const model = record.type === 'assistant' ? asText(asObject(record.message).model) : undefined;
  return model === '<synthetic>' ? undefined : model;
}

/** Null where a message shows its turn to be open. A command such as /model does not tell. */
export function turnEndOf(record: Fields): TurnEnd | null | undefined {
  const { content, stop_reason } = asObject(record.message);
  if (record.isApiErrorMessage) return 'failed';
  if (modelOf(record)) return stop_reason !== 'tool_use' && kit.textOf(content) ? 'done' : null;
  if (kit.textOf(content)?.startsWith('[Request interrupted')) return 'interrupted';
  return typedPrompt(record) || asObjects(content).some(({ type }) => type === 'tool_result') ? null : undefined;
}

/** Outside a repository the branch is recorded as HEAD. */
export function branchOf(record: Fields): string | undefined {
  return record.gitBranch === 'HEAD' ? undefined : asText(record.gitBranch);
}

export function* events({ path, subagent, aside }: Transcript, reading: Reading): Generator<Event> {
  const session = /([^/]+?)(\.jsonl|\/subagents\/.*)$/.exec(path)?.[1];
  for (const line of kit.unreadLines(path, reading)) {
    if (!aside && !isWorthParsing(line, reading)) continue;
    const record = line.record();
    if (!record) continue;
    const time = asTime(record.timestamp);
    const copy =
      (record.requestSessionId ?? record.sessionId ?? session) !== session || record.forkedFrom !== undefined;
    if (aside) yield* sideRequest(record, time, copy, reading);
    else if (record.type === 'assistant') yield* usageOf(asObject(record.message), asText(record.uuid), time, copy);
    // Versions before 2.0 wrote sub-agents into their parent's file.
    if (aside || (record.isSidechain && !subagent)) continue;
    yield* changedFacts(record, reading);
    yield* conversationOf(record, time);
  }
}

/** Most of a transcript is tool output, which the index wants only where the tool failed. */
function isWorthParsing(line: Line, { outputs }: Reading): boolean {
  const { opening } = line;
  if (BOILERPLATE.test(opening)) return false;
  return outputs || !TOOL_RESULT.test(opening) || line.includes('_error":true');
}

function* conversationOf(record: Fields, time: number | undefined): Generator<Event> {
  if (record.subtype === 'compact_boundary') yield { type: 'compaction', time };
  yield* kit.message('prompt', time, typedPrompt(record));
  const { content, model } = asObject(record.message);
  const isReply = record.type === 'assistant' && (model !== '<synthetic>' || record.isApiErrorMessage);
  if (isReply && typeof content === 'string') yield* kit.message('reply', time, content);
  for (const block of asObjects(content)) {
    if (block.type === 'text' && isReply) yield* kit.message('reply', time, asText(block.text));
    else if (block.type === 'tool_use') yield kit.toolCall(block.name, block.input, time, block.id);
    else if (block.type === 'tool_result')
      yield kit.toolResult(block.tool_use_id, kit.textOf(block.content), block.is_error === true, time);
  }
}

/** Each block of a reply is a line of its own that repeats the usage. The last has the full count. */
function usageOf(reply: Fields, fallbackId: string | undefined, time: number | undefined, copy: boolean): Event[] {
  const request = asText(reply.id) ?? fallbackId;
  if (!request || !reply.usage || reply.model === '<synthetic>') return [];
  const usage = asObject(reply.usage);
  const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = usage;
  const tokens = asTokens(input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens);
  const cacheWriteHour = asCount(asObject(usage.cache_creation).ephemeral_1h_input_tokens);
  return [{ type: 'usage', time, request, copy, model: asText(reply.model), tokens, cacheWriteHour }];
}

/** One record says what was sent, and a later one what came back. */
function sideRequest(record: Fields, time: number | undefined, copy: boolean, { state }: Reading): Event[] {
  const { sent, came } = asObject(record.attachment);
  state.model = asText(asObject(sent).model) ?? state.model;
  const { requestId, usage } = asObject(came);
  return usageOf({ id: requestId, model: state.model, usage }, asText(record.uuid), time, copy);
}

function originOf({ entrypoint, sessionKind }: Fields): Origin | undefined {
  const entry = asText(entrypoint);
  if (sessionKind === 'bg') return 'background';
  if (entry === 'cli') return 'terminal';
  if (entry?.startsWith('sdk-')) return 'headless';
  return entry?.includes('desktop') ? 'desktop' : entry?.includes('vscode') ? 'editor' : undefined;
}

function changedFacts(record: Fields, { state }: Reading): Event[] {
  const facts: Facts = {
    version: record.version === state.version ? undefined : asText(record.version),
    permissionMode: asText(record.permissionMode),
    origin: state.version === undefined || record.sessionKind === 'bg' ? originOf(record) : undefined,
    remoteUrl: record.subtype === 'bridge_status' ? asText(record.url) : undefined,
  };
  state.version = facts.version ?? state.version;
  return facts.version || facts.permissionMode || facts.origin || facts.remoteUrl ? [{ type: 'facts', facts }] : [];
}
