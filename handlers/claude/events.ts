import {
  asCount,
  asObject,
  asObjects,
  asText,
  asTime,
  type Event,
  type Facts,
  type Fields,
  fileTranscript,
  type Line,
  listDirectory,
  message,
  type Origin,
  type Reading,
  type Store,
  type Transcript,
  textOf,
  toolCall,
  unreadLines,
} from '../../src/kit/index.ts';
import { BOILERPLATE, TOOL_RESULT, typedPrompt } from './records.ts';
import { type ClaudeSource, folderOf } from './store.ts';

/** Requests that are no part of the conversation, such as those of /compact. */
const SIDE_REQUESTS = 'calls.jsonl.record';

export function transcripts(source: ClaudeSource, store: Store): Transcript[] {
  const main = { key: '', path: source.path, stamp: source.stamp, appendOnly: true };
  return source.hasFolder ? [main, ...subagentTranscripts(`${folderOf(source.path)}/subagents`, store)] : [main];
}

/** A symlink among them leads to another session's sub-agent, which that session accounts for. */
function subagentTranscripts(directory: string, store: Store): Transcript[] {
  return listDirectory(store, directory).flatMap((entry) => {
    const path = `${directory}/${entry.name}`;
    if (entry.isDirectory()) return subagentTranscripts(path, store);
    const subagent = /^agent-(.+)\.jsonl$/.exec(entry.name)?.[1];
    if (!entry.isFile() || (!subagent && entry.name !== SIDE_REQUESTS)) return [];
    return fileTranscript(store, path, subagent ? { subagent } : { aside: true });
  });
}

export function* events({ path, subagent, aside }: Transcript, reading: Reading): Generator<Event> {
  const session = /([^/]+?)(\.jsonl|\/subagents\/.*)$/.exec(path)?.[1];
  for (const line of unreadLines(path, reading)) {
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
  yield* message('prompt', time, typedPrompt(record));
  const { content, model } = asObject(record.message);
  const isReply = record.type === 'assistant' && (model !== '<synthetic>' || record.isApiErrorMessage);
  if (isReply && typeof content === 'string') yield* message('reply', time, content);
  for (const block of asObjects(content)) {
    if (block.type === 'text' && isReply) yield* message('reply', time, asText(block.text));
    else if (block.type === 'tool_use') yield toolCall(block.name, block.input, time, block.id);
    else if (block.type === 'tool_result') {
      yield {
        type: 'result',
        time,
        call: asText(block.tool_use_id),
        text: textOf(block.content) ?? '',
        failed: block.is_error === true,
      };
    }
  }
}

/** Each block of a reply is a line of its own that repeats the usage. The last has the full count. */
function usageOf(reply: Fields, fallbackId: string | undefined, time: number | undefined, copy: boolean): Event[] {
  const request = asText(reply.id) ?? fallbackId;
  if (!request || !reply.usage || reply.model === '<synthetic>') return [];
  const usage = asObject(reply.usage);
  const tokens = {
    input: asCount(usage.input_tokens),
    output: asCount(usage.output_tokens),
    cacheRead: asCount(usage.cache_read_input_tokens),
    cacheWrite: asCount(usage.cache_creation_input_tokens),
  };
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
