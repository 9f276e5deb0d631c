// Decodes the records of a transcript into events. Most lines are never parsed, since indexing reads gigabytes of them.

import type { Event, Facts, Fields, Line, Origin, Reading, Transcript, TurnEnd } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asText, asTime } from '../../src/kit/index.ts';
import { hasResult, isLocalCommand, typedPrompt } from './prompts.ts';
import { Turns } from './turns.ts';
import { billsOf, modelOf, noteInput, replyUsage, sideRequest } from './usage.ts';

// The bulk of a transcript, told by the first bytes of a line as Claude writes it. Any other line gets parsed.
export const BOILERPLATE =
  /"type":"(api-request|file-history-|call-started)|"attachment":\{"type":"(?!queued_command)\w+"/;
export const TOOL_RESULT = /"tool_use_id":"|"type":"tool_result"/;

const RECORDS = `user assistant attachment system summary progress queue-operation api-request* file-history-* call-started
  declined-call tools-used cost-state last-prompt custom-title ai-title tag agent-name agent-color agent-setting mode
  permission-mode worktree-state relocated continued-in pr-link frame-link bridge-session atis-latch isolation-latch
  attribution-snapshot content-replacement history-suppression task-summary speculation-accept fork-context-ref
  marble-origami-* saved_hook_context`;
const BLOCKS = `text thinking redacted_thinking image document tool_use tool_result server_tool_use advisor_tool_result
  web_search_tool_result web_fetch_tool_result tool_search_tool_result fallback`;
const kinds = kit.kinds(`${RECORDS} ${BLOCKS}`, ({ type, message }) => [
  type,
  ...asObjects(asObject(message).content).map((block) => block.type),
]);

/** Null where a message shows its turn to be open. A command such as /model does not tell. */
export function turnEndOf(record: Fields): TurnEnd | null | undefined {
  const { content, stop_reason } = asObject(record.message);
  if (record.isApiErrorMessage) return 'failed';
  if (modelOf(record)) return stop_reason !== 'tool_use' && kit.textOf(content) ? 'done' : null;
  if (kit.textOf(content)?.startsWith('[Request interrupted')) return 'interrupted';
  return hasResult(content) || (typedPrompt(record) && !isLocalCommand(record)) ? null : undefined;
}

export function* events({ path, subagent, aside }: Transcript, reading: Reading): Generator<Event> {
  const session = /([^/]+?)(\.jsonl|\/subagents\/.*)$/.exec(path)?.[1];
  const turns = new Turns(path, reading);
  for (const line of kit.unreadLines(path, reading)) {
    if (!aside && !isWorthParsing(line, reading)) continue;
    const record = line.record();
    if (!record) continue;
    const time = asTime(record.timestamp);
    // The path of a sub-agent that lies beside its parent does not name the session.
    const owner = subagent && !path.includes('/subagents/') ? record.sessionId : session;
    const copy = (record.requestSessionId ?? record.sessionId ?? owner) !== owner || record.forkedFrom !== undefined;
    if (aside) {
      yield* sideRequest(record, time, copy, reading);
      continue;
    }
    const { content } = asObject(record.message);
    if (record.type === 'assistant') yield* replyUsage(record, time, copy, reading);
    else if (record.type === 'user') noteInput(hasResult(content) ? 'result' : 'prompt', reading);
    else if (record.type === 'cost-state') yield* billsOf(record);
    // Versions before 2.0 wrote sub-agents into their parent's file.
    if (record.isSidechain && !subagent) continue;
    yield* changedFacts(record, reading);
    yield* kinds(record);
    yield* stepsOf(record, time);
    yield* turns.eventsOf(record, time, line.offset);
    if (record.subtype === 'compact_boundary') yield { type: 'compaction', time };
  }
}

/** Most of a transcript is tool output. The index wants it only where the tool failed, or a person's words follow it. */
function isWorthParsing(line: Line, reading: Reading): boolean {
  const { opening } = line;
  if (BOILERPLATE.test(opening)) return false;
  if (reading.outputs || !TOOL_RESULT.test(opening)) return true;
  noteInput('result', reading);
  return line.includes('_error":true') || line.includes('},{"type":"text"');
}

function* stepsOf(record: Fields, time: number | undefined): Generator<Event> {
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

export function originOf({ entrypoint, sessionKind, thinkingMetadata }: Fields): Origin | undefined {
  const entry = asText(entrypoint);
  if (sessionKind === 'bg') return 'background';
  // Before entry points were recorded, only the terminal interface noted how hard to think.
  if (entry ? entry === 'cli' : thinkingMetadata) return 'terminal';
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
