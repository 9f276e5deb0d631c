// Decodes the records of a rollout into events. Most lines are never parsed, since indexing reads gigabytes of them.

import type { Event, Fields, Line, Reading, Transcript } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asCount, asList, asNumber, asObject, asText, asTexts, asTime } from '../../src/kit/index.ts';
import { kinds } from './kinds.ts';
import { promptInMessage, typedPrompt } from './prompts.ts';
import { ancestorOf, hasEvent, originOf } from './records.ts';
import { callOf, endOfScript, noteScript, pendingCall, withoutPending } from './scripts.ts';
import { hasTimeInId, timeInId } from './store.ts';
import { countedUsage, limitsOf, noteSettings, recordedUsage } from './usage.ts';

/** Records that repeat others, or hold instructions, told by their first bytes. */
const REDUNDANT =
  /"type":"(world_state|task_complete|Reasoning|agent_reasoning)"|"response_item","payload":\{"type":"(reasoning|additional_tools|agent_message)"/;
const MESSAGE = '"response_item","payload":{"type":"message"';

const COMMAND_ITEM = /"type":"CommandExecution","id":"([^"]+)"/;

export function* events({ path }: Transcript, reading: Reading): Generator<Event> {
  const { state } = reading;
  for (const line of kit.unreadLines(path, reading)) {
    yield* endOfScript(line, reading);
    const record = isWorthParsing(line, reading) ? line.record() : undefined;
    if (!record) continue;
    // A sub-agent's file begins with a copy of its parent's conversation.
    if ((asNumber(record.ordinal) ?? Infinity) < (asNumber(state.ownFrom) ?? 0)) continue;
    const payload = asObject(record.payload);
    if (payload.type === 'task_started' || record.type === 'turn_context') noteTurn(payload, reading);
    const time = asNumber(state.copiedAt) ?? asTime(record.timestamp);
    yield* kinds(record);
    noteScript(payload, line, reading);
    yield* promptEvents(record, time, reading);
    if (record.type === 'session_meta') yield* metaEvents(payload, path, reading);
    else if (record.type === 'turn_context') yield contextFacts(payload, reading);
    else if (record.type === 'compacted') yield { type: 'compaction', time };
    else if (record.type === 'token_usage_record') yield recordedUsage(payload, time, reading);
    else if (record.type === 'event_msg') yield* eventMessageEvents(payload, time, path, reading);
    else if (record.type === 'response_item' && payload.role) yield* unannouncedMessage(payload, time, reading);
    else if (record.type === 'response_item') yield* rawToolEvents(payload, time, reading);
    // 0.20 has no envelope.
    else if (record.role === 'assistant') yield* kit.message('reply', time, kit.textOf(record.content));
    else yield* rawToolEvents(record, time, reading);
  }
  if (reading.offset < reading.until) yield* pendingCall(path, reading);
}

function isWorthParsing(line: Line, { state, outputs }: Reading): boolean {
  const { opening } = line;
  if (REDUNDANT.test(opening)) return false;
  if (opening.includes(MESSAGE)) return Boolean(state.lacksPrompts || state.lacksReplies);
  if (!state.itemised) return true;
  if (opening.includes('"type":"token_count"')) return line.includes('used_percent');
  if (outputs) return true;
  // A command that went well, and whose call has been seen, has only its output to add.
  const command = COMMAND_ITEM.exec(opening)?.[1];
  if (command && asList(state.calls).includes(command)) return !line.includes('"exit_code":0');
  return !opening.includes('_call_output"');
}

function metaEvents(meta: Fields, path: string, reading: Reading): Event[] {
  const { state } = reading;
  const isOwn = state.family === undefined;
  // A 0.130 fork copies its ancestors' records, their descriptions too, so the last of these names the first ancestor.
  const ancestor = ancestorOf(meta);
  state.family = ancestor ?? asText(meta.id) ?? '';
  state.mayHaveAncestors = ancestor !== undefined;
  if (!isOwn) return [];
  state.itemised = meta.history_mode === 'paginated';
  state.ownFrom = asNumber(meta.subagent_history_start_ordinal);
  const facts = { version: asText(meta.cli_version), origin: originOf(meta), began: asTime(meta.timestamp) };
  state.copiesBefore = ancestor && facts.began;
  noteSettings(meta, reading);
  if (!state.itemised)
    kit.withLines(path, (file) => {
      state.lacksPrompts = !hasEvent(file, 'user_message');
      state.lacksReplies = !hasEvent(file, 'agent_message');
    });
  return [{ type: 'facts', facts }];
}

/** Copied records are dated anew. The id of their turn still tells when it was, and so that it is not the thread's own. */
function noteTurn({ turn_id }: Fields, { state }: Reading): void {
  const id = asText(turn_id);
  if (!id) return;
  const isCopy = hasTimeInId(id) && timeInId(id) < (asNumber(state.copiesBefore) ?? 0);
  state.copiedAt = isCopy ? timeInId(id) : undefined;
}

/** A message is recorded as an event too, except in some rollouts that other programs have written. */
function unannouncedMessage(message: Fields, time: number | undefined, { state }: Reading): Event[] {
  if (message.role === 'assistant')
    return state.lacksReplies ? kit.message('reply', time, kit.textOf(message.content)) : [];
  const prompt = state.lacksPrompts ? promptInMessage(message) : undefined;
  state.isPromptTold = prompt !== undefined;
  return kit.message('prompt', time, prompt);
}

/** A rollout that was read before its first prompt only seemed to lack events. That prompt's event follows its message. */
function promptEvents(record: Fields, time: number | undefined, { state }: Reading): Event[] {
  const prompt = typedPrompt(record);
  if (prompt === undefined) return [];
  // A goal is recorded again whenever it is paused or resumed.
  const goal = asObject(record.payload).goal && kit.newHash().update(prompt).digest('hex');
  const isRepeat = goal ? goal === state.goal : state.isPromptTold;
  state.goal = goal ?? state.goal;
  [state.lacksPrompts, state.isPromptTold] = [false, false];
  return isRepeat ? [] : kit.message('prompt', time, prompt);
}

function contextFacts(turn: Fields, { state }: Reading): Event {
  state.model = asText(turn.model) ?? state.model;
  const parts = [turn.approval_policy, asObject(turn.sandbox_policy).type].flatMap((part) => asText(part) ?? []);
  return { type: 'facts', facts: { permissionMode: asText(parts.join(', ')) } };
}

function* eventMessageEvents(
  payload: Fields,
  time: number | undefined,
  path: string,
  reading: Reading,
): Generator<Event> {
  if (payload.type === 'agent_message') reading.state.lacksReplies = false;
  if (payload.type === 'agent_message') yield* kit.message('reply', time, asText(payload.message));
  else if (payload.type === 'item_completed')
    yield* withoutPending(itemEvents(asObject(payload.item), time, reading), reading);
  else if (payload.type === 'thread_rolled_back') yield { type: 'rewind', time, prompts: asCount(payload.num_turns) };
  else if (payload.type === 'thread_settings_applied') noteSettings(asObject(payload.thread_settings), reading);
  else if (payload.type === 'token_count') {
    yield* countedUsage(asObject(payload.info), time, path, reading);
    yield* limitsOf(asObject(payload.rate_limits), time);
  }
}

// A tool call is recorded as the model sent it and, since 0.155, again as an item when it completes. Newer models
// send JavaScript to one tool, `exec`, and then only the items say what was done.

/** More calls than are ever open at once. */
const CALLS_REMEMBERED = 32;
/** The tools of the conversation itself. No item says that one has ended, and so its output has to. */
const ITEMLESS =
  /^(wait|sleep|update_plan|request_user_input\w*|send_\w+|followup_task|\w+_agents?|list_agent_models)$/;
const EXIT_STATUS = /^(?:Exit code:|Process exited with code) (\d+)$/m;
/** How an output without a status begins where the call was refused, or could not be made. */
const REFUSAL = /^(?:[\w-]+ ){0,3}(?:rejected|aborted|failed|error|unsupported)\b/i;

function rawToolEvents(item: Fields, time: number | undefined, { state }: Reading): Event[] {
  const call = asText(item.call_id);
  if (item.type === 'function_call_output' || item.type === 'custom_tool_call_output') {
    return state.itemised && !asList(state.itemless).includes(call) ? [] : [rawResult(item.output, call, time)];
  }
  if (item.type === 'local_shell_call') return [kit.toolCall('shell', item.action, time, call)];
  if (item.type === 'web_search_call') return [kit.toolCall('web_search', item.action, time)];
  if (item.type !== 'function_call' && item.type !== 'custom_tool_call') return [];
  if (item.name === 'exec') return state.itemised ? [] : [kit.toolCall('exec', { command: item.input }, time, call)];

  state.calls = [call, ...asList(state.calls).slice(0, CALLS_REMEMBERED)];
  if (ITEMLESS.test(asText(item.name) ?? ''))
    state.itemless = [call, ...asList(state.itemless).slice(0, CALLS_REMEMBERED)];
  // Early versions apply a patch through the shell tool.
  const [program, patch] = item.name === 'shell' ? asTexts(kit.parseObject(item.arguments).command) : [];
  if (program === 'apply_patch') return [kit.toolCall(program, patch, time, call)];
  return [kit.toolCall(item.name, item.arguments ?? item.input, time, call)];
}

/** The output is plain text under a heading, or JSON with the status beside it. */
function rawResult(output: unknown, call: string | undefined, time: number | undefined): Event {
  const raw = kit.textOf(output) ?? '';
  const wrapped = raw.startsWith('{') ? kit.parseObject(raw) : {};
  const status = asNumber(asObject(wrapped.metadata).exit_code) ?? EXIT_STATUS.exec(raw.slice(0, 200))?.[1];
  const heading = raw.slice(0, 200).indexOf('\nOutput:\n');
  const text = asText(wrapped.output) ?? (heading < 0 ? raw : raw.slice(heading + '\nOutput:\n'.length));
  return kit.toolResult(call, text, status === undefined ? REFUSAL.test(raw) : Number(status) !== 0, time);
}

function itemEvents(item: Fields, time: number | undefined, { state }: Reading): Event[] {
  if (item.type === 'AgentMessage') return kit.message('reply', time, kit.textOf(item.content));
  const call = callOf(item, time);
  if (!call) return [];
  const text = [item.aggregated_output, item.stderr, item.stdout, asObject(item.error).message]
    .map(asText)
    .find(Boolean);
  const failed = item.status === 'failed' || item.status === 'declined' || (asNumber(item.exit_code) ?? 0) !== 0;
  const result = kit.toolResult(item.id, text, failed, time);
  if (!asList(state.calls).includes(asText(item.id) ?? '')) return [call, result];
  return state.itemised ? [result] : [];
}
